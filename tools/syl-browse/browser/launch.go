package browser

import (
	"cmp"
	"errors"
	"net"
	"regexp"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/sandbox"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
	"github.com/syl-tools/syl/tools/syl-browse/gate"
	"github.com/syl-tools/syl/tools/syl-browse/network"
)

// Launch says which browser a new session gets.
type Launch struct {
	Headed    bool     `json:"headed" syl:"operator" help:"Show the window"`
	Profile   string   `json:"profile" syl:"operator,log" help:"Keep logins in the profile of this name"`
	CDP       string   `json:"cdp" syl:"operator,log" help:"Use the running browser with this loopback debugging port"`
	ShareFrom string   `json:"share_from" syl:"operator,log" help:"Borrow logins from the running browser with this loopback debugging port"`
	Share     []string `json:"share" syl:"operator,commas,log" help:"The origins whose logins to borrow"`
	Trust     []string `json:"trust" syl:"rare,commas,log" help:"Accept any certificate from these https origins; a model's request asks the user"`
	// Private are the private addresses that pages may reach. It has no JSON name, so a request cannot set it; Assess does.
	Private []string `json:",omitempty"`
}

var profileName = regexp.MustCompile(`^\w[\w.-]{0,63}$`)

// inherit takes from the settings what the request left out: they are how an operator chooses for a model.
func (l *Launch) inherit() {
	l.Headed = l.Headed || tool.Setting("SYL_BROWSER_HEADED") == "1"
	if !l.isReal() {
		l.Profile, l.CDP = tool.Setting("SYL_BROWSER_PROFILE"), tool.Setting("SYL_BROWSER_CDP")
		l.ShareFrom, l.Share = tool.Setting("SYL_BROWSER_SHARE_FROM"), SettingList("SYL_BROWSER_SHARE", ',')
	}
}

func (l *Launch) check() error {
	chosen := slices.DeleteFunc([]string{l.Profile, l.CDP, l.ShareFrom}, func(s string) bool { return s == "" })
	switch {
	case len(chosen) > 1:
		return wire.Errorf(wire.CodeInvalid, "give only one of profile, cdp and share_from")
	case (l.ShareFrom == "") != (len(l.Share) == 0):
		return wire.Errorf(wire.CodeInvalid, "share_from and share go together: a port, and the origins to borrow")
	case l.Profile != "" && !profileName.MatchString(l.Profile):
		return wire.Errorf(wire.CodeInvalid, "a profile's name is up to 64 letters, digits and ._-")
	case l.Profile == "" && len(chosen) == 1:
		if _, err := devtools.Endpoint(chosen[0]); err != nil {
			return err
		}
	}
	_, err := sharedHosts(l.Share)
	return err
}

// isReal reports whether the session would hold the user's own logins.
func (l *Launch) isReal() bool { return l.Profile != "" || l.CDP != "" || l.ShareFrom != "" }

// SettingList reads a setting that lists items.
func SettingList(name string, separator rune) (items []string) {
	for item := range strings.SplitSeq(tool.Setting(name), string(separator)) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// AssessOpening completes l from the settings, and returns the risk of opening a URL with it.
func (l *Launch) AssessOpening(c *tool.Call, address string) (tool.Risk, error) {
	l.inherit()
	if err := l.check(); err != nil {
		return tool.Risk{}, err
	}
	risk, facts, err := AssessWithFacts(c)
	if e, ok := errors.AsType[*wire.Error](err); ok && (e.Code == wire.CodeNotFound || e.Code == wire.CodeUnavailable) {
		err = nil // there is no session yet, or no longer
	}
	risk.Origin = network.Origin(address)
	if l.isReal() {
		risk.Gates = []string{gateReal}
	}
	if c.Sandboxed() {
		l.assessPrivate(c, address, facts, &risk)
	}
	err = cmp.Or(err, l.assessTrust(c, facts, &risk))
	if risk.Ask {
		risk.Command = "open " + wire.Shorten(address, 300)
	}
	return risk, err
}

// assessPrivate asks before a model opens a private address, which its pages may reach from then on.
func (l *Launch) assessPrivate(c *tool.Call, opened string, facts Facts, risk *tool.Risk) {
	l.Private = namedPrivate()
	address := network.HostPort(opened)
	gated := facts.Gated || (facts.Tabs == 0 && l.CDP == "")
	if address != "" && gate.NeedsApproval(c, c.SandboxSpec(), gated, append(facts.Private, l.Private...), address) {
		l.Private = append(l.Private, address)
		risk.Ask = true
		risk.Reasons = append(risk.Reasons, address+" is on this machine or a private network, outside the task's sandbox")
	}
}

// namedPrivate are the private hosts and addresses that the operator, or the person's task, has named.
func namedPrivate() (named []string) {
	for _, entry := range SettingList("SYL_BROWSER_PRIVATE", ',') {
		if host, port, err := net.SplitHostPort(entry); strings.Contains(entry, "://") {
			named = append(named, network.HostPort(entry))
		} else if err == nil {
			named = append(named, sandbox.Address(host, port))
		} else {
			host, _, _ = net.SplitHostPort(sandbox.Address(strings.Trim(entry, "[]"), "0"))
			named = append(named, host)
		}
	}
	return named
}
