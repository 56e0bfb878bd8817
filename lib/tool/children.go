package tool

import (
	"reflect"
	"sync"

	"github.com/syl-tools/syl/lib/internal/config"
	"github.com/syl-tools/syl/lib/internal/ops"
	"github.com/syl-tools/syl/lib/wire"
)

// Child is a request that a Local op makes of its own tool.
type Child struct {
	Op string
	// Request points to the op's request struct. No default is filled in.
	Request any
	// Timeout is the op's own if zero.
	Timeout wire.Duration
}

// Children takes each child through the whole guard sequence as this request's caller, up to parallel at
// a time, and returns their results in order once all have settled. They share MaxText.
//
// The error is that of the worst child. An op that returns it settles in that child's state, and counts
// as dispatched if any child was. It should assess itself as ReadOnly, as its children hold the leases
// and the taints.
func (c *Call) Children(children []Child, parallel int) ([]wire.Result, error) {
	results := make([]wire.Result, len(children))
	turns := make(chan struct{}, parallel)
	var running sync.WaitGroup
	for i, child := range children {
		turns <- struct{}{}
		running.Go(func() {
			defer func() { <-turns }()
			results[i] = c.call.Guard.RunChild(c.childRequest(child, len(children)))
			results[i].ID = ""
		})
	}
	running.Wait()
	worst, unconfirmed := wire.Result{State: wire.Confirmed}, 0
	for _, result := range results {
		if result.WasDispatched() {
			c.call.MarkDispatched()
		}
		if result.State != wire.Confirmed {
			unconfirmed++
		}
		if wire.Worst(worst.ExitCode(), result.ExitCode()) != worst.ExitCode() {
			worst = result
		}
	}
	if unconfirmed == 0 {
		c.call.WorstChild = ""
		return results, nil
	}
	c.call.WorstChild = worst.State
	return results, wire.Errorf(worst.Error.Code, "%d of %d are not confirmed; the worst is %s: %s",
		unconfirmed, len(results), worst.Session, worst.Error.Message).WithHint("%s", worst.Error.Hint)
}

func (c *Call) childRequest(child Child, siblings int) *ops.Request {
	const leastText = 512
	parent := c.call.Request
	r := &ops.Request{Def: c.call.Tool.Find(child.Op), Value: reflect.ValueOf(child.Request), OwnSession: parent.OwnSession}
	r.Common = ops.Common{
		ID: parent.ID, Op: child.Op, Indirect: parent.Indirect, Session: parent.Session, Surface: parent.Surface, Keep: parent.Keep,
		Timeout: child.Timeout, MaxText: max(c.MaxText()/siblings, leastText),
	}
	if v, ok := child.Request.(Validator); ok {
		r.Err = v.Validate()
	}
	if namer, ok := child.Request.(SessionNamer); ok && r.Err == nil && namer.SessionName() != "" {
		r.Session = namer.SessionName()
		r.Err = config.CheckName("session", r.Session)
	}
	return r
}
