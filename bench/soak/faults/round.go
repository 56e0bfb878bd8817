package faults

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/wire"
)

// phase is where in an action a fault was measured to fall.
type phase string

const (
	before phase = "before"
	during phase = "during"
	after  phase = "after"
)

// round is one action with one fault.
type round struct {
	*lane
	plan
	fault  *fault
	caller *caller
	phase  phase
	// limit is how long the action may take to return, and deadline when that is.
	timeout, limit time.Duration
	deadline       time.Time
	// struck is when the fault was complete.
	struck time.Time
	// result is nil until the action has returned.
	result *answer
}

// play runs a round. With errNoVictim it was judged like any other, but had no fault and does not count.
func (l *lane) play(p plan) (outcome, error) {
	r := &round{lane: l, plan: p, timeout: actionTimeout, limit: actionTimeout + slack}
	if p.cold {
		l.closeSession()
		r.timeout, r.limit = coldTimeout, 2*(coldTimeout+slack)
	}
	l.round = fmt.Sprintf("%s %d", p.kind, p.index)
	first := len(l.claims)
	n, action := l.nextAction(p.style, r.timeout)
	missed := r.launch(action)
	if missed != nil && !errors.Is(missed, errNoVictim) {
		return outcome{}, missed
	}
	if missed == nil {
		r.whileItLasts()
	}
	if err := r.fault.lift(); err != nil {
		return outcome{}, err
	}
	said := r.await()
	if r.phase == during && said.State != "" && said.at.Before(r.struck) {
		r.phase = after
	}
	o := outcome{Kind: p.kind, Index: p.index, Phase: r.phase, State: stateName(said)}
	o.Story = fmt.Sprintf("%s %s the action (%.2f of it, %+v), which was %s", r.fault.victim, r.phase, p.moment, p.style, said)
	ownerDied := p.kind == killCaller && !p.fresh && l.owns
	if p.fresh || p.kind == killCaller {
		l.end(r.caller)
	}
	if said.State == "" && p.kind == killCaller {
		said = r.fromLedger()
	}
	l.claims = append(l.claims, claim{n, said, l.round})
	r.checkTaint(l.claims[first:])
	err := l.recover(p, ownerDied)
	l.judge(first)
	if err != nil {
		return o, err
	}
	return o, missed
}

func stateName(a answer) string {
	switch {
	case a.State == "":
		return "killed"
	case a.State == wire.Confirmed || a.State == wire.Indeterminate:
		return string(a.State)
	case a.WasDispatched():
		return "failed"
	}
	return "not sent"
}

// launch sends the action, and strikes at the planned moment.
func (r *round) launch(action call) (err error) {
	if r.kind == killCaller { // so that the run has this action or nothing
		_ = os.Remove(state.folder() + "/ledger/" + actingRun + ".ndjson")
	}
	r.fault = r.arm(r.plan, func() *caller { return r.caller })
	began := time.Now()
	if r.caller, err = r.callerFor(action.tool, actingRun, r.fresh); err != nil {
		return err
	}
	r.phase, r.deadline = during, time.Now().Add(r.limit)
	if r.moment < 0 {
		r.phase, err = before, r.fault.strike()
		r.caller.send(action.request, r.timeout)
		return err
	}
	r.caller.send(action.request, r.timeout)
	sleepUntil(began.Add(time.Duration(r.moment * float64(r.length(r.style)))))
	// A command's process exists only for a part of its action.
	for err = r.fault.strike(); errors.Is(err, errNoVictim) && len(r.caller.answers) == 0 && time.Now().Before(r.deadline); {
		sleepUntil(time.Now().Add(100 * time.Microsecond))
		err = r.fault.strike()
	}
	r.struck = time.Now()
	return err
}

// sleepUntil is finer than time.Sleep, whose millisecond is the whole of some actions.
func sleepUntil(moment time.Time) {
	for left := time.Until(moment); left > 0; left = time.Until(moment) {
		_ = syscall.Nanosleep(new(syscall.NsecToTimespec(left.Nanoseconds())), nil)
	}
}

// whileItLasts checks that a stop or a full disk holds up no other caller, and not the halt.
func (r *round) whileItLasts() {
	stopped := r.kind.verb() == "stop"
	if !stopped || (r.outlast && r.kind != stopCaller) {
		r.await()
	}
	if stopped || r.kind.verb() == "full" {
		r.bystand()
	}
	if stopped && r.result == nil { // the time that it stood still is not syl's
		r.deadline = time.Now().Add(r.limit)
	}
}

func (r *round) bystand() {
	if !r.halt {
		r.take(style{fresh: true}, briefTimeout)
		return
	}
	if a := r.do(call{"syl-lease", `{"op":"halt"}`}, true, actionTimeout); a.State != wire.Confirmed {
		r.find(noHalt, "the halt was %s", a)
	} else if a := r.take(style{fresh: true}, briefTimeout); a.WasDispatched() {
		r.find(noHalt, "under the halt, an action was %s", a)
	}
	if err := r.must(call{"syl-lease", `{"op":"resume"}`}, true); err != nil {
		r.find(noHalt, "%v", err)
	}
}

func (r *round) await() answer {
	if r.result == nil {
		a, hung := r.caller.await(r.deadline)
		if hung || (a.State == "" && r.kind != killCaller) {
			r.find(hang, "the action gave no result within %s", r.limit)
		}
		r.result = &a
	}
	return *r.result
}

// fromLedger returns what the ledger says of a killed caller's action, which must be as true as a result.
func (r *round) fromLedger() (a answer) {
	shown := r.do(call{"syl-ledger", `{"op":"show","run":"` + actingRun + `"}`}, true, calmTimeout)
	if shown.State != wire.Confirmed && shown.Failure() != string(wire.CodeNotFound) {
		r.find(noRecovery, "reading the ledger was %s", shown)
	}
	entry := gjson.GetBytes(shown.Fields, "entries.0")
	if r.cold && len(r.open) > 0 {
		entry = gjson.GetBytes(shown.Fields, "entries.1")
	}
	a.State = wire.Cancelled
	if entry.Exists() {
		a.State = wire.State(entry.Get("state").Str)
	}
	a.Dispatched = new(a.State == wire.Indeterminate || entry.Get("dispatched").Bool())
	return a
}

// checkTaint sends another action without looking first, as a careless client would. After a doubt it must
// be refused, and otherwise it must not be refused as tainted.
func (r *round) checkTaint(claims []claim) {
	inDoubt := false
	for _, c := range claims {
		inDoubt = inDoubt || c.State == wire.Indeterminate
	}
	next := r.take(style{fresh: true, blind: r.blind}, actionTimeout)
	switch {
	case !r.taints():
	case inDoubt && next.WasDispatched() && r.kind != deleteState: // the taint was in that folder
		r.find(wrongTaint, "after a doubt, the next action was %s", next)
	case r.kind == killCaller: // a kill before the intent or after the outcome may taint too
	case r.cold: // and so may the opening
	case !inDoubt && next.Failure() == string(wire.CodeTainted):
		r.find(wrongTaint, "with nothing in doubt, the next action was %s", next)
	}
}
