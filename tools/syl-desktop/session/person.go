package session

import (
	"cmp"
	"context"
	"time"

	"github.com/syl-tools/syl/lib/control"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desk"
)

// heed is how often a long action checks for a person.
const heed = 10 * time.Millisecond

// watchful refuses to act while a person's input might go unseen, unless the caller may.
func (g *guest) watchful(terms desk.Terms) error {
	if terms.Unmonitored {
		return nil
	}
	return g.monitor.Health()
}

// awaitPause waits until a person has done nothing for the idle time, but only a little longer than that takes:
// they may just have pressed Enter on this very command. It returns when they last did anything.
func (g *guest) awaitPause(ctx context.Context, idle time.Duration) time.Time {
	for limit := time.Now().Add(idle + time.Second); ; {
		last := g.monitor.Last()
		if due := last.Add(idle); time.Now().After(due) || due.After(limit) || tool.Pause(ctx, time.Until(due)) != nil {
			return last
		}
	}
}

func personCame() error { return stale("a person has used the keyboard or the pointer since the look") }

// untouched checks that a person was idle at a look, and unless they were asked since, that they still are.
func (g *guest) untouched(seen *look, terms desk.Terms, asked bool) error {
	if seen.taken.Sub(seen.stirred) < terms.Idle() {
		return stale("a person was using the keyboard or the pointer at the time of the look")
	}
	if !asked && g.monitor.Last().After(seen.stirred) {
		return personCame()
	}
	return nil
}

// giveWay is the first check of an action on the real desktop.
func (a *action) giveWay() error {
	g := a.guest
	if err := g.watchful(g.terms); err != nil {
		return err
	}
	if a.seen != nil {
		if err := g.untouched(a.seen, g.terms, a.c.Approved()); err != nil {
			return err
		}
	}
	if a.seen != nil && !a.c.Approved() {
		a.stirred = a.seen.stirred
		return nil
	}
	if a.stirred = g.awaitPause(a.c, g.terms.Idle()); time.Since(a.stirred) < g.terms.Idle() {
		return cmp.Or(context.Cause(a.c), error(wire.Errorf(wire.CodeBusy, "a person is using the desktop").WithHint("try again when they have paused")))
	}
	if a.seen != nil {
		return a.refocus()
	}
	return nil
}

// refocus takes the focus back from the window in which a person gave their approval.
func (a *action) refocus() error {
	was := a.seen.windows.focused()
	all, err := a.seat.Windows.List(a.c)
	if err != nil || was.Unplaced || windows(all).byID(was.ID).ID == 0 || windows(all).focused().ID == was.ID {
		return err
	}
	if err = a.personAway(); err == nil {
		err = a.seat.Windows.Activate(a.c, was.ID)
	}
	for began := time.Now(); err == nil && windows(all).focused().ID != was.ID && time.Since(began) < restLimit; {
		time.Sleep(frameTime)
		all, err = a.seat.Windows.List(a.c)
	}
	return cmp.Or(err, tool.Pause(a.c, buttonDelay)) // for the window to be drawn with the focus again
}

func (a *action) personAway() error {
	g := a.guest
	// The monitor goes first: reading the halt key is what halts.
	last := g.monitor.Last()
	if err := cmp.Or(control.Halted(), g.watchful(g.terms)); err != nil {
		return err
	}
	if last.After(a.stirred) {
		return personCame()
	}
	return nil
}

// proceed is Call.Dispatch, before an action's first input and before each further part of it. On the real
// desktop it gives way to a person.
func (a *action) proceed() error {
	if a.guest == nil {
		return a.c.Dispatch()
	}
	err := a.personAway()
	switch {
	case err == nil:
		a.guest.sending.Store(true)
		return a.c.Dispatch()
	case !a.c.Dispatched():
		return err
	case wire.HasCode(err, wire.CodeStale):
		err = wire.Errorf(desk.CodeInterrupted, "a person used the keyboard or the pointer, and the rest was not sent").WithHint("look at what has arrived before you go on")
	}
	return tool.Proven(err)
}

// pause is a part of an action in which it sends nothing, though it may hold something down.
func (a *action) pause(length time.Duration) error {
	if a.guest == nil {
		return tool.Pause(a.c, length)
	}
	for end := time.Now().Add(length); ; {
		if err := cmp.Or(tool.Pause(a.c, min(heed, time.Until(end))), a.proceed()); err != nil || time.Now().After(end) {
			return err
		}
	}
}
