// Package tunnel makes the outgoing connections of syl's proxies, directly or through the user's own proxy.
package tunnel

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing/iotest"
	"time"

	"github.com/armon/go-socks5"
	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/proxy"

	"github.com/syl-tools/syl/lib/sandbox"
	"github.com/syl-tools/syl/lib/sys/proc"
	"github.com/syl-tools/syl/lib/weburl"
	"github.com/syl-tools/syl/lib/wire"
)

const (
	dialTimeout = 30 * time.Second
	// headStart is how long one address is tried alone before the next is tried too.
	headStart = 300 * time.Millisecond
)

// UsersProxy returns a function that names the user's proxy for a URL, or nil if it is reached directly.
func UsersProxy() func(*url.URL) (*url.URL, error) {
	set := map[string]string{}
	for _, pair := range proc.ProxyVariables() {
		name, value, _ := strings.Cut(pair, "=")
		set[name] = value
	}
	get := func(name string) string { return cmp.Or(set[name], set[strings.ToUpper(name)]) }
	config := httpproxy.Config{
		HTTPProxy: cmp.Or(get("http_proxy"), get("all_proxy")), HTTPSProxy: cmp.Or(get("https_proxy"), get("all_proxy")), NoProxy: get("no_proxy"),
	}
	choose := config.ProxyFunc()
	return func(to *url.URL) (*url.URL, error) {
		// This is how Chromium is told that loopback is no exception.
		if strings.Contains(config.NoProxy, "<-loopback>") && to.Hostname() == sandbox.Localhost {
			to = &url.URL{Scheme: to.Scheme, Host: "loopback.invalid"}
		}
		via, err := choose(to)
		if err != nil { // which would quote its password
			return nil, wire.Errorf(wire.CodeInvalid, "the proxy in http_proxy, https_proxy or all_proxy is not a URL")
		}
		return via, nil
	}
}

// ProxyHasPassword reports whether the user's proxy is one that a child process is not told of.
func ProxyHasPassword() bool {
	return slices.ContainsFunc(proc.ProxyVariables(), func(pair string) bool { return strings.Contains(pair, "@") })
}

// SOCKS returns a server that connects by dial, and gives it names as they are: to look one up that is not
// allowed would already send it out. A connection's LocalAddr must be a TCP address.
func SOCKS(dial func(ctx context.Context, address string) (net.Conn, error)) (*socks5.Server, error) {
	return socks5.New(&socks5.Config{
		Logger: log.New(io.Discard, "", 0), Resolver: unresolved{},
		Dial: func(ctx context.Context, _, address string) (net.Conn, error) { return dial(ctx, address) },
	})
}

type unresolved struct{}

func (unresolved) Resolve(ctx context.Context, _ string) (context.Context, net.IP, error) {
	return ctx, nil, nil
}

// Lookup returns a host's addresses. A brief one gives up soon, for a name that only a proxy may know.
func Lookup(ctx context.Context, host string, brief bool) ([]netip.Addr, error) {
	if host == sandbox.Localhost {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	limit := dialTimeout
	if brief {
		limit = time.Second
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
}

// DialAny connects to the first of the addresses that answers.
func DialAny(ctx context.Context, ips []netip.Addr, port string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	type attempt struct {
		conn net.Conn
		err  error
	}
	attempts := make(chan attempt)
	err := errors.New("the host has no address")
	for started, failed := 0, 0; failed < len(ips); {
		var next <-chan time.Time
		if started < len(ips) {
			go func(ip netip.Addr) {
				conn, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(ip.Unmap().String(), port))
				select {
				case attempts <- attempt{conn, err}:
				case <-ctx.Done():
					if err == nil {
						_ = conn.Close()
					}
				}
			}(ips[started])
			started, next = started+1, time.After(headStart)
		}
		select {
		case a := <-attempts:
			if a.err == nil {
				return a.conn, nil
			}
			failed, err = failed+1, a.err
		case <-next:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return nil, err
}

// Through connects to an address by way of an HTTP, HTTPS or SOCKS proxy.
func Through(ctx context.Context, via *url.URL, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	var dialer proxy.ContextDialer = new(net.Dialer)
	switch via.Scheme {
	case "http":
	case "https":
		dialer = new(tls.Dialer)
	default:
		socks, err := proxy.FromURL(via, proxy.Direct)
		if err != nil {
			return nil, err
		}
		return socks.(proxy.ContextDialer).DialContext(ctx, "tcp", address)
	}
	conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(via.Hostname(), weburl.Port(via.Scheme, via.Port())))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err := connect(conn, via.User, address); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

func connect(conn net.Conn, user *url.Userinfo, address string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if password, _ := user.Password(); user != nil {
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	// Read by the byte, so that nothing of what the far end says first is taken with the proxy's answer.
	response, err := http.ReadResponse(bufio.NewReader(iotest.OneByteReader(conn)), request) //nolint:bodyclose // the body is the tunnel
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the user's own proxy answered %s for %s", response.Status, address)
	}
	return err
}

// Join copies both ways until both have ended, and closes the connections.
func Join(a, b net.Conn) {
	var copying sync.WaitGroup
	for _, way := range [][2]net.Conn{{a, b}, {b, a}} {
		copying.Go(func() {
			to, from := way[0], way[1]
			_, err := io.Copy(to, from)
			if half, ok := to.(interface{ CloseWrite() error }); !ok || err != nil || half.CloseWrite() != nil {
				_, _ = a.Close(), b.Close()
			}
		})
	}
	copying.Wait()
	_, _ = a.Close(), b.Close()
}
