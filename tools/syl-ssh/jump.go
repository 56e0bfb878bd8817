package main

import (
	"github.com/syl-tools/syl/lib/shell"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-ssh/route"
)

// jumpSpec is the op as which policy judges the way through a jump host. It is a request of its own, so that a rule
// which allows everything on a jump host allows nothing on the hosts behind it.
var jumpSpec = tool.Spec{Name: "_jump", Kind: wire.Read, Sessionless: true, Internal: true}

type jumpRequest struct {
	inSession

	through *route.Route
}

func (r *jumpRequest) Assess(*tool.Call) (tool.Risk, error) {
	if r.through == nil {
		return tool.Risk{}, wire.Errorf(wire.CodeInvalid, "only a route can name a jump host")
	}
	return tool.Risk{Hosts: r.through.Names(), Command: "pass through " + r.through.Alias, Class: string(shell.ReadOnly), ReadOnly: true}, nil
}

// jump has nothing left to do once the guards have passed it.
func jump(*tool.Call, *jumpRequest) (*tool.None, error) { return nil, nil }

// permitJumps asks policy about each jump host of a route.
func permitJumps(c *tool.Call, r *route.Route) error {
	for through := r.Jump; through != nil; through = through.Jump {
		if results, err := c.Children([]tool.Child{{Op: jumpSpec.Name, Request: &jumpRequest{through: through}}}, 1); err != nil {
			refusal := *results[0].Error
			refusal.Message = "the jump host " + through.Alias + ": " + refusal.Message
			return &refusal
		}
	}
	return nil
}
