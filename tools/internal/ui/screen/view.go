package screen

import (
	"image"

	"github.com/syl-tools/syl/lib/frame"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

// View is the part of a screen's pixels that a caller is shown, perhaps shrunk.
type View struct {
	Area  image.Rectangle
	Scale float64
}

// ViewOf returns the view of an area, with fit as small as models need it.
func ViewOf(area image.Rectangle, fit bool) View {
	if fit {
		return View{area, frame.Fit(area.Size())}
	}
	return View{area, 1}
}

// ViewFor returns what a shot asks to see. Its region is in pixels of the whole picture as this caller would get it.
func ViewFor(c *tool.Call, r ShotRequest, screen image.Rectangle) (View, error) {
	fit := r.Fit || c.FromModel()
	whole := ViewOf(screen, fit)
	if r.Region == nil {
		return whole, nil
	}
	region, err := r.Region.Within(whole.bounds())
	return ViewOf(unscaled.Map(region, whole.transform()).Intersect(screen), fit), err
}

// After returns the view that an action answers with: the whole screen, at the scale at which v had it.
func (v View) After(c *tool.Call, screen image.Rectangle) View {
	if v.Area == screen {
		return v
	}
	return ViewOf(screen, c.FromModel())
}

var unscaled = frame.Transform{Scale: 1}

func (v View) transform() frame.Transform {
	return frame.Transform{X: float64(v.Area.Min.X), Y: float64(v.Area.Min.Y), Scale: v.Scale}
}

func (v View) bounds() image.Rectangle {
	return image.Rect(0, 0, max(1, int(float64(v.Area.Dx())*v.Scale)), max(1, int(float64(v.Area.Dy())*v.Scale)))
}

// Place returns where on the screen a pixel of the view is.
func (v View) Place(pixel image.Point) (x, y float64, err error) {
	if !pixel.In(v.bounds()) {
		return 0, 0, wire.Errorf(wire.CodeInvalid, "%d,%d is outside the picture, which is %s", pixel.X, pixel.Y, BoxOf(v.bounds()))
	}
	x, y = v.transform().ToScreen(pixel)
	return x, y, nil
}

// Box returns a part of the screen in pixels of the view, or nil if it is empty.
func (v View) Box(part image.Rectangle) Box {
	if part.Empty() {
		return nil
	}
	return BoxOf(v.transform().Map(part, unscaled))
}

// Encode returns the view of a screen as a PNG.
func (v View) Encode(screen *image.RGBA) []byte {
	if v == ViewOf(screen.Rect, false) {
		return frame.PNG(screen)
	}
	part := image.NewRGBA(v.bounds())
	frame.Draw(part, part.Rect, screen, v.Area)
	return frame.PNG(part)
}

// Save makes a result's frame of the view's PNG.
func (v View) Save(c *tool.Call, png []byte) (frame.Frame, error) {
	path, err := c.SaveFrame(png, ".png")
	return frame.Frame{Image: path, Width: v.bounds().Dx(), Height: v.bounds().Dy(), Transform: v.transform()}, err
}

// NoPicture is the error for x and y without the obs of a picture. Its hint names the two programs.
func NoPicture(shooter, clicker string) error {
	return wire.Errorf(wire.CodeInvalid, "x and y are pixels of a picture, so they need its obs").
		WithHint("take a shot and pass its obs, as in: %s shot | %s click --x 10 --y 20 -", shooter, clicker)
}
