package session

import (
	"cmp"
	"context"
	"image"
	"slices"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desk"
	"github.com/syl-tools/syl/tools/internal/ui/keys"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

const (
	// Within gestureTime an app takes a click near the last for a double click, and GTK 3 takes one in a
	// menu for the end of the press that opened it.
	gestureTime       = 510 * time.Millisecond
	doubleClickRadius = 8
)

// trace is what an action leaves for the next click to keep clear of.
type trace struct {
	sent    time.Time
	clicked bool
	at      point
	// opened is what it changed that is large enough to be a menu.
	opened []image.Rectangle
}

// buttons is the evdev codes.
var buttons = map[string]int{"left": 0x110, "right": 0x111, "middle": 0x112, "back": 0x113, "forward": 0x114}

func (d *Desktop) moveTo(ctx context.Context, l *look, p point) error {
	d.mu.Lock()
	d.pointer, d.pointed = p, time.Now()
	d.mu.Unlock()
	return d.seat.Pointer.Move(ctx, p.x, p.y, l.layout())
}

// holding runs during with keys down. They are released whatever happens.
func (a *action) holding(chord keys.Chord, during func() error) (err error) {
	if len(chord) == 0 {
		return during()
	}
	if err := a.proceed(); err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, a.seat.Keyboard.Keys(a.c, chord, false)) }()
	if err := a.seat.Keyboard.Keys(a.c, chord, true); err != nil {
		return err
	}
	return during()
}

// pressing is holding for a button.
func (a *action) pressing(button string, during func() error) (err error) {
	if err := a.proceed(); err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, a.seat.Pointer.Button(a.c, buttons[button], false)) }()
	if err := a.seat.Pointer.Button(a.c, buttons[button], true); err != nil {
		return err
	}
	return during()
}

// grabbing is pressing on the target.
func (a *action) grabbing(button string, during func() error) error {
	if err := a.poise(); err != nil {
		return err
	}
	return a.pressing(button, during)
}

// click keeps clear of the action before it, since a program can be faster than apps expect of a hand.
func (a *action) click(button string, count int) error {
	last := a.previous
	again := last.clicked && a.at.unit().In(last.at.around(doubleClickRadius))
	inMenu := (a.target == nil || (a.target.popup && !a.target.GTK4)) && slices.ContainsFunc(last.opened, a.at.unit().In)
	if wait := time.Until(last.sent.Add(gestureTime)); (again || inMenu) && wait > 0 && !a.hurried() {
		if err := a.linger(wait); err != nil {
			return err
		}
	}
	if err := a.poise(); err != nil {
		return err
	}
	for range count {
		if err := a.pressing(button, func() error { return nil }); err != nil {
			return err
		}
	}
	a.clicked = true
	return nil
}

// gesture is what the pointer does at its target.
type gesture struct {
	hover     time.Duration
	modifiers []string
	// button goes down there a number of times, and comes up there or at release.
	button  string
	times   int
	release *point
}

// withPointer checks a target, brings the pointer there, and does something with modifiers held.
func (a *action) withPointer(t screen.Target, g gesture, do func() error) (*screen.Outcome, error) {
	chord, err := desk.Held(g.modifiers...)
	if err == nil && len(chord) > 0 {
		err = a.pressable(chord)
	}
	if err == nil && t.Given() {
		_, err = a.aim(t)
	}
	if err == nil && g.button == "left" {
		err = a.beforeClick(g.times, *cmp.Or(g.release, a.at))
	}
	if err == nil && len(chord) > 0 && chord[len(chord)-1].Mask == 0 {
		_, err = a.beforeKey(chord)
	}
	if err == nil {
		err = a.approach(g.hover)
	}
	if err == nil && len(chord) > 0 && chord[len(chord)-1].Mask == 0 { // that key was meant for the focus as it was
		err = a.onlyMoved(a.dispatch())
	}
	if err == nil {
		err = a.holding(chord, do)
	}
	if err != nil {
		return nil, err
	}
	return a.finish()
}

// Click clicks.
func (d *Desktop) Click(c *tool.Call, r *desk.ClickRequest) (*screen.Outcome, error) {
	a, err := d.begin(c, r.Guarded)
	if err != nil {
		return nil, err
	}
	clicks := gesture{hover: time.Duration(r.Hover), modifiers: r.Modifiers, button: r.Button, times: r.Count}
	return a.withPointer(r.Target, clicks, func() error { return a.click(r.Button, r.Count) })
}

// Drag moves with a button down, in steps, since toolkits begin a drag only after some motion.
func (d *Desktop) Drag(c *tool.Call, r *desk.DragRequest) (*screen.Outcome, error) {
	a, err := d.begin(c, r.Guarded)
	if err != nil {
		return nil, err
	}
	to, _, _, err := a.locate(r.To())
	if err != nil {
		return nil, err
	}
	steps := max(4, int(time.Duration(r.Duration)/frameTime))
	return a.withPointer(r.Target, gesture{modifiers: r.Modifiers, button: r.Button, times: 1, release: &to}, func() error {
		return a.grabbing(r.Button, func() error {
			for i, from := 1, *a.at; i <= steps; i++ {
				share := float64(i) / float64(steps)
				next := point{from.x + (to.x-from.x)*share, from.y + (to.y-from.y)*share}
				if err := a.pause(time.Duration(r.Duration) / time.Duration(steps)); err != nil {
					return err
				}
				if err := a.moveTo(c, a.start, next); err != nil {
					return err
				}
			}
			// The drop counts only once the app under it has accepted the drag.
			_, _, err := a.rest(0, 0)
			return err
		})
	})
}

// Scroll turns the wheel. Without a target it does so over the focused window.
func (d *Desktop) Scroll(c *tool.Call, r *desk.ScrollRequest) (*screen.Outcome, error) {
	a, err := d.begin(c, r.Guarded)
	if err != nil {
		return nil, err
	}
	if !r.Given() {
		if err := a.aimKeys(); err != nil {
			return nil, err
		}
		at := a.pointer
		if a.start.windows.at(at.unit()).ID != a.window.ID {
			at = middle(a.window.Area.Intersect(a.start.layout()))
		}
		a.at = &at
	}
	return a.withPointer(r.Target, gesture{modifiers: r.Modifiers}, func() error {
		if err := a.turn(image.Pt(0, r.DY)); err != nil {
			return err
		}
		return a.turn(image.Pt(r.DX, 0))
	})
}

// turn goes notch by notch on the real desktop, to give way to a person.
func (a *action) turn(notches image.Point) (err error) {
	step := notches
	if a.guest != nil {
		step = image.Pt(cmp.Compare(notches.X, 0), cmp.Compare(notches.Y, 0))
	}
	for ; notches != (image.Point{}) && err == nil; notches = notches.Sub(step) {
		if err = a.proceed(); err == nil {
			err = a.seat.Pointer.Scroll(a.c, step.X, step.Y)
		}
	}
	return err
}

// Move moves the pointer.
func (d *Desktop) Move(c *tool.Call, r *desk.MoveRequest) (*screen.Outcome, error) {
	a, err := d.begin(c, r.Guarded)
	if err == nil {
		_, err = a.aim(r.Target)
	}
	if err == nil {
		err = a.dispatch()
	}
	if err == nil {
		err = a.moveTo(c, a.start, *a.at)
	}
	if err != nil {
		return nil, err
	}
	return a.finishWithin(time.Duration(r.Settle))
}

// Hold keeps keys, a button or both down for a while.
func (d *Desktop) Hold(c *tool.Call, r *desk.HoldRequest) (*screen.Outcome, error) {
	a, err := d.begin(c, r.Guarded)
	if err != nil {
		return nil, err
	}
	wait := func() error { return a.pause(time.Duration(r.Duration)) }
	if r.Target().Given() {
		if r.Keys != "" { // they go by the focus, wherever the pointer is
			if err := a.aimKeys(); err != nil {
				return nil, err
			}
		}
		return a.withPointer(r.Target(), gesture{modifiers: []string{r.Keys}, button: r.Button, times: 1}, func() error { return a.grabbing(r.Button, wait) })
	}
	chord, err := desk.Held(r.Keys)
	if err == nil {
		err = a.pressable(chord)
	}
	if err == nil {
		err = a.aimKeys()
	}
	if err == nil && len(chord) > 0 {
		_, err = a.beforeKey(chord)
	}
	if err == nil {
		err = a.dispatch()
	}
	if err == nil {
		err = a.holding(chord, wait)
	}
	if err != nil {
		return nil, err
	}
	return a.finish()
}

// Position says where the pointer is. On a private desktop nothing else moves it.
func (d *Desktop) Position(c *tool.Call, _ *desk.OnDesktop) (*desk.Pointer, error) {
	g, err := d.ground(c, desk.Scope{})
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	at, since := d.pointer, d.pointed
	d.mu.Unlock()
	if d.guest != nil && d.seat.Locate != nil {
		p, err := d.seat.Locate(c)
		if err != nil {
			return nil, err
		}
		at.x, at.y = units.ToScreen(p)
	} else if d.guest != nil && !since.After(d.guest.monitor.Last()) {
		return nil, wire.Errorf(wire.CodeUnavailable, "this desktop does not tell where a person has left the pointer").WithHint("move it first")
	}
	pixel, pointer := g.view.ToPixel(at.x, at.y), new(desk.Pointer)
	if pointer.X, pointer.Y = pixel.X, pixel.Y; d.placed() == nil {
		pointer.Window = g.windows.at(at.unit()).ID
	}
	return pointer, nil
}
