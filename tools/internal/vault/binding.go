package vault

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/idna"

	"github.com/syl-tools/syl/lib/weburl"
	"github.com/syl-tools/syl/lib/wire"
)

// Binding says where a secret may go.
type Binding struct {
	Name string `json:"name"`
	// Origins match exactly. Hosts match on any port, over https or on loopback; *.NAME is what is below NAME.
	Origins []string `json:"origins,omitempty"`
	Hosts   []string `json:"hosts,omitempty"`
	// AnyField lets it go where it can be seen, too.
	AnyField bool `json:"any_field,omitempty"`
}

// Place is where a secret is about to go.
type Place struct {
	Origin string
	// Hidden marks a password field, or what a connector's manifest sets aside for secrets.
	Hidden bool
}

// Origin writes a URL's origin as browsers do.
func Origin(address string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.User != nil || strings.Contains(u.Host, "*") {
		return "", errors.New("an origin is http or https and a host, with no login, such as https://example.com")
	}
	host, err := Host(u.Hostname())
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	if port := u.Port(); port != "" && port != weburl.DefaultPort(u.Scheme) {
		host += ":" + port
	}
	return u.Scheme + "://" + host, err
}

// Host writes a host's name or pattern as browsers would.
func Host(written string) (string, error) {
	name, below := strings.CutPrefix(strings.TrimSpace(written), "*.")
	if address, err := netip.ParseAddr(name); err == nil && !below {
		return address.String(), nil
	}
	name, err := idna.New(idna.MapForLookup(), idna.StrictDomainName(false)).ToASCII(name)
	if err != nil || name == "" || strings.ContainsAny(name, "/:@*?# ") || (below && !strings.Contains(name, ".")) {
		return "", fmt.Errorf("%.80q is not a host such as example.com or *.example.com", written)
	}
	if below {
		name = "*." + name
	}
	return name, nil
}

func (b Binding) reaches(origin string) bool {
	u, err := url.Parse(origin)
	if err != nil {
		return false
	}
	host := u.Hostname()
	address, _ := netip.ParseAddr(host)
	protected := u.Scheme == "https" || (u.Scheme == "http" && (host == "localhost" || address.IsLoopback()))
	return slices.Contains(b.Origins, origin) || (protected && slices.ContainsFunc(b.Hosts, func(pattern string) bool {
		suffix, below := strings.CutPrefix(pattern, "*")
		return pattern == host || (below && strings.HasSuffix(host, suffix))
	}))
}

func (b Binding) allows(to Place) error {
	switch {
	case !b.reaches(to.Origin):
		return wire.Errorf(wire.CodeDenied, "%s is bound to %s, not to %s", b.Name, strings.Join(slices.Concat(b.Origins, b.Hosts), ", "), to.Origin)
	case !to.Hidden && !b.AnyField:
		return wire.Errorf(wire.CodeDenied, "%s goes only in password fields, and it could be read from this one", b.Name).
			WithHint("the operator can set it with --any-field")
	}
	return nil
}
