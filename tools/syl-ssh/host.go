package main

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"strings"

	"github.com/syl-tools/syl/lib/shell"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-ssh/route"
)

// onHost is embedded in every request about one host. Alone it is the request of a read.
type onHost struct {
	Host string `json:"host" syl:"arg,log" help:"An alias of the ssh config, or USER@HOST"`
	inSession

	route *route.Route
}

type inSession struct {
	Session string `json:"session" syl:"rare" help:"A name that keeps this connection apart from others to the host"`
}

func onlyHost() string { return os.Getenv("SYL_SSH_ONLY_HOST") }

func readOnly(c *tool.Call) bool { return c.FromModel() && os.Getenv("SYL_SSH_READ_ONLY") == "1" }

// Confinement turns every approval into a refusal for a model that may only read.
func (inSession) Confinement(c *tool.Call) error {
	if !readOnly(c) {
		return nil
	}
	return wire.Errorf(wire.CodeDenied, "this would need approval, and only what is proven read-only may run here").
		WithHint("use plainer reading commands, or say what should be changed; the operator allows asking with --write")
}

func (h *onHost) Validate() error {
	if h.Host = cmp.Or(h.Host, onlyHost()); h.Host == "" {
		return wire.Errorf(wire.CodeInvalid, "host is required")
	}
	return route.Check(h.Host)
}

// SessionName is the host, behind the caller's own session name if it has one, so that the end of one
// front end never takes a connection from under another.
func (h *onHost) SessionName() string {
	const room = 48
	name := strings.Map(func(r rune) rune {
		if strings.ContainsRune("[]/", r) {
			return '_'
		}
		return r
	}, h.Host)
	if name != h.Host || len(name) > room || name[0] == '.' {
		sum := sha256.Sum256([]byte(h.Host))
		name = fmt.Sprintf("%s-%x", strings.TrimLeft(name[:min(len(name), room)], "."), sum[:3])
	}
	switch own := cmp.Or(h.Session, os.Getenv("SYL_SESSION"), "default"); {
	case own == "default":
		return name
	case own == name || strings.HasSuffix(own, "+"+name):
		return own
	default:
		return own + "+" + name
	}
}

func (h *onHost) permitted(c *tool.Call) error {
	if only := onlyHost(); c.FromModel() && only != "" && h.Host != only {
		return wire.Errorf(wire.CodeDenied, "only %s may be reached from here, not %s", only, h.Host)
	}
	return nil
}

// Assess resolves the host once for the whole request, so that policy and taint speak of the very
// endpoint that is then reached.
func (h *onHost) Assess(c *tool.Call) (risk tool.Risk, err error) {
	if err = h.permitted(c); err == nil {
		h.route, err = route.Resolve(c, h.Host)
	}
	if err == nil {
		err = permitJumps(c, h.route)
	}
	if err != nil {
		return risk, err
	}
	return tool.Risk{Hosts: h.route.Names(), Resource: h.route.Endpoint(), Class: string(shell.ReadOnly), ReadOnly: true}, nil
}

// assessChange is the risk of a change that is no shell command.
func (h *onHost) assessChange(c *tool.Call, class shell.Class, what, reason, rollback string) (tool.Risk, error) {
	risk, err := h.Assess(c)
	risk.Command, risk.Class, risk.Reasons, risk.Rollback = what, string(class), []string{reason}, rollback
	risk.ReadOnly, risk.Ask = false, true
	return risk, err
}

// closing is the request of a control op that only ends something, and so must work whatever the config now says.
type closing struct{ onHost }

func (r *closing) Assess(c *tool.Call) (tool.Risk, error) { return tool.Risk{}, r.permitted(c) }

// nothingOpen reads a missing session as nothing to close.
func nothingOpen[Closed any](closed *Closed, err error) (*Closed, error) {
	if wire.HasCode(err, wire.CodeNotFound) {
		return new(Closed), nil
	}
	return closed, err
}
