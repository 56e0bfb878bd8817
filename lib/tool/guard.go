package tool

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/internal/config"
	"github.com/syl-tools/syl/lib/internal/keeper"
	"github.com/syl-tools/syl/lib/internal/lease"
	"github.com/syl-tools/syl/lib/internal/ledger"
	"github.com/syl-tools/syl/lib/internal/policy"
	"github.com/syl-tools/syl/lib/internal/redact"
	"github.com/syl-tools/syl/lib/internal/taint"
	"github.com/syl-tools/syl/lib/wire"
)

// guard takes one request through the guard sequence: gate, policy, lease, taint, and the ledger around
// the driver. Freshness is checked by the keeper, where it cannot race with another action.
type guard struct {
	*Call
	risk     Risk
	approved string
	onlyOnce bool
	taints   []taint.Taint
	intent   string
	pending  taint.Pending
	before   picture
	undo     []func()
	// own are the deeds that the request itself names, and repeats is the one that it would do again, if any.
	own     []Deed
	repeats string
	// foreign is the session that the request names, if a model has yet to be let into it.
	foreign *keeper.Record
}

// run returns the result of one request. If its driver finds that it would repeat a one-shot action, it goes
// through the guards a second time: nothing is held, and no timeout runs, while a person is asked.
func (f *front) run(ctx context.Context, r *request) wire.Result {
	result, repeats := f.attempt(ctx, r, "")
	if repeats != "" && !result.WasDispatched() {
		result, _ = f.attempt(ctx, r, repeats)
	}
	return result
}

func (f *front) attempt(ctx context.Context, r *request, repeats string) (wire.Result, string) {
	began := time.Now()
	ctx, span := f.startSpan(ctx, r)
	g := &guard{Call: &Call{Context: ctx, tool: f.tool, front: f, request: r, caller: f.identity}, repeats: repeats}
	g.guard = g
	defer g.release()
	var fields []byte
	err := r.err
	if r.op != nil {
		g.spec = r.op.spec
	}
	if err == nil {
		fields, err = g.pass()
	}
	result := g.conclude(fields, err)
	result.MS = float64(time.Since(began).Microseconds()/10) / 100
	if r.err == nil && !f.tool.Unguarded {
		g.settle(&result)
	}
	if g.cleanup != nil {
		result.Cleanup = redactError(g.cleanup)
	}
	g.endSpan(span, result)
	return result, g.deeds.repeat
}

func (g *guard) release() {
	for i := len(g.undo) - 1; i >= 0; i-- {
		g.undo[i]()
	}
}

func (g *guard) pass() ([]byte, error) {
	r := g.request
	g.caller.MaxText = cmp.Or(r.MaxText, defaultMaxText)
	steps := []func() error{
		g.checkPanel, g.prepare, g.assess, g.checkGates, g.checkHalt, g.findOwner, g.checkConfinement, g.findRepeat, g.checkPolicy,
		g.approveRepeat, g.admitApproved, g.pictureBefore, g.limit, g.takeLease, g.checkTaints, g.claimOwnDeeds, g.recordIntent,
	}
	if g.tool.Unguarded {
		steps = []func() error{g.resolvePaths, g.limit}
	}
	for _, step := range steps {
		if g.Err() != nil {
			return nil, context.Cause(g)
		}
		if err := step(); err != nil {
			return nil, err
		}
	}
	g.guarded = g.spec.Kind != wire.Read
	fields, err := g.driveInPrivate()
	if errors.Is(err, errReopened) {
		// The taint that was written ahead ended with the old session.
		if err := errors.Join(g.pending.End(false), g.writeTaint()); err != nil {
			return nil, err
		}
		return g.drive()
	}
	return fields, err
}

func (g *guard) drive() ([]byte, error) {
	r := g.request
	if r.op.kept {
		return g.forward(r.key(), r.op.spec, r.value.Interface())
	}
	return g.invoke(r.op, nil, r.value.Interface())
}

func (g *guard) prepare() (err error) {
	control := g.spec.Kind == wire.Control
	// A stream that holds a live session skips the sweep, which would cost a tenth of its round trip.
	// So do the operator's switches, such as the halt, which wait for nobody.
	if !g.front.links.live(g.request.key()) && (!control || !g.spec.Operator || g.hasSession()) {
		g.Cleanup(keeper.Sweep())
	}
	if g.caller.Run, err = ledger.Run(); err != nil && !control {
		return err
	}
	if _, err := config.EnvFile(); err != nil && !control {
		return err
	}
	// A model's are no secrets, and masking them would let it hide part of a command from whoever approves it.
	if env := g.request.value.Elem().FieldByName("Env"); env.IsValid() && !g.FromModel() {
		pairs, _ := env.Interface().([]string)
		redact.Learn(pairs)
	}
	return g.resolvePaths()
}

func (g *guard) assess() (err error) {
	assess, request := g.request.op.assess, g.request.value.Interface()
	if assessor, ok := request.(Assessor); ok {
		assess = func(c *Call, _ any) (Risk, error) { return assessor.Assess(c) }
	}
	if assess != nil {
		outer := g.Context
		limited, cancel := keeper.WithTimeout(outer, cmp.Or(time.Duration(g.request.Timeout), defaultTimeout))
		defer cancel()
		g.Context = limited
		g.risk, err = assess(g.Call, request)
		g.Context, g.obs = outer, ""
	}
	g.acts = g.spec.Kind == wire.Action && !g.risk.ReadOnly
	return err
}

func (g *guard) checkGates() error {
	for _, gate := range g.risk.Gates {
		if err := config.Gate(gate); err != nil {
			return err
		}
	}
	return nil
}

// checkHalt comes before policy, so that nobody is asked about an action that cannot run.
func (g *guard) checkHalt() error {
	if g.spec.Kind != wire.Action {
		return nil
	}
	if closed, err := g.front.out.closed(); closed || err != nil {
		return cmp.Or(err, error(errStdoutClosed))
	}
	ctx, interrupt := context.WithCancelCause(g.Context)
	g.Context, g.undo = ctx, append(g.undo, func() { interrupt(nil) })
	lease.WatchHalt(ctx, interrupt)
	return lease.CheckHalt(g.caller.StateDir)
}

// Confined is a request that may come from a caller who is to get no approval, even by --yes or by a
// rule that allows. Confinement returns the refusal for whatever would need one, or nil for other callers.
type Confined interface{ Confinement(*Call) error }

func (g *guard) checkConfinement() error {
	confined, ok := g.request.value.Interface().(Confined)
	if !ok || (g.spec.Kind == wire.Control && len(g.risk.Hosts) == 0) {
		return nil
	}
	refusal := confined.Confinement(g.Call)
	if refusal == nil || g.asksByDefault() {
		return refusal
	}
	rules, err := policy.Load(g.caller.ConfigDir)
	if err != nil {
		return err
	}
	query := policy.Query{
		Ops: opNames(g.tool, g.spec), Caller: cmp.Or(g.caller.Kind, "cli"), Hosts: g.risk.Hosts, Origins: []string{g.risk.Origin}, Class: g.risk.Class,
	}
	if rules.Decide(query).Decision == policy.Ask {
		return refusal
	}
	return nil
}

// limit starts the timeout, after any approval: a person's time is not the action's.
func (g *guard) limit() error {
	if timeout := cmp.Or(time.Duration(g.request.Timeout), g.request.op.timeout()); timeout != NoTimeout {
		g.undo = append(g.undo, g.Limit(timeout))
	}
	return nil
}

func (g *guard) hasSession() bool { return g.request.op.hasSession(g.tool) }

func (g *guard) takeLease() error {
	if !g.acts || !g.hasSession() {
		return nil
	}
	release, err := lease.ForAction(g, g.request.key().String())
	if err == nil {
		g.undo = append(g.undo, release)
	}
	return err
}

// resource is what a doubt would taint, or "" if nothing.
func (g *guard) resource() string {
	if g.risk.Resource == "" && g.hasSession() {
		return g.request.key().String()
	}
	return g.risk.Resource
}

func (g *guard) checkTaints() (err error) {
	if g.resource() == "" || g.Watching() || (g.spec.Kind == wire.Control && !g.spec.Reconciles) {
		return nil
	}
	if g.taints, err = taint.Of(g.resource()); err != nil || len(g.taints) == 0 {
		return err
	}
	g.tainted = true
	if g.acts && !g.spec.Reconciles {
		return g.taints[0].Refusal()
	}
	return nil
}

// recordIntent writes the taint ahead of the intent, so that no intent is ever without one.
func (g *guard) recordIntent() error {
	if !g.acts {
		return nil
	}
	g.intent = rand.Text()[:16]
	if err := g.writeTaint(); err != nil {
		g.intent = ""
		return err
	}
	if g.front.panel {
		return nil
	}
	e := g.entry(ledger.Intent)
	var lost error
	e.Before, lost = g.before.keep(g.caller.Run, g.intent+"-before")
	g.Cleanup(lost)
	return unrecorded(ledger.Append(g.caller.Run, e, g.risk.Resource != ""))
}

func (g *guard) newTaint() taint.Taint {
	t := taint.Taint{
		Resource: g.resource(), Run: g.caller.Run, Intent: g.intent, Tool: g.tool.Name, Op: g.spec.Name, Command: g.loggedCommand(),
	}
	if len(g.risk.Hosts) > 0 {
		t.Host = g.risk.Hosts[0]
	} else if name, isConnector := strings.CutPrefix(t.Resource, "connector:"); isConnector {
		t.Host = name
	}
	return t
}

func (g *guard) writeTaint() (err error) {
	if g.pending = (taint.Pending{}); !g.acts || g.resource() == "" {
		return nil
	}
	t := g.newTaint()
	if t.Disposable = g.risk.Disposable; t.Disposable || g.risk.Resource == "" {
		if t.EndsWith, err = g.sessionDir(); err != nil {
			return err
		}
	}
	g.pending, err = taint.Begin(t)
	return unrecorded(err)
}

func unrecorded(err error) error {
	if err != nil {
		return fmt.Errorf("the action cannot be recorded, so it was not started: %w", err)
	}
	return nil
}

// settle records the outcome, and then leaves or clears taints.
func (g *guard) settle(result *wire.Result) {
	if g.caller.Run != "" && !g.front.panel && (g.spec.Kind != wire.Read || g.hasSession()) {
		g.Cleanup(g.recordOutcome(result))
	}
	g.Cleanup(g.pending.End(result.State == wire.Indeterminate))
	g.settleOwnDeeds()
	if g.showsOutcome(result) {
		g.Cleanup(taint.Clear(g.taints))
	}
}

// showsOutcome reports whether a result lets its caller see what became of the actions in doubt.
func (g *guard) showsOutcome(result *wire.Result) bool {
	switch {
	case g.partial:
		return false
	case g.spec.Reconciles:
		return result.State == wire.Confirmed
	}
	overview := g.spec.Look || g.spec.Overview
	return overview && g.risk.Resource == "" && g.obs != "" && result.State != wire.Cancelled
}
