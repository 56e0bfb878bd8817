package sandbox

import (
	"cmp"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/syl-tools/syl/lib/internal/ledger"
	"github.com/syl-tools/syl/lib/internal/policy"
	"github.com/syl-tools/syl/lib/internal/redact"
	"github.com/syl-tools/syl/lib/sys/dirs"
	"github.com/syl-tools/syl/lib/weburl"
	"github.com/syl-tools/syl/lib/wire"
)

// Grant is a person's leave to reach one address, or to change one guarded path.
type Grant struct {
	// Address is a host and port, as [Address] writes them.
	Address string `json:",omitempty"`
	// Private lets it be an address of this machine or of a private network.
	Private bool `json:",omitempty"`
	// Path is a file, or a folder with all below it.
	Path string `json:",omitempty"`
	// Once ends it with the next command.
	Once bool `json:",omitempty"`
}

// GrantsPath reports whether one of the grants covers a path.
func GrantsPath(grants []Grant, path string) bool {
	return slices.ContainsFunc(grants, func(g Grant) bool { return g.Path != "" && dirs.Within(path, g.Path) })
}

// Localhost is the one name of this machine's usual loopback addresses.
const Localhost = "localhost"

// Address writes a host and port in the one way that grants and refusals use.
func Address(host, port string) string {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if ip, err := netip.ParseAddr(host); err == nil {
		ip = ip.Unmap()
		host = ip.String()
		if ip.IsUnspecified() || host == "127.0.0.1" || host == "::1" {
			host = Localhost
		}
	} else if strings.HasSuffix(host, "."+Localhost) {
		host = Localhost
	}
	return net.JoinHostPort(host, port)
}

// written finds a URL, or an address without a scheme that is plainly one.
var written = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:\b(https?|wss?)://(?:[^\s/@]*@)?([\w.-]+|\[[0-9a-f:]+\])|\b(localhost|\d{1,3}(?:\.\d{1,3}){3})\b)(?::(\d{1,5}))?|\b([a-z][\w.-]*):(\d{2,5})\b`)
})

// AddressesIn returns the addresses that a person has written in a text, such as a task.
func AddressesIn(text string) (addresses []string) {
	for _, m := range written().FindAllStringSubmatch(text, -1) {
		port := weburl.Port(strings.ToLower(m[1]), cmp.Or(m[4], m[6]))
		address := Address(strings.Trim(m[2]+m[3]+m[5], "[]"), port)
		if !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

var notPublic = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"), netip.MustParsePrefix("100.64.0.0/10"), netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("168.63.129.16/32"), // a cloud's service for its own machines
	netip.MustParsePrefix("240.0.0.0/4"), netip.MustParsePrefix("fec0::/10"), netip.MustParsePrefix("64:ff9b:1::/48"),
}

// IsPrivate reports whether an address is this machine's own or on a private network.
func IsPrivate(ip netip.Addr) bool {
	ip = ip.Unmap().WithZone("")
	if !ip.IsGlobalUnicast() || ip.IsPrivate() || slices.ContainsFunc(notPublic, func(p netip.Prefix) bool { return p.Contains(ip) }) {
		return true
	}
	own, _ := net.InterfaceAddrs()
	return slices.ContainsFunc(own, func(a net.Addr) bool { return strings.HasPrefix(a.String(), ip.String()+"/") })
}

// Verdict is what the policy and the grants say of an address.
type Verdict struct {
	// Denied is the rule that forbids it, even against a grant.
	Denied string
	// Allowed lets it through, and Private even to a private address. For that, a rule must name the port too.
	Allowed, Private bool
}

// Verdict judges an address. By is "asked" if that rests on a grant.
func (b *Box) Verdict(address string, grants []Grant) (verdict Verdict, by string) {
	verdict = b.policy(address)
	for _, grant := range grants {
		if grant.Address == address && verdict.Denied == "" {
			verdict.Allowed, verdict.Private, by = true, verdict.Private || grant.Private, "asked"
		}
	}
	return verdict, by
}

// policy looks an address up in policy.toml, as if the op sandbox_allow were asking for it.
func (b *Box) policy(address string) Verdict {
	rules, err := policy.Load(dirs.Config())
	if err != nil {
		return Verdict{Denied: wire.AsError(err).Message}
	}
	decide := func(names ...string) policy.Verdict {
		ops := wire.Description{Tool: "sandbox", Prefix: "sandbox_"}.RuleNames(wire.OpDescription{Name: "allow"})
		return rules.Decide(policy.Query{Ops: ops, Caller: cmp.Or(b.Caller, "cli"), Hosts: names})
	}
	host, port, _ := net.SplitHostPort(address)
	hosts, addresses := []string{host}, []string{address}
	if host == Localhost {
		hosts, addresses = append(hosts, "127.0.0.1"), append(addresses, "127.0.0.1:"+port)
	}
	switch verdict := decide(slices.Concat(hosts, addresses)...); verdict.Decision {
	case policy.Deny:
		return Verdict{Denied: verdict.Reason}
	case policy.Allow:
		return Verdict{Allowed: true, Private: decide(addresses...).Decision == policy.Allow && decide("any.invalid:"+port).Decision != policy.Allow}
	case policy.None, policy.Ask:
	}
	return Verdict{}
}

// Record writes a decision about a connection to the ledger. By is "asked" for a grant, and "" for a rule.
func (b *Box) Record(address, by string, refusal *Refusal) error {
	e := ledger.Entry{
		Kind: ledger.Outcome, Tool: "sandbox", Op: "connect", Caller: b.Caller, Command: redact.String(address), Sandboxed: true,
		Approved: by, State: wire.Confirmed,
	}
	if refusal != nil {
		e.State, e.Error = wire.Failed, wire.Errorf(wire.CodeDenied, "%s", cmp.Or(refusal.Why, "nobody has granted it"))
	}
	return ledger.Append(b.Run, e, false)
}
