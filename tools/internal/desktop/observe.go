package desktop

import (
	"context"
	"image"
	"slices"
	"sync/atomic"
	"time"
	"weak"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/desktop/scene"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// maxObserved bounds the bytes of the pictures that are kept for unspent observations.
const maxObserved = 192 << 20

// TakeLook returns the pixels and the windows of a moment after the call. It mints no obs.
func (d *Session) TakeLook(ctx context.Context) (*scene.Look, error) {
	l := &scene.Look{Taken: time.Now()}
	if d.OnReal() {
		l.HumanInput = d.real.monitor.Last()
	}
	outputs, damaged, err := d.Backend.Screen.Grab(ctx)
	if err != nil {
		return nil, err
	}
	if len(outputs) == 0 {
		return nil, wire.Errorf(wire.CodeUnavailable, "the desktop has no output")
	}
	slices.SortFunc(outputs, func(a, b backend.Output) int { return a.Area.Min.X - b.Area.Min.X })
	l.Outputs, l.Damaged = outputs, damaged
	if unplaced, ok := d.Backend.Windows.(*treeWindows); ok {
		unplaced.cover(l.Layout())
	}
	l.Windows, err = d.Backend.Windows.List(ctx)
	return l, err
}

// NextLook returns a look after the screen was damaged. At the alarm it returns nil instead.
func (d *Session) NextLook(ctx context.Context, last *scene.Look, alarm <-chan time.Time) (*scene.Look, error) {
	select {
	case <-last.Damaged:
		return d.TakeLook(ctx)
	case <-alarm:
		return nil, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// Part is a part of a desktop's screen.
type Part struct {
	screen.Part
	OnDesktop
}

// Observe looks at a part of the screen, under a new obs that is still to be remembered.
func (d *Session) Observe(c *tool.Call, p Part, fit bool) (*scene.Look, screen.View, error) {
	c.Observe()
	now, err := d.TakeLook(c)
	if err != nil {
		return nil, screen.View{}, err
	}
	v, err := d.part(c, now, p)
	if fit && err == nil {
		v = v.Fitted()
	}
	if err == nil {
		NotePartial(now, c, v.Area())
	}
	return now, v, err
}

// part returns the view of a part of the screen, unscaled unless it is the obs's own.
func (d *Session) part(c *tool.Call, l *scene.Look, p Part) (screen.View, error) {
	before, given, err := Seen(c)
	switch {
	case err != nil:
		return screen.View{}, err
	case p.Region != nil:
		if before == nil {
			given = d.PlainView(c, l)
		}
		region, err := p.Region.Within(given.Bounds)
		return l.ViewOf(region, given.Transform), err
	case p.Window != "" && d.CheckPlaced() != nil:
		return screen.View{}, ErrUnplaced
	case p.Window != "":
		w, err := l.Windows.Named(p.Window)
		area := w.Area.Intersect(l.Layout())
		if err == nil && (!w.Visible || area.Empty()) {
			err = wire.Errorf(ui.CodeCovered, "%s is not on the screen", scene.Title(w)).WithHint("activate it first")
		}
		return l.ViewOf(area, screen.Units), err
	case p.Output != "":
		return l.Output(p.Output)
	case before != nil:
		given.X, given.Y = given.X+float64(given.Bounds.Min.X)/given.Scale, given.Y+float64(given.Bounds.Min.Y)/given.Scale
		return screen.View{Transform: given.Transform, Bounds: given.Bounds.Sub(given.Bounds.Min)}, nil
	}
	return scene.WholeOutput(l.OutputOf(l.Windows.Focused())), nil
}

// PlainView is the whole screen, for a result without a picture. A model sends no obs of its own choosing,
// so its places stay pixels of the last picture that it got, even beyond that picture's edges. Anyone else's
// are screen units.
func (d *Session) PlainView(c *tool.Call, l *scene.Look) screen.View {
	t := screen.Units
	if last := d.lastPicture.Load(); c.FromModel() && last != nil {
		t = *last
	} else if c.FromModel() {
		t = scene.WholeOutput(l.Outputs[0]).Fitted().Transform
	}
	return screen.View{Transform: t, Bounds: t.Map(l.Layout(), screen.Units)}
}

// NotePartial keeps a look from clearing a taint if its area leaves out some of the focused window. A window
// that spans outputs need only be shown on its main one.
func NotePartial(l *scene.Look, c *tool.Call, area image.Rectangle) {
	focused := l.Windows.Focused()
	needed := scene.WholeOutput(l.OutputOf(focused)).Area()
	if focused.ID != 0 {
		needed = needed.Intersect(focused.Area)
	}
	const rounding = 2
	if !needed.Inset(rounding).In(area) {
		c.Partial()
	}
}

// observation is what goes with an obs.
type observation struct {
	view screen.View
	look atomic.Pointer[scene.Look]
}

// Remember ties a look to the obs of the call's last Observe. Earlier ones lose their pixels once those pass maxObserved.
func (d *Session) Remember(c *tool.Call, l *scene.Look, v screen.View) {
	o := &observation{view: v}
	o.look.Store(l)
	c.Remember(o)
	d.mu.Lock()
	defer d.mu.Unlock()
	size, counted := 0, map[*image.RGBA]bool{}
	d.observed = slices.Insert(d.observed, 0, weak.Make(o))
	d.observed = slices.DeleteFunc(d.observed, func(p weak.Pointer[observation]) bool {
		kept := p.Value()
		if kept == nil { // its obs is spent
			return true
		}
		if size > maxObserved {
			kept.look.Store(nil)
			return true
		}
		for _, output := range kept.look.Load().Outputs {
			if !counted[output.Pixels] {
				counted[output.Pixels] = true
				size += len(output.Pixels.Pix)
			}
		}
		return false
	})
}

// RememberShown is Remember for a look whose view the caller now takes its bearings from.
func (d *Session) RememberShown(c *tool.Call, l *scene.Look, v screen.View) {
	d.Remember(c, l, v)
	if c.FromModel() {
		d.lastPicture.Store(&v.Transform)
	}
}

// Seen returns what the request's obs showed, or nil if it has no obs.
func Seen(c *tool.Call) (*scene.Look, screen.View, error) {
	data, given := c.Seen()
	if !given {
		return nil, screen.View{}, nil
	}
	if o, ok := data.(*observation); ok {
		if l := o.look.Load(); l != nil {
			return l, o.view, nil
		}
	}
	return nil, screen.View{}, ui.Stale("the obs is too old: many others came after it")
}
