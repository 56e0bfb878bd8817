package session

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/ocr"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

const (
	// ocrDelay gives the text of until a chance to show in a widget, which is far cheaper to read.
	ocrDelay = 200 * time.Millisecond
	// modalDelay is how long a modal dialog must have been open before it is taken to want an answer. It
	// leaves time to read the dialog's pixels.
	modalDelay = ocrDelay + buttonDelay
	// lastLookWait bounds the look that a timed-out action still takes.
	lastLookWait = 2 * time.Second
)

// countSaid is how often the text of until is in titles and widgets.
func (a *action) countSaid() (int, *scene, error) {
	all, err := a.seat.Windows.List(a.c)
	if err != nil {
		return 0, nil, err
	}
	s, err := a.survey(a.c, all, windows(all).within(everywhere), false)
	n := 0
	for _, w := range all {
		n += ui.Element{Name: w.Title}.Count(a.guards.Until)
	}
	for _, w := range s.widgets {
		if w.parent != nil {
			n += w.count(a.guards.Until)
		}
	}
	return n, s, err
}

func (a *action) countDrawn(l *look) (int, error) {
	lines, _, err := a.read(a.c, ground{look: l, view: a.view, area: l.layout()}, "")
	return screen.Count(lines, a.guards.Until), err
}

// until returns once the text shows more often than it did, or with ui.ErrModal.
func (a *action) until() (*look, error) {
	began, read := time.Now(), a.start
	for unasked := began; ; {
		now, err := a.look(a.c)
		if err != nil {
			return nil, err
		}
		said, s, err := a.countSaid()
		if err != nil {
			return nil, err
		} else if said > a.said {
			return a.look(a.c)
		}
		if time.Since(began) > ocrDelay && ocr.Check() == nil && len(now.changesSince(read, now.layout())) > 0 {
			drawn, err := a.countDrawn(now)
			before := 0
			if err == nil && drawn > 0 {
				before, err = a.countDrawn(a.start)
			}
			if read = now; err != nil || drawn > before {
				return now, err
			}
		}
		if !a.newlyAsks(s) {
			unasked = time.Now()
		} else if time.Since(unasked) > modalDelay {
			return nil, ui.ErrModal
		}
		now.outdated(a.c)
	}
}

// newlyAsks reports whether the action has opened a modal dialog that has a button to press, and shows no progress.
func (a *action) newlyAsks(s *scene) bool {
	for _, top := range s.widgets {
		isNew := top.window.ID != a.window.ID && a.start.windows.byID(top.window.ID).ID == 0
		if top.parent != nil || !isNew || !top.States.Has(backend.Modal) {
			continue
		}
		has := func(role string) bool {
			return slices.ContainsFunc(s.widgets, func(w *widget) bool { return w.Role == role && w.inside(top) && !w.area.Empty() })
		}
		if has("button") && !has("progress bar") {
			return true
		}
	}
	return false
}

// missed reports an action whose until text did not show, with the widgets of the focused window.
func (a *action) missed(reason error) (*screen.Outcome, error) {
	reason = cmp.Or(context.Cause(a.c), reason)
	if !wire.HasCode(reason, wire.CodeTimeout) && !wire.HasCode(reason, ui.CodeDialog) {
		return nil, reason
	}
	late, cancel := context.WithTimeout(context.WithoutCancel(a.c), lastLookWait)
	defer cancel()
	now, err := a.look(late)
	if err != nil {
		return nil, tool.UntilMissed(reason)
	}
	out, focused := a.report(now, false, false), windows{now.windows.focused()}
	if s, err := a.survey(late, now.windows, focused, false); err == nil && focused[0].ID != 0 {
		out.Text = strings.TrimSpace(out.Text + "\n" + a.listInSight(s, focused, a.view).Text)
	}
	return out, tool.UntilMissed(reason)
}
