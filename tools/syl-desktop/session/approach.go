package session

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
)

// approach dispatches, and brings the pointer to the target. The effect is measured from after that, or
// every highlight under the pointer would pass for a hit.
func (a *action) approach(hover time.Duration) error {
	if err := a.dispatch(); err != nil {
		return err
	}
	from := a.pointer
	if err := a.moveTo(a.c, a.start, *a.at); err != nil {
		return err
	}
	if (from != *a.at && !a.hurried()) || hover > 0 {
		if err := a.linger(hover); err != nil {
			return err
		}
	}
	// Only small things: a page that was still being drawn is no clock.
	for _, c := range a.before.changesSince(cmp.Or(a.seen, a.start), a.field()) {
		if !c.caret && c.area.Dy() <= 2*targetRadius && !c.area.Overlaps(from.around(targetRadius)) {
			a.restless = append(a.restless, c.area)
		}
	}
	return nil
}

// linger rests on the target, and then checks the windows once more.
func (a *action) linger(length time.Duration) error {
	if err := a.pause(length); err != nil {
		return err
	}
	// What any motion brings out, such as a scroll bar, must not pass for the effect of the press.
	if err := a.nudge(); err != nil {
		return err
	}
	now, _, err := a.rest(0, 0)
	if err != nil {
		return err
	}
	// On many desktops the focus follows the pointer.
	if err = a.undisturbed(now); a.window.ID != 0 && now.windows.focused().ID == a.window.ID {
		err = sameWindows(a.start, now, a.window)
	}
	a.before, a.lingered = now, true
	return a.onlyMoved(err)
}

// poise is the last step before a button goes down. An app's timers run on while the pointer rests, so the
// checks that the action began with are old by now.
func (a *action) poise() error {
	if !a.lingered && !a.hurried() {
		if err := a.linger(0); err != nil {
			return err
		}
	}
	if a.target != nil {
		if err := a.recheck(); err != nil {
			return a.onlyMoved(err)
		}
	}
	return a.nudge()
}

// nudge moves the pointer off the target by one unit, and back. GTK 4 gives a press to the widget that it found
// at the last motion, and forgets one that has been disabled since, however briefly. A move to the same place
// would not do: compositors drop it.
func (a *action) nudge() error {
	aside := point{a.at.x + 1, a.at.y}
	if !a.start.shows(aside.unit()) || a.start.windows.at(aside.unit()).ID != a.start.windows.at(a.at.unit()).ID {
		aside.x -= 2
	}
	if err := a.proceed(); err != nil {
		return err
	}
	if err := a.moveTo(a.c, a.start, aside); err != nil {
		return err
	}
	return a.moveTo(a.c, a.start, *a.at)
}

// recheck proves that the widget is still under the pointer, and takes a press. It walks the tree again only if
// the pixels or the app say that more than a highlight has changed.
func (a *action) recheck() error {
	if !a.redrawn() && a.seat.Tree.Unchanged(a.c, a.target.lineage()) {
		return nil
	}
	s, w, err := a.widget(a.ref)
	if err != nil {
		return err
	}
	if !a.at.unit().In(w.area) {
		return stale("%s (%s) has just moved", a.ref, w)
	}
	if obstacle := s.obstacle(w, a.at.unit()); obstacle != "" {
		return stale("%s (%s) now %s", a.ref, w, obstacle)
	}
	all, err := a.seat.Windows.List(a.c)
	if err != nil {
		return err
	}
	if err := sameWindows(a.start, &look{windows: all}, a.window); err != nil {
		return err
	}
	// The walk has taken a while too.
	if w.States, err = a.seat.Tree.States(a.c, w.ID); err != nil {
		return err
	}
	return w.usable(a.ref)
}

// redrawn reports whether something may have come over the target, or a popup been drawn after it was placed.
func (a *action) redrawn() bool {
	own := a.target.area.Inset(-targetRadius)
	return slices.ContainsFunc(a.before.changesSince(a.start, a.field()), func(c change) bool {
		return !c.area.In(own) && (a.at.unit().In(c.area) || min(c.area.Dx(), c.area.Dy()) > 2*targetRadius)
	})
}

// lineage is the widget's ancestors from the top, and then itself.
func (w *widget) lineage() []*backend.Node {
	if w == nil {
		return nil
	}
	return append(w.parent.lineage(), w.Node)
}

func (a *action) onlyMoved(err error) error {
	if err == nil {
		return nil
	}
	a.c.NotDone()
	return tool.Proven(fmt.Errorf("only the pointer was moved: %w", err))
}
