// Package network follows what pages request, and holds them to the origins and files that they may reach.
package network

import (
	"net"
	"net/netip"
	"net/url"
	"strings"

	"github.com/syl-tools/syl/lib/sandbox"
	"github.com/syl-tools/syl/lib/weburl"
)

// Origin writes the origin of a URL as policy patterns expect it, or "" if it has none.
func Origin(address string) string {
	scheme, rest, ok := strings.Cut(strings.TrimPrefix(address, "blob:"), "://")
	scheme = strings.ToLower(scheme)
	switch {
	case ok && scheme == "file":
		return "file://"
	case !ok || (scheme != "http" && scheme != "https"):
		return ""
	}
	_, host, _ := splitAuthority(rest)
	host = strings.ToLower(host)
	name, port, err := net.SplitHostPort(host)
	if err != nil {
		name, port = strings.Trim(host, "[]"), ""
	}
	name = strings.TrimSuffix(name, ".")
	if name == "" {
		return ""
	}
	if port == weburl.DefaultPort(scheme) {
		port = ""
	}
	return scheme + "://" + strings.TrimSuffix(net.JoinHostPort(name, port), ":")
}

// splitAuthority splits what follows the "://" of a URL as browsers do. The login ends in its "@", if there is one.
func splitAuthority(rest string) (login, host, path string) {
	if end := strings.IndexAny(rest, `/\?#`); end >= 0 {
		rest, path = rest[:end], rest[end:]
	}
	start := strings.LastIndexByte(rest, '@') + 1
	return rest[:start], rest[start:], path
}

// IsWeb reports whether a URL has an http or https origin.
func IsWeb(address string) bool { return strings.HasPrefix(Origin(address), "http") }

// Host is the host name of a URL, or "" if it has none.
func Host(address string) string {
	origin, err := url.Parse(Origin(address))
	if err != nil {
		return ""
	}
	return origin.Hostname()
}

// HostPort is the host and port that a URL connects to, or "" if it has none.
func HostPort(address string) string {
	origin, err := url.Parse(Origin(address))
	if err != nil || origin.Host == "" {
		return ""
	}
	return sandbox.Address(origin.Hostname(), weburl.Port(origin.Scheme, origin.Port()))
}

// IsLocal reports whether a URL's host is this machine's loopback.
func IsLocal(address string) bool {
	host := Host(address)
	ip, _ := netip.ParseAddr(host)
	return ip.IsLoopback() || strings.HasSuffix("."+host, ".localhost")
}
