package scene

import (
	"image"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/syl-tools/syl/lib/frame"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// Point is a place on the screen.
type Point struct{ X, Y float64 }

// Unit is the screen unit that the point is in.
func (p Point) Unit() image.Point { return screen.Units.ToPixel(p.X, p.Y) }

// Around is a square with the point in its middle.
func (p Point) Around(radius int) image.Rectangle {
	return image.Rectangle{p.Unit(), p.Unit().Add(image.Pt(1, 1))}.Inset(-radius)
}

// PointAt is the middle of a screen unit.
func PointAt(unit image.Point) Point {
	x, y := screen.Units.ToScreen(unit)
	return Point{x, y}
}

// TransformOf allows for an output's size in units having been rounded down.
func TransformOf(o backend.Output) frame.Transform {
	pixels := float64(o.Pixels.Rect.Dx())
	scale := pixels / float64(o.Area.Dx())
	if round := math.Round(scale*20) / 20; int(pixels/round) == o.Area.Dx() {
		scale = round
	}
	return frame.Transform{X: float64(o.Area.Min.X), Y: float64(o.Area.Min.Y), Scale: scale}
}

// WholeOutput shows an output pixel for pixel.
func WholeOutput(o backend.Output) screen.View {
	return screen.View{Transform: TransformOf(o), Bounds: o.Pixels.Rect}
}

// ViewOf shows a rectangle of some picture in the pixels of the finest output that it touches.
func (l *Look) ViewOf(r image.Rectangle, of frame.Transform) screen.View {
	finest := screen.Units
	for _, o := range l.Outputs {
		if t := TransformOf(o); t.Map(r, of).Overlaps(o.Pixels.Rect) && t.Scale >= finest.Scale {
			finest = t
		}
	}
	r = finest.Map(r, of)
	corner := frame.Transform{X: finest.X + float64(r.Min.X)/finest.Scale, Y: finest.Y + float64(r.Min.Y)/finest.Scale, Scale: finest.Scale}
	return screen.View{Transform: corner, Bounds: image.Rect(0, 0, max(1, r.Dx()), max(1, r.Dy()))}
}

// Output shows the output with a name or a number, or "all" of them.
func (l *Look) Output(name string) (screen.View, error) {
	if strings.EqualFold(name, "all") {
		return l.ViewOf(l.Layout(), screen.Units), nil
	}
	var names []string
	for i, o := range l.Outputs {
		if strings.EqualFold(name, o.Name) || name == strconv.Itoa(i+1) {
			return WholeOutput(o), nil
		}
		names = append(names, o.Name)
	}
	return screen.View{}, wire.Errorf(wire.CodeNotFound, "there is no output %.40q", name).WithHint("there are: %s", strings.Join(names, ", "))
}

// Draw returns the pixels of a view, which must not be written to.
func (l *Look) Draw(v screen.View) *image.RGBA {
	if i := slices.IndexFunc(l.Outputs, func(o backend.Output) bool { return WholeOutput(o) == v }); i >= 0 {
		return l.Outputs[i].Pixels
	}
	picture := image.NewRGBA(v.Bounds)
	for _, o := range l.Outputs {
		t := TransformOf(o)
		if from := t.Map(v.Bounds, v.Transform).Intersect(o.Pixels.Rect); !from.Empty() {
			frame.Draw(picture, v.Map(from, t), o.Pixels, from)
		}
	}
	return picture
}

// Picture saves the pixels of a view as a frame of the session.
func (l *Look) Picture(c *tool.Call, v screen.View) (screen.Picture, error) {
	saved, err := v.Save(c, frame.PNG(l.Draw(v)))
	if err != nil {
		return screen.Picture{}, err
	}
	focused := l.Windows.Focused()
	return screen.Picture{Frame: saved, App: focused.App, Title: focused.Title}, nil
}

// Everywhere is larger than any screen.
var Everywhere = image.Rect(-1<<20, -1<<20, 1<<20, 1<<20)
