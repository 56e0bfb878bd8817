package interact

import (
	"math"
	"slices"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/action"
	"github.com/syl-tools/syl/tools/syl-browse/gesture"
	"github.com/syl-tools/syl/tools/syl-browse/page"
)

// slide is the result of nextSlide in sliders.js: a drag, a key to press some times, or neither at the end.
type slide struct {
	Drag  *thumbDrag `json:"drag"`
	Key   string     `json:"key"`
	Times int        `json:"times"`
}

// thumbDrag has offsets from where the slider is aimed at.
type thumbDrag struct {
	From offset `json:"from"`
	To   offset `json:"to"`
	// Rest is where the pointer goes after the release.
	Rest offset `json:"rest"`
}

type offset struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

func (o offset) from(p page.Point) page.Point { return page.Point{X: p.X + o.X, Y: p.Y + o.Y} }

// planSlide is for a slider that the page draws itself. It is moved until it shows the value, or gets no closer.
func (f *field) planSlide(value string) (step, error) {
	if f.ReadOnly {
		return nil, wire.Errorf("read_only", "%s is read-only", f.Ref)
	}
	begin := func() error { return f.Check(f.action.Ctx, "beginSlide", value) }
	return func() error {
		// An earlier field of the form may have changed the numbers around it.
		err := begin()
		for moving := true; moving && err == nil; {
			moving, err = f.slideOnce()
		}
		if err != nil {
			return err
		}
		return f.readBack("hasSlid")
	}, begin()
}

func (f *field) slideOnce() (moved bool, err error) {
	a := f.action
	// A thumb may be named after its value.
	thumb, err := f.askElement("freshField")
	if err != nil {
		return false, err
	}
	at, err := a.Aim(thumb, f.patience, action.Enabled)
	var next slide
	if err == nil {
		err = f.Call("nextSlide").Into(a.Ctx, &next)
	}
	switch {
	case err != nil:
		return false, sentNothing(err)
	case next.Drag != nil:
		err = a.SendTo(thumb, action.PointerDown, next.Drag.gesture(at))
	case next.Key != "":
		key, _ := gesture.ParseChord(next.Key) // the script names an arrow
		if err = a.Focus(thumb, f.patience, ""); err == nil {
			err = a.SendTo(thumb, action.KeyDown, gesture.Join(slices.Repeat([]gesture.Gesture{key.Press}, next.Times)...))
		}
	default:
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, sentNothing(f.Doc.AwaitPaint(a.Ctx))
}

// dragSlop is further than a page waits for before it takes a move for a drag.
const dragSlop = 8

func (d *thumbDrag) gesture(at page.Point) gesture.Gesture {
	from, to := d.From.from(at), d.To.from(at)
	first := page.Point{X: (from.X + to.X) / 2, Y: (from.Y + to.Y) / 2}
	if distance := math.Hypot(to.X-from.X, to.Y-from.Y); distance > 0 && distance < 2*dragSlop {
		first = page.Point{X: from.X + (to.X-from.X)/distance*dragSlop, Y: from.Y + (to.Y-from.Y)/distance*dragSlop}
	}
	left := gesture.LeftButton
	return gesture.Join(gesture.Hover(from), left.Down(from, 1), left.Move(first), left.Move(to), left.Up(to, 1), gesture.Hover(d.Rest.from(at)))
}
