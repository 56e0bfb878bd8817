package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
)

const (
	// restless is how long a page that never stops changing is waited for.
	restless = time.Second
	// slowest is how long a request or a page that does not finish is waited for.
	slowest = 10 * time.Second
	// doubt is how long an action that seems to have done nothing is given to prove otherwise.
	doubt = 600 * time.Millisecond
	// bodyWait is how long a response's body counts as coming. Some are streams that never end.
	bodyWait = 500 * time.Millisecond
	// lastLookWait bounds the look that a timed-out action still takes.
	lastLookWait = time.Second
	// modalQuiet is how long a page with a new modal dialog must rest before the dialog is taken to want an answer.
	modalQuiet = 150 * time.Millisecond
)

// awaitOutcome is settle, with the verdict on a wait that came to nothing. The input has been delivered, so
// that is a doubt only if a write has no answer, or the page cannot be seen.
func (a *action) awaitOutcome() (*view, error) {
	v, err := a.settle()
	if err == nil && !a.untilShowed {
		var waited bool
		if waited, err = a.awaitWrites(a.ctx, forever); waited && err == nil {
			v, err = a.settle()
		}
	}
	timedOut := wire.HasCode(err, wire.CodeTimeout)
	if a.untilShowed || (err != nil && !timedOut && !errors.Is(err, ui.ErrModal)) {
		return v, err
	}
	if timedOut {
		// A tab answers nothing while it waits for its next page, which is no sign that it is lost.
		var navigating bool
		a.locked(func() { navigating = a.current != nil && a.current.loading.After(a.began) })
		if v = a.lastLook(); v == nil && !navigating {
			return nil, cmp.Or(a.writeInDoubt(), err)
		}
	}
	switch doubt := a.writeInDoubt(); {
	case doubt != nil:
		return v, doubt
	case err != nil && a.settling.Until != "":
		return v, tool.UntilMissed(err)
	case err != nil:
		return v, tool.Proven(fmt.Errorf("the input was delivered, but the page had not settled: %w", err))
	}
	return v, nil
}

// lastLook goes on briefly past the timeout. It returns nil if the page does not answer.
func (a *action) lastLook() *view {
	late, stop := a.unblocked(context.WithoutCancel(a.ctx))
	defer stop()
	if _, err := a.awaitWrites(late, lastAnswerWait); err != nil {
		return nil
	}
	late, cancel := context.WithTimeout(late, lastLookWait)
	defer cancel()
	v, _ := a.observe(late, a.call)
	return v
}

// settle waits for what the action caused, and returns the last view, if there was one, even with an error.
func (a *action) settle() (*view, error) {
	if a.settling.Until != "" {
		return a.settleOnText()
	}
	if a.settling.Settle == 0 {
		a.certain = cmp.Or(a.certain, wire.EffectUnknown) // who will not wait cannot be told that nothing happened
	}
	sent := time.Now()
	if v := a.viewAtRest(); v != nil {
		return v, nil
	}
	for quietSince := sent; ; {
		if err := a.awaitQuiet(sent, quietSince); err != nil {
			return nil, err
		}
		looked := time.Now()
		v, err := a.observe(a.ctx, a.call)
		if err != nil {
			return nil, err
		}
		var loading bool
		a.locked(func() { loading = a.busyUntil(sent).After(time.Now()) })
		if loading {
			continue
		}
		if v.frameLoading.After(a.began) && time.Since(sent) < frameWait {
			if err := a.awaitChange(a.ctx, looked); err != nil {
				return v, err
			}
			continue
		}
		left := doubt - time.Since(sent)
		if left <= 0 || a.hasOutcome(v) {
			return v, nil
		}
		if _, err := a.await(a.ctx, left, func() bool { return a.active.After(looked) }); err != nil {
			return v, err
		}
		quietSince = time.Time{}
	}
}

// viewAtRest returns the page if it has changed and there is nothing to wait for: no timer, animation,
// message or request. Otherwise it returns nil, within the settle time.
func (a *action) viewAtRest() *view {
	still := func() (is bool) {
		a.locked(func() { is = !a.stirred.After(a.began) && !a.tab.hasWorkers })
		return is
	}
	if !a.endsAtRest || a.before.frames > 0 || !still() {
		return nil
	}
	ctx, cancel := context.WithTimeout(a.ctx, time.Duration(a.settling.Settle))
	defer cancel()
	var rests bool
	if a.before.doc.send("atRest").into(ctx, &rests) != nil || !rests || !still() {
		return nil
	}
	v, err := a.observe(a.ctx, a.call)
	if err != nil || !still() || v.frames > 0 || a.ticks.Same(a.before.lines, v.lines) {
		return nil
	}
	return v
}

// hasOutcome reports whether there is no need to wait in doubt for a late effect.
func (a *action) hasOutcome(v *view) bool {
	return a.verify != nil || a.certain != "" || a.changed(v) || a.failedNavigation() != nil || a.pixelsChanged()
}

func (a *action) settleOnText() (last *view, err error) {
	for {
		began := time.Now()
		a.locked(a.followPopup)
		v, err := a.observe(a.ctx, a.call)
		if err == nil {
			var before []ui.Element
			if last = v; a.before != nil && a.before.doc == v.doc {
				before = a.before.lines
			}
			if ui.NewlyShows(before, v.lines, a.secrets.mask(a.settling.Until), a.ticks) {
				a.untilShowed = true
				return v, nil
			}
			if err = a.failedNavigation(); err == nil && ui.NewlyAsks(before, v.lines) && a.restedBefore(began) {
				err = ui.ErrModal
			}
			if err == nil {
				err = a.awaitChange(a.ctx, began)
			}
		}
		if err != nil {
			return last, err
		}
	}
}

// restedBefore reports whether nothing had changed for a while before a look, and nothing is loading.
func (a *action) restedBefore(look time.Time) (rested bool) {
	a.locked(func() {
		loading := slices.ContainsFunc(a.traffic.since(a.began), func(r *Request) bool { return !r.polls && r.awaitedUntil().After(look) })
		writing := slices.ContainsFunc(a.unansweredWrites(), (*Request).pending)
		quiet := look.Sub(a.active) > modalQuiet || look.Sub(a.began) > restless
		rested = quiet && !loading && !writing
	})
	return rested
}

// followPopup makes a tab that the action opened the current one.
func (a *action) followPopup() {
	for _, t := range a.tabs {
		if t.own && t.opened.After(a.began) {
			a.current = t
		}
	}
}

// busyUntil is when the loading that the action started stops being waited for, unless it ends sooner.
func (a *action) busyUntil(sent time.Time) (until time.Time) {
	extend := func(t time.Time) {
		if t.After(until) {
			until = t
		}
	}
	a.followPopup()
	t := a.current
	if t == nil {
		return until
	}
	if t.loading.After(a.began) {
		extend(t.loading.Add(slowest))
	}
	if t.opened.After(a.began) && t.moves == 0 {
		extend(t.opened.Add(restless)) // a new tab is blank for a moment before it starts to load
	}
	// A request that comes long after the last one that counted is the page's own, such as a poll.
	horizon := sent.Add(restless)
	for _, r := range a.traffic.since(a.began) {
		if r.tab != t || r.started.After(horizon) {
			continue
		}
		if r.Type == "document" && r.answered.Add(restless).After(horizon) {
			horizon = r.answered.Add(restless)
		}
		extend(r.awaitedUntil())
	}
	if limit := sent.Add(slowest); until.After(limit) {
		return limit
	}
	return until
}

// awaitQuiet returns once nothing that the action started is loading, and nothing has changed for the
// settle time, counted from since at the earliest.
func (a *action) awaitQuiet(sent, since time.Time) error {
	quiet, calmFrom := time.Duration(a.settling.Settle), sent
	for {
		var wake chan struct{}
		var busy, active time.Time
		var watched bool
		a.locked(func() {
			wake, busy, active = a.wake, a.busyUntil(sent), a.active
			watched = a.current == nil || a.current.documents[a.current.mainFrame()] != nil
			watched = watched || (a.current.loading.After(a.began) && busy.After(time.Now()))
		})
		if !watched {
			// A new document says nothing of its changes until the script is in it.
			if err := a.inMain(a.ctx, func(*document) error { return nil }); err != nil {
				return err
			}
			continue
		}
		left, loading := time.Until(busy), true
		if left <= 0 {
			left = min(max(time.Until(active.Add(quiet)), time.Until(since.Add(quiet))), time.Until(calmFrom.Add(max(restless, 4*quiet))))
			if loading = false; left <= 0 {
				return nil
			}
		}
		if _, err := a.await(a.ctx, left, func() bool { return a.wake != wake }); err != nil {
			return err
		}
		if loading {
			calmFrom = time.Now()
		}
	}
}
