package session

import (
	"image"
	"slices"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

const (
	// reactionTime is how long an idle app gets to show anything before an action counts as a miss.
	reactionTime = 150 * time.Millisecond
	// frameTime is a little over the longest that an app sleeps between taking input and drawing.
	frameTime = 20 * time.Millisecond
	// An action waits no longer than restLimit for what it changed to come to rest, and no longer than
	// workLimit for a busy app to change anything.
	restLimit, workLimit = 1500 * time.Millisecond, 5 * time.Second
	// buttonDelay is a little over how long GTK shows a button down, before it acts on a press that was no click.
	buttonDelay = 300 * time.Millisecond
)

var defaultSettling = tool.Settling{Settle: wire.Duration(50 * time.Millisecond)}

// field is where the action's effect is looked for. What other windows do is their own affair.
func (a *action) field() image.Rectangle {
	if a.at != nil {
		return a.window.Frame.Union(a.at.around(targetRadius))
	}
	return a.window.Frame
}

// effect returns the bounds of what the action changed between two looks.
func (a *action) effect(before, now *look) image.Rectangle {
	changes := slices.DeleteFunc(now.changesSince(before, a.field()), func(c change) bool {
		if a.at != nil && c.area.Overlaps(a.at.around(targetRadius)) {
			return false
		}
		top := now.windows.at(screen.Middle(c.area))
		return (top.ID != a.window.ID && top.Frame.Intersect(c.area) == c.area) ||
			slices.ContainsFunc(a.restless, func(r image.Rectangle) bool { return c.area.In(r.Inset(-targetRadius)) })
	})
	// A caret that comes where the click went is no blink.
	if len(changes) == 1 && a.at != nil && changes[0].area.Overlaps(a.at.around(targetRadius/3)) {
		return changes[0].area
	}
	return bounds(changes)
}

// news tells what happened to the windows between two looks.
func (a *action) news(before, now *look) (lines []string) {
	for _, w := range before.windows {
		if now.windows.byID(w.ID).ID == 0 {
			lines = append(lines, "- "+title(w))
		}
	}
	for _, w := range now.windows {
		was := before.windows.byID(w.ID)
		switch {
		case was.ID == 0:
			lines = append(lines, "+ "+describe(w, a.view.Transform).String())
		case was.Area != w.Area || was.Visible != w.Visible || (w.Focused && !was.Focused) || (w.ID == a.window.ID && was.Title != w.Title):
			lines = append(lines, "~ "+describe(w, a.view.Transform).String())
		}
	}
	return lines
}

func (a *action) differs(before, now *look) bool {
	return len(a.news(before, now)) > 0 || !a.effect(before, now).Empty()
}

// rest waits until nothing has changed for quiet, or for patience if nothing has changed at all. An app
// that is still working extends the wait, so that a slow machine does not turn a hit into a miss; if it
// works on past the limit, rest reports that it gave up.
func (a *action) rest(quiet, patience time.Duration) (now *look, gaveUp bool, err error) {
	began, still := time.Now(), a.before
	due, limit := began.Add(patience), max(workLimit, patience)
	for now = still; ; {
		next, err := a.next(a.c, now, time.After(time.Until(due)-frameTime))
		idle := false
		if err == nil && (next == nil || time.Until(due) < frameTime) {
			next, idle, err = a.idle()
		}
		if err != nil {
			return nil, false, err
		}
		if now = next; a.differs(still, now) {
			still, due, limit, idle = now, time.Now().Add(quiet), max(restLimit, 2*quiet), false
		}
		if idle || time.Since(began) > limit {
			return now, !idle, nil
		}
	}
}

// idle watches the app for a frame, and returns a look from after that. One glance would not do: an app
// that has its input but waits for its turn to draw is asleep too.
func (a *action) idle() (now *look, idle bool, err error) {
	app := a.seat.Programs.Process(a.window.PID)
	sleeps, idle := app.Sleeps(), !app.Busy()
	if err := tool.Pause(a.c, frameTime); err != nil {
		return nil, false, err
	}
	if a.keyed {
		// GTK 3 sleeps on every key until the registry has been told of it. If it was in such a sleep, it
		// has woken by the time that the registry answers us.
		a.seat.Tree.Ping(a.c)
		idle = idle && !app.Reading() && app.Sleeps() == sleeps
	}
	idle = idle && !app.Busy()
	now, err = a.look(a.c)
	// The look's frame wakes an app that was waiting for a slow compositor.
	return now, idle && !app.Reading(), err
}

// finish waits for what the action caused, and reports it under a new obs.
func (a *action) finish() (*screen.Outcome, error) {
	return a.finishWithin(max(reactionTime, time.Duration(a.guards.Settle)))
}

// hurried reports whether the caller wants no wait for an effect, and so no verdict.
func (a *action) hurried() bool { return a.guards.Settle == 0 && a.guards.Until == "" }

func (a *action) finishWithin(patience time.Duration) (_ *screen.Outcome, err error) {
	a.c.Observe()
	a.previous = trace{sent: time.Now(), clicked: a.clicked, at: a.pointer}
	var now *look
	var gaveUp bool
	if a.hurried() {
		now, err = a.look(a.c)
	} else if a.guards.Until == "" {
		now, gaveUp, err = a.rest(time.Duration(a.guards.Settle), patience)
	} else if now, err = a.until(); err != nil {
		return a.missed(err)
	}
	if err != nil {
		return nil, err
	}
	return a.report(now, a.guards.Until != "", gaveUp), nil
}

// report says what differs in a look after the action, and ties that look to the new obs.
func (a *action) report(now *look, untilShowed, gaveUp bool) *screen.Outcome {
	a.remember(a.c, now, a.view)
	news, changed := a.news(a.before, now), a.effect(a.before, now)
	for _, c := range now.changesSince(a.before, now.layout()) {
		if min(c.area.Dx(), c.area.Dy()) > targetRadius && len(now.windows) == len(a.before.windows) {
			a.previous.opened = append(a.previous.opened, c.area)
		}
	}
	out := &screen.Outcome{Effect: wire.EffectNone, Text: strings.Join(news, "\n"), Changed: a.view.box(changed)}
	if a.hurried() {
		out.Effect, out.Changed = wire.EffectUnknown, nil
	} else if len(news) > 0 || !changed.Empty() || untilShowed {
		out.Effect = wire.EffectChanged
	} else if a.restless = nil; !a.effect(a.before, now).Empty() {
		out.Effect = tool.EffectAmbient
	} else if gaveUp {
		out.Effect = wire.EffectUnknown
	}
	if a.guest != nil && now.stirred.After(a.stirred) {
		out.Effect, out.Text = wire.EffectUnknown, strings.TrimSpace(out.Text+"\na person used the desktop after the input, so what changed may be their doing")
	}
	// The caller is told of a window that its action gave the focus, so keys may go there next.
	if focused := now.windows.focused(); focused.ID == a.window.ID || focused.ID != a.before.windows.focused().ID {
		a.claim(focused)
	}
	return out
}
