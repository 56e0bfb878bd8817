package serve

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/client"
	"github.com/syl-tools/syl/lib/control"
	"github.com/syl-tools/syl/lib/wire"
)

var statusListing = client.Listing{
	Name: "status", Description: "Say which tools work here, which sessions are open, and what is halted or in doubt.",
	Schema: json.RawMessage(`{"type":"object","properties":{}}`),
}

func (s *service) status(context.Context, json.RawMessage, client.Approver) (client.View, wire.State) {
	taints, err := control.Taints()
	if err != nil {
		return refuse(err)
	}
	sessions, err := control.Sessions()
	if err != nil {
		return refuse(err)
	}
	var ready, problems []string
	for _, t := range s.client.Tools {
		offered := slices.ContainsFunc(s.ops, func(op *client.Op) bool { return op.Tool == t })
		switch {
		case t.Problem != nil && (offered || len(t.Ops) == 0):
			problems = append(problems, strings.TrimSpace(fmt.Sprintf("unavailable: %s: %s. %s", t.Tool, t.Problem.Message, t.Problem.Hint)))
		case offered:
			ready = append(ready, t.Tool)
		}
	}
	list := func(items []string) string { return cmp.Or(strings.Join(items, ", "), "none") }
	lines := slices.Concat([]string{
		fmt.Sprintf("confirmed profile=%s run=%s session=%s", s.profile, s.client.Run, s.client.Session),
		"ready: " + list(ready),
	}, problems, []string{"open sessions: " + list(sessions), "open gates: " + list(gates())})
	if err := control.Halted(); err != nil {
		lines = append(lines, err.Error()+"; only a person can resume it")
	}
	for _, t := range taints {
		lines = append(lines, fmt.Sprintf("in doubt: %s %s on %s; %s", t.Tool, t.Op, t.Resource, t.Remedy()))
	}
	return client.View{Text: strings.Join(lines, "\n")}, wire.Confirmed
}
