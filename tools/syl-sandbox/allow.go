package main

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/syl-tools/syl/lib/sandbox"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/weburl"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/tunnel"
	"github.com/syl-tools/syl/tools/syl-sandbox/proxy"
)

// maxAsked is how much one question may hold, so that a person can read it.
const maxAsked = 20

type allowRequest struct {
	Hosts []string `json:"hosts" syl:"commas,log" help:"Each as host:port; without a port, 443 and 80"`
	Paths []string `json:"paths" syl:"path" help:"Files or folders from refused_paths"`
	Why   string   `json:"why" help:"What for, in a few words for the user"`

	box    *sandbox.Box
	grants []sandbox.Grant
}

type allowed struct {
	Granted []string `json:"granted"`
	Until   string   `json:"until"`
}

func (r *allowRequest) Validate() error {
	if count := len(r.Hosts) + len(r.Paths); count == 0 || count > maxAsked {
		return errors.New("give from 1 to 20 hosts and paths")
	}
	r.grants = nil
	for _, given := range r.Hosts {
		host, ports, err := parseHost(given)
		if err != nil {
			return err
		}
		for _, port := range ports {
			r.grants = append(r.grants, sandbox.Grant{Address: sandbox.Address(host, port), Private: looksPrivate(host)})
		}
	}
	return nil
}

// parseHost takes a name, a name and a port, or a URL.
func parseHost(given string) (host string, ports []string, err error) {
	if given = strings.TrimSpace(given); !strings.Contains(given, "://") {
		given = "//" + given
	}
	u, err := url.Parse(given)
	if err != nil || u.User != nil || !proxy.ValidHost(u.Hostname()) {
		return "", nil, wire.Errorf(wire.CodeInvalid, "%.80q is not one host", strings.TrimPrefix(given, "//")).WithHint("give each as refused_hosts has it, such as example.com:443")
	}
	port := cmp.Or(u.Port(), weburl.DefaultPort(u.Scheme))
	if port == "" {
		return u.Hostname(), []string{"443", "80"}, nil
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil {
		return "", nil, wire.Errorf(wire.CodeInvalid, "%s is not a port", port)
	}
	return u.Hostname(), []string{strconv.Itoa(int(number))}, nil
}

// looksPrivate goes by the name alone. Looking it up before a person has agreed would send it out.
func looksPrivate(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return sandbox.IsPrivate(ip)
	}
	labels := strings.Split(strings.ToLower(strings.TrimSuffix(host, ".")), ".")
	return len(labels) == 1 || slices.Contains([]string{"localhost", "internal", "local", "lan", "corp", "home", "arpa", "intranet"}, labels[len(labels)-1])
}

// Assess asks for whatever a rule or an earlier grant does not cover.
func (r *allowRequest) Assess(c *tool.Call) (risk tool.Risk, err error) {
	if !sandbox.InTask() {
		return risk, wire.Errorf(wire.CodeNotFound, "a grant is for the sandbox of a task of syl-agent or syl-mcp, and this is none").
			WithHint("for syl-run and syl-tmux, give --network, or allow the host in policy.toml")
	}
	if r.box, err = sandbox.Open(c, c.SandboxSpec()); err != nil {
		return risk, err
	}
	have, err := r.box.Grants(c)
	var reach, change []string
	for _, g := range r.grants {
		verdict, _ := r.box.Verdict(g.Address, have)
		if verdict.Denied != "" {
			return risk, wire.Errorf(wire.CodeDenied, "%s is denied by %s", g.Address, verdict.Denied)
		}
		risk.Ask = risk.Ask || !verdict.Allowed || (g.Private && !verdict.Private) || slices.ContainsFunc(have, func(old sandbox.Grant) bool { return old.Once })
		reach = append(reach, g.Address)
		if g.Private {
			risk.Reasons = append(risk.Reasons, g.Address+" is on this machine or a private network")
		}
	}
	for _, path := range r.Paths {
		if path == r.box.Workspace {
			return risk, wire.Errorf(wire.CodeInvalid, "the whole workspace cannot be asked for").WithHint("name the paths in refused_paths")
		}
		r.grants, change = append(r.grants, sandbox.Grant{Path: path}), append(change, strings.TrimPrefix(path, r.box.Workspace+"/"))
	}
	var asked []string
	if reach != nil {
		asked = append(asked, "reach "+strings.Join(reach, ", "))
	}
	if change != nil {
		risk.Ask, asked = true, append(asked, "change "+strings.Join(change, ", "))
		risk.Reasons = append(risk.Reasons, "what it writes there can later run outside the sandbox, as you")
	}
	if r.Why != "" {
		risk.Reasons = append(risk.Reasons, "the model says: "+wire.Shorten(r.Why, 200))
	}
	risk.Command, risk.Lasts = "let sandboxed commands "+strings.Join(asked, ", and "), true
	return risk, err
}

func allow(c *tool.Call, r *allowRequest) (*allowed, error) {
	if found := r.findPrivate(c); found != nil {
		if err := c.AskAgain(found...); err != nil {
			return nil, err
		}
	}
	result := &allowed{Until: "the task ends"}
	for i, g := range r.grants {
		result.Granted = append(result.Granted, g.Address+g.Path)
		r.grants[i].Once = c.ApprovedOnce()
		if c.ApprovedOnce() {
			result.Until = "the next command ends"
		}
	}
	if err := c.Dispatch(); err != nil {
		return nil, err
	}
	if err := r.box.Allow(c, r.grants); err != nil && c.Err() != nil {
		return nil, err // the sandbox may have recorded them
	} else if err != nil {
		return nil, tool.Proven(err)
	}
	return result, nil
}

// findPrivate marks each name that turns out to lead to a private address, and says so for a second question.
func (r *allowRequest) findPrivate(c *tool.Call) (found []string) {
	have, _ := r.box.Grants(c) // without them, it only asks once more
	for i, g := range r.grants {
		if verdict, _ := r.box.Verdict(g.Address, have); g.Address == "" || g.Private || verdict.Private {
			continue
		}
		host, _, _ := net.SplitHostPort(g.Address)
		ips, _ := tunnel.Lookup(c, host, true) // one that is not found now is checked when it is used
		if at := slices.IndexFunc(ips, sandbox.IsPrivate); at >= 0 {
			r.grants[i].Private = true
			found = append(found, g.Address+" leads to the private address "+ips[at].Unmap().String())
		}
	}
	return found
}
