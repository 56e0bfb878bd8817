package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

// afterwards is tool.Settling for the ops whose callers seldom need it.
type afterwards struct {
	Until  string        `json:"until,omitempty" syl:"rare" help:"Return as soon as this text newly shows"`
	Settle wire.Duration `json:"settle" default:"50ms" syl:"rare" help:"Without until, return after this much quiet"`
}

// action is one action under way. Every action goes through act, which is what decides its outcome.
type action struct {
	*Browser
	call *tool.Call
	// ctx is the call's, and also ends when a dialog opens.
	ctx      context.Context
	tab      *tab
	settling afterwards

	// before is the page just before the first input, and began the time of that input.
	before *view
	began  time.Time
	inputs int
	// ticks are the lines that have lately changed by themselves.
	ticks ui.Ticks

	// arrived asks, once the page has settled, whether all of the gesture reached its element.
	arrived func() error
	// verify reads back what the action should have done, once the page has settled.
	verify func() error
	// afresh asks for the whole page rather than a diff, and focusMatters makes a move of the focus an effect.
	afresh, focusMatters bool
	// endsAtRest lets the action return before the settle time, if the page has nothing left to do.
	endsAtRest bool
	// armsEarly is the first event of a gesture whose guard is set while aiming, which saves a round trip.
	armsEarly string
	guard     *guard
	// clicks are those that a guarded press must lead to.
	clicks clicks
	// claimed says that the input presses some control, and unsure that it may as well press none.
	claimed, unsure bool
	// pixels is a picture from before the input, where the outline could not show what it does.
	pixels []byte
	// certain is an effect that is known without looking for one.
	certain wire.Effect
	notes   []string
	// untilShowed tells the until text from a dialog or a closed tab, which also end the wait.
	untilShowed bool
}

// act runs do, which checks what it must, calls dispatch and sends its input. It then waits for the
// page, and returns what changed.
func (b *Browser) act(c *tool.Call, settling afterwards, do func(*action) error) (*Shown, error) {
	ctx, stop := b.unblocked(c)
	defer stop()
	a := &action{Browser: b, call: c, ctx: ctx, settling: settling}
	err := b.adoptPolicy(c)
	if err == nil {
		a.tab, err = b.front(c)
	}
	if err == nil {
		err = context.Cause(ctx)
	}
	if err == nil {
		err = do(a)
	}
	shown, err := a.finish(err)
	a.settleClaims(err)
	return shown, err
}

// finish turns the error of an action's input, if any, into its result.
func (a *action) finish(err error) (*Shown, error) {
	if a.began.IsZero() && err != nil {
		return a.showRefusal(), tool.Proven(err)
	}
	if err != nil && !tool.IsProven(err) {
		return nil, err
	}
	if err != nil {
		a.settling.Until, a.verify, a.certain = "", nil, wire.EffectUnknown
	}
	shown, later := a.conclude()
	if wire.HasCode(later, codeUnanswered) {
		return shown, later
	}
	return shown, cmp.Or(err, later)
}

// showRefusal saves the caller of a refused action a snapshot.
func (a *action) showRefusal() *Shown {
	if a.tab == nil || a.call.Err() != nil || a.call.AwaitsApproval() {
		return nil
	}
	v, err := a.observe(a.ctx, a.call)
	if errors.Is(err, errDialog) {
		return a.showDialog()
	}
	if err != nil {
		return nil
	}
	return a.news(v, a.call.MaxText(), false)
}

// baseline notes how the page is, so that only what comes after counts as the action's effect.
func (a *action) baseline() (err error) {
	if !a.began.IsZero() {
		return nil
	}
	if a.before, err = a.lookBeforeAction(a.ctx); err != nil {
		return err
	}
	var shown *view
	a.locked(func() { shown = a.tab.shown })
	d := a.before.doc
	if shown != nil && shown.doc == d {
		if ticks := ui.TicksBetween(shown.lines, a.before.lines); len(ticks) > 0 {
			a.locked(func() { d.ticks, d.ticked = ticks, time.Now() })
		}
	}
	a.locked(func() {
		if a.ticks = nil; time.Since(d.ticked) < ticksKept {
			a.ticks = d.ticks
		}
	})
	return nil
}

// ticksKept lets a clock be known to an action that follows another too soon to see it tick.
const ticksKept = 5 * time.Second

// dispatch is called last before each input.
func (a *action) dispatch() error {
	if err := a.call.Dispatch(); err != nil {
		return err
	}
	if a.inputs++; a.began.IsZero() {
		a.began = time.Now()
		a.locked(func() { a.chooser = nil })
	}
	return nil
}

// delivered passes over the two ways in which input that has arrived goes unacknowledged: it opened a
// dialog, or it closed its own page.
func delivered(err error) error {
	if errors.Is(err, errDialog) || errors.Is(err, errGone) || devtools.Closed(err) {
		return nil
	}
	return err
}

func (a *action) conclude() (*Shown, error) {
	if a.began.IsZero() {
		a.began = time.Now()
	}
	after, err := a.awaitOutcome()
	if a.arrived != nil {
		if lost := a.arrived(); lost != nil && a.untilShowed {
			a.notes = append(a.notes, lost.Error())
		} else if lost != nil && (err == nil || tool.IsProven(err)) {
			err = lost
		}
	}
	if err == nil && a.verify != nil {
		if err = a.verify(); err == nil {
			a.certain = wire.EffectVerified
		} else if errors.Is(err, errUnread) {
			err = nil
		}
	}
	var s *Shown
	switch {
	case errors.Is(err, errDialog):
		a.call.Observe()
		s = a.showDialog()
		err = a.untilInDialog(s)
		s.Text, s.Effect = strings.Join(append([]string{s.Text}, a.notes...), "\n"), wire.EffectChanged
	case errors.Is(err, errNoTab):
		s, err = &Shown{Text: "the last tab has closed", Effect: wire.EffectChanged}, nil
	case after == nil:
		return nil, err
	default:
		s = a.show(after)
	}
	return s, cmp.Or(a.failedNavigation(), err)
}

// untilInDialog is the error of an action whose wait was ended by a script's dialog, which is shown.
func (a *action) untilInDialog(shown *Shown) error {
	until := a.settling.Until
	if until == "" || a.untilShowed || strings.Contains(ui.Fold(shown.Text), ui.Fold(a.secrets.mask(until))) {
		return nil
	}
	return cmp.Or(a.writeInDoubt(), tool.UntilMissed(errDialog))
}

func (a *action) show(after *view) *Shown {
	effect := a.effect(after)
	var failed int
	a.locked(func() { failed = a.noteTraffic(effect) })
	if l, ok := after.focused(); ok && a.focusMatters && a.focusMoved(after) && ui.Same(a.before.lines, after.lines) {
		a.notes = append(a.notes, "~ "+l.Line(a.ref(l.Node), 200))
	}
	notes := a.secrets.mask(strings.Join(a.notes, "\n"))
	s := a.news(after, a.call.MaxText()-len(notes)-1, a.afresh || after.doc.tab != a.tab)
	s.Text, s.Effect, s.Status = strings.Trim(s.Text+"\n"+notes, "\n"), effect, cmp.Or(failed, s.Status)
	return s
}

func (a *action) focusMoved(after *view) bool {
	if a.before == nil {
		return false
	}
	was, _ := a.before.focused()
	is, _ := after.focused()
	return was.Node != is.Node
}

// changed reports whether anything that a snapshot or the driver can see is different.
func (a *action) changed(after *view) bool {
	before := a.before
	if before == nil || before.doc != after.doc || before.url != after.url || before.viewport != after.viewport {
		return true
	}
	if before.title != after.title && !before.restlessTitle {
		return true
	}
	var opened bool
	a.locked(func() { opened = a.chooser != nil || a.downloadSince(a.began) != nil })
	is, _ := after.focused()
	entered := strings.HasSuffix(is.Role, "box") && is.Role != "checkbox"
	return opened || !a.ticks.Same(before.lines, after.lines) || ((a.focusMatters || entered) && a.focusMoved(after))
}

// effect is none only if there was no sign of anything: a request or a change of style is unknown, and a clock
// or a spinner is ambient.
func (a *action) effect(after *view) wire.Effect {
	if a.certain == wire.EffectVerified || a.certain == wire.EffectChanged {
		return a.certain
	}
	if a.untilShowed || a.changed(after) || a.pixelsChanged() {
		return wire.EffectChanged
	}
	effect := cmp.Or(a.certain, wire.EffectNone)
	a.locked(func() {
		switch {
		case effect == wire.EffectUnknown, len(a.traffic.since(a.began)) > 0, after.stirs != a.before.stirs:
			effect = wire.EffectUnknown
		case a.mutated.After(a.began), len(a.ticks) > 0:
			effect = tool.EffectAmbient
		}
	})
	return effect
}

// noteTraffic notes what went on out of sight, and returns the status of the first request that failed.
func (a *action) noteTraffic(effect wire.Effect) (status int) {
	const maxNotes = 5
	var notes []string
	for _, r := range a.traffic.since(a.began) {
		fetched := r.Type == "fetch" || r.Type == "xhr"
		if r.Status >= 400 && fetched {
			status = cmp.Or(status, r.Status)
		}
		if fetched && (r.Status >= 400 || r.Error != "" || r.answered.IsZero() || effect == wire.EffectUnknown) {
			notes = append(notes, "request "+r.masked(a.secrets.mask).line())
		}
	}
	for _, r := range a.bounds.refusals {
		if r.at.After(a.began) {
			notes = append(notes, "blocked: "+r.err.Error())
		}
	}
	for _, m := range a.console {
		if m.thrown.After(a.began) && m.tab == a.current {
			first, _, _ := strings.Cut(tool.Redact(a.secrets.mask(m.Text)), "\n")
			notes = append(notes, "script error "+strconv.QuoteToGraphic(wire.Shorten(first, 200)))
		}
	}
	if len(notes) > maxNotes {
		notes = append(notes[:maxNotes], fmt.Sprintf("and %d more: see logs", len(notes)-maxNotes))
	}
	if d := a.downloadSince(a.began); d != nil && !d.saved {
		notes = append(notes, fmt.Sprintf("downloading %q: save it with download", d.name))
	}
	if a.chooser != nil {
		a.chooser, notes = nil, append(notes, "it asks for a file: use upload on it")
	}
	if t := a.current; t != nil && t.loading.After(a.began) {
		notes = append(notes, "the page is still loading")
	}
	a.notes = append(a.notes, notes...)
	return status
}

// failedNavigation is the error of an action that led to a page which is denied or cannot be reached.
func (a *action) failedNavigation() (err error) {
	a.locked(func() { err = a.navigationError() })
	return err
}

func (a *action) navigationError() error {
	for _, r := range a.bounds.refusals {
		if r.top && r.at.After(a.began) {
			return tool.Proven(r.err)
		}
	}
	t := a.current
	if t == nil || t.unreachable == "" {
		return nil
	}
	for _, r := range a.traffic.since(a.began) {
		if r.tab == t && r.Type == "document" && r.frame == t.mainFrame() && r.Error != "" {
			if r.Method != http.MethodGet && !neverSent.MatchString(r.Error) {
				return wire.Errorf("unreachable", "the form was sent to %s, but no answer came: %s", originOf(r.URL), r.Error)
			}
			return tool.Proven(a.unreachable(r.URL, r.Error))
		}
	}
	return nil
}

// neverSent matches the network errors that come before any byte of a request has left.
var neverSent = regexp.MustCompile(`ERR_(CACHE_MISS|CONNECTION_REFUSED|NAME_|ADDRESS_|UNSAFE_PORT|BLOCKED_BY_CLIENT|CERT_|PROXY_CONNECTION|SOCKS_|TUNNEL_CONNECTION)`)
