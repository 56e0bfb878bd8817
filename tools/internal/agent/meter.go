package agent

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/agent/journal"
	"github.com/syl-tools/syl/tools/internal/agent/jsonargs"
)

// MeteredFlag puts an agent under the ceiling of whoever started it. Its stdin then has the task as a JSON
// string, and after that true or false for each [Reading] on its stdout: whether it may go on. It does
// nothing before the first answer.
const MeteredFlag = "--metered"

// Reading is what a metered task has cost so far.
type Reading struct {
	wire.Event
	CostUSD float64 `json:"cost_usd"`
}

// meter is nil for an agent on its own.
type meter struct{ in *json.Decoder }

func openMeter() (m *meter, task string, end *journal.Ending) {
	m = &meter{json.NewDecoder(os.Stdin)}
	if m.in.Decode(&task) != nil {
		return nil, "", meterGone()
	}
	return m, task, m.check(0)
}

// check reports the cost, and returns an ending unless the task may go on.
func (m *meter) check(cost float64) *journal.Ending {
	if m == nil {
		return nil
	}
	var allowed bool
	fmt.Printf("%s\n", jsonargs.Encode(Reading{wire.Event{V: wire.Version, Event: "spent"}, cost}))
	switch {
	case m.in.Decode(&allowed) != nil:
		return meterGone()
	case !allowed:
		return &journal.Ending{Outcome: journal.Stopped, Reason: "max_cost_usd", Message: "the swarm has reached its cost ceiling", Hint: "raise --max-cost-usd if need be"}
	}
	return nil
}

func meterGone() *journal.Ending {
	return &journal.Ending{Outcome: journal.Stopped, Reason: journal.Interrupted, Message: "stopped by its swarm"}
}
