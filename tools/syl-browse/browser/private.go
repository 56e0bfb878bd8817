package browser

import (
	"cmp"
	"net"
	"net/url"
	"strings"

	"github.com/syl-tools/syl/lib/sandbox"
	"github.com/syl-tools/syl/lib/sys/proc"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/weburl"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/tunnel"
	"github.com/syl-tools/syl/tools/syl-browse/gate"
)

// addressOf is the host and port of a URL, or "" if it has none.
func addressOf(page string) string {
	origin, err := url.Parse(originOf(page))
	if err != nil || origin.Host == "" {
		return ""
	}
	return sandbox.Address(origin.Hostname(), weburl.Port(origin.Scheme, origin.Port()))
}

// namedPrivate are the private hosts and addresses that the operator, or the person's task, has named.
func namedPrivate() (named []string) {
	for _, entry := range settingList("SYL_BROWSER_PRIVATE", ',') {
		if host, port, err := net.SplitHostPort(entry); strings.Contains(entry, "://") {
			named = append(named, addressOf(entry))
		} else if err == nil {
			named = append(named, sandbox.Address(host, port))
		} else {
			host, _, _ = net.SplitHostPort(sandbox.Address(strings.Trim(entry, "[]"), "0"))
			named = append(named, host)
		}
	}
	return named
}

// assessPrivate asks before a model opens a private address, which its pages may reach from then on.
func (l *Launch) assessPrivate(c *tool.Call, page string, facts Facts, risk *tool.Risk) {
	if !c.Sandboxed() {
		return
	}
	l.Private = namedPrivate()
	address, gated := addressOf(page), facts.Gated || (facts.Tabs == 0 && l.CDP == "")
	if address != "" && gate.NeedsLeave(c, c.SandboxSpec(), gated, append(facts.Private, l.Private...), address) {
		l.Private = append(l.Private, address)
		risk.Ask, risk.Command = true, "open "+wire.Shorten(page, 300)
		risk.Reasons = append(risk.Reasons, address+" is on this machine or a private network, outside the task's sandbox")
	}
}

// proxyFlags opens the proxies that a new browser needs, and returns the flags that make it use them.
func (b *Browser) proxyFlags(c *tool.Call) ([]string, error) {
	rules, err := c.OriginRules()
	if err != nil || (rules == nil && !c.Sandboxed() && !tunnel.ProxyHasPassword()) {
		return nil, err
	}
	var task *sandbox.Spec
	if c.Sandboxed() {
		task = new(c.SandboxSpec())
	}
	if b.gate, err = gate.Open(task, func(err error) { b.locked(func() { b.bounds.refuse(err, false) }) }); err != nil {
		return nil, err
	}
	server := b.gate.URL()
	if task == nil && len(proc.ProxyVariables()) == 0 {
		server = "direct://"
	}
	if rules != nil {
		if b.sockets, err = newSocketGate(b.admitSocket, b.gate.Dial); err != nil {
			return nil, err
		}
		// The proxy for "everything else" is the first that WebSockets try.
		server = "http=" + server + ";https=" + server + ";socks=" + b.sockets.url()
	}
	return []string{"--proxy-server=" + server, "--proxy-bypass-list=<-loopback>", "--webrtc-ip-handling-policy=disable_non_proxied_udp"}, nil
}

// unreachable is the error for a page that did not load, with the gate's reason if it failed there.
func (b *Browser) unreachable(page, reason string) error {
	if b.gate != nil && strings.Contains(reason, "ERR_SOCKS_") {
		if failure := b.gate.Failure(addressOf(page)); wire.HasCode(failure, wire.CodeDenied) {
			return failure
		} else if failure != nil {
			reason = gate.Reason(failure)
		}
	}
	return wire.Errorf("unreachable", "%s could not be loaded: %s", cmp.Or(originOf(page), "the page"), reason)
}
