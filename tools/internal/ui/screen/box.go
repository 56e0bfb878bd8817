// Package screen is what the surfaces that are known by their pixels share: the desktop, virtual machines and
// Android. It has their requests and results, finds text in pixels, checks that a picture is still fresh, and waits
// for a screen to change. A surface supplies only its pixels and its input.
package screen

import (
	"errors"
	"fmt"
	"image"

	"github.com/syl-tools/syl/lib/wire"
)

// Box is a rectangle as x, y, width and height.
type Box []int

// BoxOf returns a rectangle as a Box.
func BoxOf(r image.Rectangle) Box { return Box{r.Min.X, r.Min.Y, r.Dx(), r.Dy()} }

// Rect is the rectangle of a Box that has passed Check, or an empty one if there is no Box.
func (b Box) Rect() image.Rectangle {
	if len(b) != 4 {
		return image.Rectangle{}
	}
	return image.Rect(b[0], b[1], b[0]+b[2], b[1]+b[3])
}

// Check refuses a region that is given, and is no rectangle.
func (b Box) Check() error {
	const limit = 1 << 20
	if b != nil && (len(b) != 4 || min(b[2], b[3]) < 1 || max(b[0], b[1], b[2], b[3]) > limit || min(b[0], b[1]) < -limit) {
		return errors.New("region must be x,y,width,height, with a width and a height of at least 1")
	}
	return nil
}

// Within returns the region, or all of bounds if there is none. It refuses one that reaches outside.
func (b Box) Within(bounds image.Rectangle) (image.Rectangle, error) {
	if b == nil {
		return bounds, nil
	}
	if !b.Rect().In(bounds) {
		return image.Rectangle{}, wire.Errorf(wire.CodeInvalid, "the region %s reaches outside %s", b, BoxOf(bounds))
	}
	return b.Rect(), nil
}

func (b Box) String() string {
	r := b.Rect()
	return fmt.Sprintf("%d,%d %dx%d", r.Min.X, r.Min.Y, r.Dx(), r.Dy())
}

// Middle is the pixel in the middle of a rectangle.
func Middle(r image.Rectangle) image.Point { return r.Min.Add(r.Size().Div(2)) }
