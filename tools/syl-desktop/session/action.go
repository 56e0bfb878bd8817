package session

import (
	"bytes"
	"cmp"
	"image"
	"slices"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/deed"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/internal/ui/keys"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// targetRadius is how far around a clicked pixel the screen must be as the caller saw it.
const targetRadius = 24

// action is one action, from its checks to its outcome.
type action struct {
	*Desktop
	c      *tool.Call
	guards screen.Guarded
	// seen is what the request's obs showed, if it has one, and view is what its pixels mean.
	seen *look
	view view
	// start is the desktop at the checks, and before is what the effect is measured against.
	start, before *look
	// window gets the input, at a place if it is the pointer's.
	window backend.Window
	at     *point
	// target is the widget there, if a ref named it.
	target *widget
	ref    string
	// scene is the widgets among which the target or the focus was last found.
	scene *scene
	// focus is what is known of where keys go.
	focus deed.Focus
	// lingered says that the pointer has rested there, and before is from after that.
	lingered bool
	clicked  bool
	// restless is what changed while nothing was being done, as a clock does. A change there proves nothing.
	restless []image.Rectangle
	// said is how often titles and widgets had the text of until.
	said int
	// keyed says that keys were sent.
	keyed bool
	// multiline says that Enter only begins a new line.
	multiline bool
	// lull is how long a key that may open or close a window gets to do so.
	lull time.Duration
	// layout is the desktop's keyboard layout, if keys must go by that.
	layout *keys.Layout
	// stirred is when a person had last done anything, as the action began.
	stirred time.Time
	// unlocked is when the screen was last seen not to be locked.
	unlocked time.Time
}

func (d *Desktop) begin(c *tool.Call, guards screen.Guarded) (*action, error) {
	a := &action{Desktop: d, c: c, guards: guards, unlocked: time.Now()}
	var err error
	if a.seen, a.view, err = seen(c); err != nil {
		return nil, err
	}
	if guards.Strict && a.seen == nil {
		return nil, wire.Errorf(wire.CodeInvalid, "strict needs the obs of a picture to compare with")
	}
	if d.guest != nil {
		if err := a.giveWay(); err != nil {
			return nil, err
		}
	}
	if d.seat.Wake != nil {
		if err := d.seat.Wake(c); err != nil {
			return nil, err
		}
	}
	if guards.Until != "" {
		if a.said, _, err = a.countSaid(); err != nil {
			return nil, err
		}
	}
	if a.start, err = d.look(c); err != nil {
		return nil, err
	}
	if a.before = a.start; a.seen == nil {
		a.view = d.plainView(c, a.start)
	}
	return a, nil
}

// fresh checks what all input needs: that no window has appeared since the obs, nor its own moved.
func (a *action) fresh() error {
	if name := a.guards.ExpectWindow; name != "" && a.start.windows.matching(name).byID(a.window.ID).ID == 0 {
		if len(a.start.windows.matching(name)) == 0 {
			return wire.Errorf(wire.CodeNotFound, "there is no window %.80q, and this would go to %s", name, title(a.window))
		}
		if a.at == nil {
			return wire.Errorf(ui.CodeUnfocused, "this would go to %s, not to %.80q", title(a.window), name).WithHint("activate that window first")
		}
		return wire.Errorf(ui.CodeCovered, "this would land on %s, not on %.80q", title(a.window), name).WithHint("activate that window, or move the other")
	}
	if a.seen == nil {
		return nil
	}
	if err := sameWindows(a.seen, a.start, a.window); err != nil {
		return err
	}
	if a.guards.Strict && !bytes.Equal(a.seen.draw(a.view).Pix, a.start.draw(a.view).Pix) {
		return stale("the picture is no longer exactly as it was")
	}
	return nil
}

func sameWindows(then, now *look, target backend.Window) error {
	for _, w := range now.windows {
		switch was := then.windows.byID(w.ID); {
		case w.Visible && !was.Visible:
			return stale("%s has appeared", title(w))
		case w.ID == target.ID && was.Area != w.Area:
			return stale("%s has moved or changed its size", title(w))
		}
	}
	if target.ID != 0 && now.windows.byID(target.ID).ID == 0 {
		return stale("%s has closed", title(target))
	}
	return nil
}

// widget returns what a ref names, if it still is what the caller was shown.
func (a *action) widget(ref string) (*scene, *widget, error) {
	s, w, was, err := a.resolve(a.c, a.start.windows, ref)
	switch {
	case err != nil:
		return nil, nil, err
	case w.Role != was.role || w.label != was.label:
		return nil, nil, stale("%s was %s %.80q, and is now %s", ref, was.role, was.label, w)
	}
	a.scene = s
	return s, w, w.usable(ref)
}

func (w *widget) usable(ref string) error {
	if w.actionable() && !w.enabled() {
		return wire.Errorf(ui.CodeDisabled, "%s (%s) is disabled", ref, w)
	}
	return nil
}

// locate returns the place of a target and the window there, and the widget if the target is a ref.
func (a *action) locate(t screen.Target) (point, backend.Window, *widget, error) {
	if t.Ref == "" {
		p, err := a.pixel(image.Pt(*t.X, *t.Y))
		return p, a.start.windows.at(p.unit()), nil, err
	}
	s, w, err := a.widget(t.Ref)
	if err != nil {
		return point{}, backend.Window{}, nil, err
	}
	p, obstacle := s.spot(w, a.start.layout())
	if obstacle != "" {
		err = wire.Errorf(ui.CodeCovered, "%s (%s) %s", t.Ref, w, obstacle).WithHint("bring it into sight, or use press")
		// If the obstacle is news to the caller, that is the better answer.
		if a.seen != nil {
			err = cmp.Or(sameWindows(a.seen, a.start, w.window), err)
		}
	}
	return p, w.window, w, err
}

func (a *action) pixel(pixel image.Point) (p point, err error) {
	if a.seen == nil {
		return p, wire.Errorf(wire.CodeInvalid, "x and y are pixels of a picture, so they need its obs").
			WithHint("take a shot and pass its obs, as in: syl-capture shot | syl-input click --x 10 --y 20 -")
	}
	if p.x, p.y = a.view.ToScreen(pixel); !pixel.In(a.view.bounds) {
		return p, wire.Errorf(wire.CodeInvalid, "%d,%d is outside the picture, which is %dx%d", pixel.X, pixel.Y, a.view.bounds.Dx(), a.view.bounds.Dy())
	}
	if !a.start.shows(p.unit()) {
		return p, wire.Errorf(wire.CodeInvalid, "%d,%d is on no output", pixel.X, pixel.Y)
	}
	was, is := a.seen.windows.at(p.unit()), a.start.windows.at(p.unit())
	if err := sameWindows(a.seen, a.start, was); err != nil {
		return p, err
	}
	if was.ID != is.ID {
		return p, stale("%s was at %d,%d, and now %s is", title(was), pixel.X, pixel.Y, title(is))
	}
	// The wider area keeps a caret whole, so that it is known by its shape.
	for _, c := range a.start.changesSince(a.seen, p.around(3*targetRadius)) {
		if !c.caret && c.area.Overlaps(p.around(targetRadius)) {
			return p, stale("what is at %d,%d has changed", pixel.X, pixel.Y)
		}
	}
	return p, nil
}

// aim checks a target of the pointer.
func (a *action) aim(t screen.Target) (w *widget, err error) {
	var p point
	if p, a.window, w, err = a.locate(t); err != nil {
		return nil, err
	}
	if a.at, a.target, a.ref = &p, w, t.Ref; a.guest != nil && a.guest.hides(p.unit()) {
		return nil, wire.Errorf(ui.CodeCovered, "that place is under syl's own notice, which is for a person").WithHint("move the window, or use press")
	}
	if a.guards.ExpectWindow != "" && a.window.Unplaced {
		return nil, errUnplaced
	}
	return w, a.fresh()
}

// aimKeys proves that the focus is where the caller means it to be.
func (a *action) aimKeys() error {
	if a.window = a.start.windows.focused(); a.window.ID == 0 {
		return wire.Errorf(ui.CodeUnfocused, "no window has the focus").WithHint("launch or activate one")
	}
	if err := a.fresh(); err != nil {
		return err
	}
	switch {
	case a.seen != nil:
		if was := a.seen.windows.focused(); was.ID != a.window.ID {
			return stale("the focus has gone from %s to %s", title(was), title(a.window))
		}
	case a.guards.ExpectWindow == "":
		a.claimed = slices.DeleteFunc(a.claimed, func(id int) bool { return a.start.windows.byID(id).ID == 0 })
		if n := len(a.claimed); n == 0 || a.claimed[n-1] != a.window.ID {
			return wire.Errorf(ui.CodeUnfocused, "%s has the focus, and is not the window last launched, activated or clicked", title(a.window)).
				WithHint("activate the window that you mean, or name this one with expect_window")
		}
	}
	return nil
}

// dispatch looks at the windows one last time, since checking a widget takes a while.
func (a *action) dispatch() error {
	all, err := a.seat.Windows.List(a.c)
	if err != nil {
		return err
	}
	if err := a.undisturbed(&look{windows: all}); err != nil {
		return err
	}
	return a.proceed()
}

func (a *action) undisturbed(now *look) error {
	if was, is := a.start.windows.focused(), now.windows.focused(); was.ID != is.ID {
		return stale("the focus has just gone to %s", title(is))
	}
	return sameWindows(a.start, now, a.window)
}

func (d *Desktop) claim(w backend.Window) {
	if w.ID != 0 {
		d.claimed = append(slices.DeleteFunc(d.claimed, func(id int) bool { return id == w.ID }), w.ID)
	}
}
