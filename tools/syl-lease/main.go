// Command syl-lease says who controls which session, holds a session for a command, and has the halt switch.
package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/control"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

func main() {
	tool.Main(tool.Tool{
		Name: "lease", Summary: "who holds what, and the halt switch", Prefix: "lease_",
		Ops: []tool.Op{
			tool.Local(tool.Spec{
				Name: "run", Kind: wire.Action, Operator: true, Timeout: tool.NoTimeout,
				Summary: "Hold a lease while a command runs. Only that command and its children may act on the session.",
				Example: "syl-lease run --wait terminal:build -- ./steps.sh",
			}, run),
			tool.Local(tool.Spec{Name: "list", Kind: wire.Read, Summary: "List the leases that are held, and say whether syl is halted."}, list),
			tool.Local(tool.Spec{
				Name: "halt", Kind: wire.Control, Operator: true,
				Summary: "Interrupt and refuse every action of every tool until resume.", Example: "syl-lease halt 'wrong window'",
			}, halt),
			tool.Local(tool.Spec{Name: "resume", Kind: wire.Control, Operator: true, Summary: "Lift the halt."}, resume),
		},
	})
}

type listResult struct {
	Halted bool             `json:"halted"`
	Leases []control.Holder `json:"leases"`
	Text   string           `json:"text"`
}

func list(*tool.Call, *tool.None) (*listResult, error) {
	holders, err := control.Holders()
	if err != nil {
		return nil, err
	}
	var lines []string
	halted := control.Halted()
	if halted != nil {
		lines = append(lines, wire.Printable(halted.Error()))
	}
	for _, h := range holders {
		lines = append(lines, fmt.Sprintf("%s  pid %d  for %s  %s", h.Name, h.PID, time.Since(h.Since).Round(time.Second), wire.Printable(h.What)))
	}
	return &listResult{halted != nil, holders, strings.Join(lines, "\n")}, nil
}

type haltRequest struct {
	Reason string `json:"reason" syl:"arg,log" help:"Shown with every refusal"`
}

type haltResult struct {
	Halted    bool `json:"halted"`
	WasHalted bool `json:"was_halted,omitempty"`
}

func halt(_ *tool.Call, r *haltRequest) (*haltResult, error) {
	was := control.Halted() != nil
	if err := control.Halt(r.Reason); err != nil {
		return nil, err
	}
	return &haltResult{true, was}, nil
}

func resume(*tool.Call, *tool.None) (*haltResult, error) {
	was, err := control.Resume()
	if err != nil {
		return nil, err
	}
	return &haltResult{false, was}, nil
}
