package serve

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/client"
	"github.com/syl-tools/syl/lib/wire"
)

var statusListing = client.Listing{
	Name: "status", Description: "Say what works here, how to fix the rest, and what is open, halted or in doubt.",
	Schema: json.RawMessage(`{"type":"object","properties":{}}`),
}

// status is syl-doctor's report, under a line about this server.
func (s *service) status(ctx context.Context, _ json.RawMessage, _ client.Approver) (client.View, wire.State) {
	i := slices.IndexFunc(s.client.Tools, func(t *client.Tool) bool { return t.Tool == "doctor" })
	if i < 0 {
		return refuse(wire.Errorf(wire.CodeUnavailable, "syl-doctor is not installed beside this server"))
	}
	doctor := s.client.Tools[i]
	result := s.client.Call(ctx, client.Request{Op: &client.Op{OpDescription: doctor.Ops[0], ModelName: statusListing.Name, Tool: doctor}})
	if result.Text == "" {
		return show(result)
	}
	return client.View{Text: fmt.Sprintf("%s profile=%s run=%s session=%s gates=%s\n%s",
		result.State, s.profile, s.client.Run, s.client.Session, cmp.Or(strings.Join(gates(), ","), "none"), result.Text)}, result.State
}
