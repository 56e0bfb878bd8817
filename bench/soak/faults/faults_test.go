package faults

import (
	"testing"

	"github.com/syl-tools/syl/lib/wire"
)

func TestTheJudge(t *testing.T) {
	for _, c := range []struct {
		state      wire.State
		dispatched bool
		// want has the flaw for an action that happened never, once and twice.
		want [3]flaw
	}{
		{wire.Confirmed, true, [3]flaw{falseResult, "", repeat}},
		{wire.Failed, false, [3]flaw{"", falseResult, repeat}},
		{wire.Stale, false, [3]flaw{"", falseResult, repeat}},
		{wire.Cancelled, false, [3]flaw{"", falseResult, repeat}},
		{wire.Failed, true, [3]flaw{"", "", repeat}},
		{wire.Indeterminate, true, [3]flaw{"", "", repeat}},
	} {
		said := claim{answer: answer{Result: wire.Result{State: c.state, Dispatched: &c.dispatched}}}
		for times, want := range c.want {
			if got := said.contradiction(times); got != want {
				t.Errorf("%s, dispatched %t, and seen %d times: %q, not %q", c.state, c.dispatched, times, got, want)
			}
		}
	}
}

func TestTheCountIsSharedOutInFull(t *testing.T) {
	for _, o := range []Options{{Count: 10000}, {Count: 7, Surfaces: "ssh,vm", Kinds: "kill,full-state"}} {
		cells, err := o.cells()
		total := 0
		for _, c := range cells {
			if total += c.Count; o.Count == 10000 && c.Count < 10 {
				t.Errorf("%+v has too few", c)
			}
		}
		if err != nil || total != o.Count {
			t.Errorf("%+v gives %d faults: %v", o, total, err)
		}
	}
	if _, err := (Options{Count: 1, Surfaces: "file", Kinds: "cut"}).cells(); err == nil {
		t.Error("a filter that chooses nothing is no error")
	}
}
