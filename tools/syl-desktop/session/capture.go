package session

import (
	"context"
	"image"
	"strconv"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/frame"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desk"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// part returns the view of a part of the screen, unscaled unless it is the obs's own.
func (d *Desktop) part(c *tool.Call, l *look, p desk.Part) (view, error) {
	before, given, err := seen(c)
	switch {
	case err != nil:
		return view{}, err
	case p.Region != nil:
		if before == nil {
			given = d.plainView(c, l)
		}
		region, err := p.Region.Within(given.bounds)
		return l.viewOf(region, given.Transform), err
	case p.Window != "" && d.placed() != nil:
		return view{}, errUnplaced
	case p.Window != "":
		w, err := l.windows.named(p.Window)
		area := w.Area.Intersect(l.layout())
		if err == nil && (!w.Visible || area.Empty()) {
			err = wire.Errorf(ui.CodeCovered, "%s is not on the screen", title(w)).WithHint("activate it first")
		}
		return l.viewOf(area, units), err
	case p.Output != "":
		return l.output(p.Output)
	case before != nil:
		given.X, given.Y = given.X+float64(given.bounds.Min.X)/given.Scale, given.Y+float64(given.bounds.Min.Y)/given.Scale
		return view{given.Transform, given.bounds.Sub(given.bounds.Min)}, nil
	}
	return wholeOutput(l.outputOf(l.windows.focused())), nil
}

func (l *look) output(name string) (view, error) {
	if strings.EqualFold(name, "all") {
		return l.viewOf(l.layout(), units), nil
	}
	var names []string
	for i, o := range l.outputs {
		if strings.EqualFold(name, o.Name) || name == strconv.Itoa(i+1) {
			return wholeOutput(o), nil
		}
		names = append(names, o.Name)
	}
	return view{}, wire.Errorf(wire.CodeNotFound, "there is no output %.40q", name).WithHint("there are: %s", strings.Join(names, ", "))
}

// observe looks at a part of the screen, under a new obs that is still to be remembered.
func (d *Desktop) observe(c *tool.Call, p desk.Part, fit bool) (*look, view, error) {
	c.Observe()
	now, err := d.look(c)
	if err != nil {
		return nil, view{}, err
	}
	v, err := d.part(c, now, p)
	if fit && err == nil {
		v = v.fitted()
	}
	if err == nil {
		now.notePartial(c, v.area())
	}
	return now, v, err
}

// notePartial keeps a look from clearing a taint if its area leaves out some of the focused window. A window
// that spans outputs need only be shown on its main one.
func (l *look) notePartial(c *tool.Call, area image.Rectangle) {
	focused := l.windows.focused()
	needed := wholeOutput(l.outputOf(focused)).area()
	if focused.ID != 0 {
		needed = needed.Intersect(focused.Area)
	}
	const rounding = 2
	if !needed.Inset(rounding).In(area) {
		c.Partial()
	}
}

func (l *look) picture(c *tool.Call, v view) (screen.Picture, error) {
	path, err := c.SaveFrame(frame.PNG(l.draw(v)), ".png")
	if err != nil {
		return screen.Picture{}, err
	}
	focused := l.windows.focused()
	return screen.Picture{Frame: frame.Frame{Image: path, Width: v.bounds.Dx(), Height: v.bounds.Dy(), Transform: v.Transform}, App: focused.App, Title: focused.Title}, nil
}

func (d *Desktop) shoot(c *tool.Call, p desk.Part, fit bool) (*screen.Picture, error) {
	now, v, err := d.observe(c, p, fit)
	if err != nil {
		return nil, err
	}
	// A provider would shrink it, and the model's clicks would drift.
	if c.FromModel() && frame.Fit(v.bounds.Size()) < 1 {
		return nil, wire.Errorf(wire.CodeTooLarge, "the region has %dx%d pixels, more than a model sees unscaled", v.bounds.Dx(), v.bounds.Dy()).
			WithHint("zoom into a smaller one")
	}
	d.show(c, now, v)
	picture, err := now.picture(c, v)
	return &picture, err
}

// Shot takes a picture.
func (d *Desktop) Shot(c *tool.Call, r *desk.ShotRequest) (*screen.Picture, error) {
	return d.shoot(c, desk.Part{Part: r.Part}, r.Fit || c.FromModel())
}

// Zoom takes a picture that is never scaled.
func (d *Desktop) Zoom(c *tool.Call, r *desk.ZoomRequest) (*screen.Picture, error) {
	return d.shoot(c, desk.Part{Part: screen.Part{Region: r.Region}}, false)
}

// next returns a look after the screen was damaged. At the alarm it returns nil instead.
func (d *Desktop) next(ctx context.Context, last *look, alarm <-chan time.Time) (*look, error) {
	select {
	case <-last.damaged:
		return d.look(ctx)
	case <-alarm:
		return nil, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// WaitChange waits for a part of the screen to differ from the obs, or from how it is now.
func (d *Desktop) WaitChange(c *tool.Call, r *desk.Part) (*desk.Waited, error) {
	now, v, err := d.observe(c, *r, c.FromModel())
	if err != nil {
		return nil, err
	}
	before, _, _ := seen(c)
	if before == nil {
		before = now
	}
	for ; err == nil; now, err = d.next(c, now, nil) {
		if changed := bounds(now.changesSince(before, v.area())); !changed.Empty() {
			return d.waited(c, v, changed)
		}
	}
	return nil, err
}

// WaitSettle waits for a part of the screen to stay as it is.
func (d *Desktop) WaitSettle(c *tool.Call, r *desk.SettleRequest) (*desk.Waited, error) {
	still, v, err := d.observe(c, r.Part, c.FromModel())
	if err != nil {
		return nil, err
	}
	var changed image.Rectangle
	alarm := time.NewTimer(time.Duration(r.Settle))
	defer alarm.Stop()
	for now := still; ; {
		if now, err = d.next(c, now, alarm.C); err != nil {
			return nil, err
		} else if now == nil {
			return d.waited(c, v, changed)
		}
		// Against the last change, not the last frame, so that a slow fade adds up.
		if more := bounds(now.changesSince(still, v.area())); !more.Empty() {
			still, changed = now, changed.Union(more)
			alarm.Reset(time.Duration(r.Settle))
		}
	}
}

// waited looks once more, since actions that ran during the wait have spent the obs that it began with.
func (d *Desktop) waited(c *tool.Call, v view, changed image.Rectangle) (*desk.Waited, error) {
	c.Observe()
	now, err := d.look(c)
	if err != nil {
		return nil, err
	}
	now.notePartial(c, v.area())
	d.show(c, now, v)
	picture, err := now.picture(c, v)
	return &desk.Waited{Picture: picture, Changed: v.box(changed)}, err
}

// box returns the pixels that show an area, or nil if none do.
func (v view) box(area image.Rectangle) screen.Box {
	if r := v.Map(area, units).Intersect(v.bounds); !r.Empty() {
		return screen.BoxOf(r)
	}
	return nil
}
