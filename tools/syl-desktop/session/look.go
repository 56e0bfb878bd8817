package session

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/syl-tools/syl/lib/frame"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desk"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// maxObserved bounds the bytes of the pictures that are kept for unspent observations.
const maxObserved = 192 << 20

// units is the transform of the screen itself.
var units = frame.Transform{Scale: 1}

// point is a place on the screen.
type point struct{ x, y float64 }

func (p point) unit() image.Point { return units.ToPixel(p.x, p.y) }

func (p point) around(radius int) image.Rectangle {
	return image.Rectangle{p.unit(), p.unit().Add(image.Pt(1, 1))}.Inset(-radius)
}

func middle(r image.Rectangle) point {
	x, y := units.ToScreen(screen.Middle(r))
	return point{x, y}
}

// look is the desktop at one moment.
type look struct {
	outputs []backend.Output
	windows windows
	// damaged is closed once the pixels may be out of date.
	damaged <-chan struct{}
	// On the real desktop, stirred is when a person had last done anything as the look was taken.
	taken, stirred time.Time
}

func (d *Desktop) look(ctx context.Context) (*look, error) {
	l := &look{taken: time.Now()}
	if d.guest != nil {
		l.stirred = d.guest.monitor.Last()
	}
	outputs, damaged, err := d.seat.Screen.Grab(ctx)
	if err != nil {
		return nil, err
	}
	if len(outputs) == 0 {
		return nil, wire.Errorf(wire.CodeUnavailable, "the desktop has no output")
	}
	slices.SortFunc(outputs, func(a, b backend.Output) int { return a.Area.Min.X - b.Area.Min.X })
	l.outputs, l.damaged = outputs, damaged
	if unplaced, ok := d.seat.Windows.(*treeWindows); ok {
		unplaced.cover(l.layout())
	}
	l.windows, err = d.seat.Windows.List(ctx)
	return l, err
}

func (l *look) layout() (all image.Rectangle) {
	for _, o := range l.outputs {
		all = all.Union(o.Area)
	}
	return all
}

func (l *look) shows(p image.Point) bool {
	return slices.ContainsFunc(l.outputs, func(o backend.Output) bool { return p.In(o.Area) })
}

// outputOf returns the output that shows the middle of a window, or else the first.
func (l *look) outputOf(w backend.Window) backend.Output {
	return l.outputs[max(0, slices.IndexFunc(l.outputs, func(o backend.Output) bool { return w.ID != 0 && screen.Middle(w.Area).In(o.Area) }))]
}

// transformOf allows for an output's size in units having been rounded down.
func transformOf(o backend.Output) frame.Transform {
	pixels := float64(o.Pixels.Rect.Dx())
	scale := pixels / float64(o.Area.Dx())
	if round := math.Round(scale*20) / 20; int(pixels/round) == o.Area.Dx() {
		scale = round
	}
	return frame.Transform{X: float64(o.Area.Min.X), Y: float64(o.Area.Min.Y), Scale: scale}
}

// view is the geometry of a picture, whether or not it is drawn.
type view struct {
	frame.Transform
	bounds image.Rectangle
}

// area is the part of the screen that the view shows.
func (v view) area() image.Rectangle { return units.Map(v.bounds, v.Transform) }

func (v view) fitted() view {
	size := v.bounds.Size()
	factor := frame.Fit(size)
	v.Scale *= factor
	v.bounds = image.Rect(0, 0, max(1, int(float64(size.X)*factor+1e-6)), max(1, int(float64(size.Y)*factor+1e-6)))
	return v
}

// viewOf shows a rectangle of some picture in the pixels of the finest output that it touches.
func (l *look) viewOf(r image.Rectangle, of frame.Transform) view {
	finest := units
	for _, o := range l.outputs {
		if t := transformOf(o); t.Map(r, of).Overlaps(o.Pixels.Rect) && t.Scale >= finest.Scale {
			finest = t
		}
	}
	r = finest.Map(r, of)
	corner := frame.Transform{X: finest.X + float64(r.Min.X)/finest.Scale, Y: finest.Y + float64(r.Min.Y)/finest.Scale, Scale: finest.Scale}
	return view{corner, image.Rect(0, 0, max(1, r.Dx()), max(1, r.Dy()))}
}

func wholeOutput(o backend.Output) view { return view{transformOf(o), o.Pixels.Rect} }

// plainView is the whole screen, for a result without a picture. A model sends no obs of its own choosing,
// so its places stay pixels of the last picture that it got, even beyond that picture's edges. Anyone else's
// are screen units.
func (d *Desktop) plainView(c *tool.Call, l *look) view {
	t := units
	if last := d.pictured.Load(); c.FromModel() && last != nil {
		t = *last
	} else if c.FromModel() {
		t = wholeOutput(l.outputs[0]).fitted().Transform
	}
	return view{t, t.Map(l.layout(), units)}
}

func (l *look) draw(v view) *image.RGBA {
	if i := slices.IndexFunc(l.outputs, func(o backend.Output) bool { return wholeOutput(o) == v }); i >= 0 {
		return l.outputs[i].Pixels
	}
	picture := image.NewRGBA(v.bounds)
	for _, o := range l.outputs {
		t := transformOf(o)
		if from := t.Map(v.bounds, v.Transform).Intersect(o.Pixels.Rect); !from.Empty() {
			frame.Draw(picture, v.Map(from, t), o.Pixels, from)
		}
	}
	return picture
}

// change is a patch of the screen that differs.
type change struct {
	area  image.Rectangle
	caret bool
}

func (l *look) changesSince(before *look, within image.Rectangle) (changes []change) {
	if !slices.EqualFunc(l.outputs, before.outputs, func(a, b backend.Output) bool { return wholeOutput(a) == wholeOutput(b) }) {
		return []change{{area: within}}
	}
	for i, o := range l.outputs {
		t := transformOf(o)
		for _, patch := range frame.Diff(before.outputs[i].Pixels, o.Pixels, t.Map(within, units)) {
			area := units.Map(patch.Rectangle, t)
			area.Max = image.Pt(max(area.Max.X, area.Min.X+1), max(area.Max.Y, area.Min.Y+1))
			changes = append(changes, change{area, patch.Caret(t.Scale)})
		}
	}
	return changes
}

// bounds returns the extent of some changes, and nothing for one caret alone: that is a blink.
func bounds(changes []change) (all image.Rectangle) {
	if len(changes) == 1 && changes[0].caret {
		return all
	}
	for _, c := range changes {
		all = all.Union(c.area)
	}
	return all
}

// observation is what goes with an obs.
type observation struct {
	view view
	look atomic.Pointer[look]
}

// remember ties a look to the obs of the call's last Observe.
func (d *Desktop) remember(c *tool.Call, l *look, v view) {
	o := &observation{view: v}
	o.look.Store(l)
	c.Remember(o)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.observed = append(d.observed, o)
	size, counted := 0, map[*image.RGBA]bool{}
	for i, kept := range slices.Backward(d.observed) {
		if (size > maxObserved || len(d.observed)-i > 64) && kept != o {
			for _, old := range d.observed[:i+1] {
				old.look.Store(nil)
			}
			d.observed = slices.Delete(d.observed, 0, i+1)
			return
		}
		for _, output := range kept.look.Load().outputs {
			if !counted[output.Pixels] {
				counted[output.Pixels], size = true, size+len(output.Pixels.Pix)
			}
		}
	}
}

// show is remember for a look whose view the caller now takes its bearings from.
func (d *Desktop) show(c *tool.Call, l *look, v view) {
	if d.remember(c, l, v); c.FromModel() {
		d.pictured.Store(&v.Transform)
	}
}

func stale(format string, args ...any) error {
	return wire.Errorf(wire.CodeStale, format, args...).WithHint("look again, and decide from what is there now")
}

// seen returns what the request's obs showed, or nil if it has no obs.
func seen(c *tool.Call) (*look, view, error) {
	data, given := c.Seen()
	if !given {
		return nil, view{}, nil
	}
	if o, ok := data.(*observation); ok {
		if l := o.look.Load(); l != nil {
			return l, o.view, nil
		}
	}
	return nil, view{}, stale("the obs is too old: many others came after it")
}

// windows is a list of windows, the topmost first. Its searches return a zero Window for none.
type windows []backend.Window

func (all windows) first(match func(backend.Window) bool) backend.Window {
	if i := slices.IndexFunc(all, match); i >= 0 {
		return all[i]
	}
	return backend.Window{}
}

func (all windows) byID(id int) backend.Window {
	return all.first(func(w backend.Window) bool { return w.ID == id })
}

func (all windows) focused() backend.Window {
	return all.first(func(w backend.Window) bool { return w.Focused })
}

func (all windows) at(p image.Point) backend.Window {
	return all.first(func(w backend.Window) bool { return w.Visible && p.In(w.Frame) })
}

var unpunctuated = strings.NewReplacer(".", "", "-", "", "_", "")

// matching returns the windows that an id, a title or an app's name fits best.
func (all windows) matching(name string) windows {
	if id, err := strconv.Atoi(name); err == nil && all.byID(id).ID != 0 {
		return windows{all.byID(id)}
	}
	var best ui.Best[backend.Window]
	for _, w := range all {
		// An app's id is often its program's name with dots: org.gnome.TextEditor.
		byProgram := min(ui.FitOf(unpunctuated.Replace(w.App), unpunctuated.Replace(name)), ui.PartFit)
		best.Add(int(max(ui.FitOf(w.Title, name), ui.FitOf(w.App, name), byProgram)), w)
	}
	return best.Matches
}

// named returns the one window that a name means, or without a name the focused one.
func (all windows) named(name string) (backend.Window, error) {
	if name == "" {
		if w := all.focused(); w.ID != 0 {
			return w, nil
		}
		return backend.Window{}, wire.Errorf(wire.CodeNotFound, "no window has the focus").WithHint("name one; there are: %s", all)
	}
	switch found := all.matching(name); len(found) {
	case 0:
		return backend.Window{}, wire.Errorf(wire.CodeNotFound, "there is no window %.80q", name).WithHint("there are: %s", all)
	case 1:
		return found[0], nil
	default:
		return backend.Window{}, wire.Errorf(wire.CodeAmbiguous, "%.80q matches %s", name, found).WithHint("give the id")
	}
}

func (all windows) String() string {
	if len(all) == 0 {
		return "none"
	}
	names := make([]string, len(all))
	for i, w := range all {
		names[i] = title(w)
	}
	return strings.Join(names, ", ")
}

func title(w backend.Window) string {
	if w.ID == 0 {
		return "no window"
	}
	return fmt.Sprintf("window %d %.80q", w.ID, w.Title)
}

func describe(w backend.Window, in frame.Transform) desk.Window {
	described := desk.Window{ID: w.ID, App: w.App, Title: w.Title, PID: w.PID, Workspace: w.Workspace, Focused: w.Focused, Hidden: !w.Visible}
	if !w.Unplaced {
		described.Box = screen.BoxOf(in.Map(w.Area, units))
	}
	return described
}
