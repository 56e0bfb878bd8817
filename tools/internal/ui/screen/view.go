package screen

import (
	"image"

	"github.com/syl-tools/syl/lib/frame"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

// Units is the transform of the screen itself.
var Units = frame.Transform{Scale: 1}

// View is the geometry of a picture, whether or not it is drawn.
type View struct {
	frame.Transform
	Bounds image.Rectangle
}

// Area is the part of the screen that the view shows.
func (v View) Area() image.Rectangle { return Units.Map(v.Bounds, v.Transform) }

// Fitted shrinks the view to what a model sees unscaled.
func (v View) Fitted() View {
	size := v.Bounds.Size()
	factor := frame.Fit(size)
	v.Scale *= factor
	v.Bounds = image.Rect(0, 0, max(1, int(float64(size.X)*factor+1e-6)), max(1, int(float64(size.Y)*factor+1e-6)))
	return v
}

// Box returns the pixels that show an area, or nil if none do.
func (v View) Box(area image.Rectangle) Box {
	if r := v.Map(area, Units).Intersect(v.Bounds); !r.Empty() {
		return BoxOf(r)
	}
	return nil
}

// ViewOf returns the view of an area of a screen that has one pixel to a unit, with fit as small as models need it.
func ViewOf(area image.Rectangle, fit bool) View {
	v := View{frame.Transform{X: float64(area.Min.X), Y: float64(area.Min.Y), Scale: 1}, image.Rectangle{Max: area.Size()}}
	if fit {
		return v.Fitted()
	}
	return v
}

// ViewFor returns what a shot asks to see. Its region is in pixels of the whole picture as this caller would get it.
func ViewFor(c *tool.Call, r ShotRequest, screen image.Rectangle) (View, error) {
	fit := r.Fit || c.FromModel()
	whole := ViewOf(screen, fit)
	if r.Region == nil {
		return whole, nil
	}
	region, err := r.Region.Within(whole.Bounds)
	return ViewOf(Units.Map(region, whole.Transform).Intersect(screen), fit), err
}

// After returns the view that an action answers with: the whole screen, at the scale at which v had it.
func (v View) After(c *tool.Call, screen image.Rectangle) View {
	if v == ViewOf(screen, false) || v == ViewOf(screen, true) {
		return v
	}
	return ViewOf(screen, c.FromModel())
}

// Place returns where on the screen a pixel of the view is.
func (v View) Place(pixel image.Point) (x, y float64, err error) {
	if !pixel.In(v.Bounds) {
		return 0, 0, wire.Errorf(wire.CodeInvalid, "%d,%d is outside the picture, which is %dx%d", pixel.X, pixel.Y, v.Bounds.Dx(), v.Bounds.Dy())
	}
	x, y = v.ToScreen(pixel)
	return x, y, nil
}

// Encode returns the view of a screen as a PNG.
func (v View) Encode(screen *image.RGBA) []byte {
	if v == ViewOf(screen.Rect, false) {
		return frame.PNG(screen)
	}
	part := image.NewRGBA(v.Bounds)
	frame.Draw(part, part.Rect, screen, v.Area().Intersect(screen.Rect))
	return frame.PNG(part)
}

// Save makes a result's frame of the view's PNG.
func (v View) Save(c *tool.Call, png []byte) (frame.Frame, error) {
	path, err := c.SaveFrame(png, ".png")
	return frame.Frame{Image: path, Width: v.Bounds.Dx(), Height: v.Bounds.Dy(), Transform: v.Transform}, err
}

// NoPicture is the error for x and y without the obs of a picture. Its hint names the two programs.
func NoPicture(shooter, clicker string) error {
	return wire.Errorf(wire.CodeInvalid, "x and y are pixels of a picture, so they need its obs").
		WithHint("take a shot and pass its obs, as in: %s shot | %s click --x 10 --y 20 -", shooter, clicker)
}
