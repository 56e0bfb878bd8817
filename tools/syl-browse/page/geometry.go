package page

import (
	"context"
	"image"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
)

// Point is a place in the viewport, in CSS pixels.
type Point struct{ X, Y float64 }

// Rect is a box in CSS pixels.
type Rect struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// Contains reports whether all of another box is inside r.
func (r Rect) Contains(other Rect) bool {
	return other.X >= r.X && other.Y >= r.Y && other.X+other.Width <= r.X+r.Width && other.Y+other.Height <= r.Y+r.Height
}

// Locate waits for the reply of aim in aim.js, and carries its point out through the frames around e. If
// the element cannot take input, temporary says whether that is worth waiting out.
func (e Element) Locate(ctx context.Context, aim Reply) (at Point, temporary bool, err error) {
	var found struct {
		X       float64  `json:"x"`
		Y       float64  `json:"y"`
		Problem *Problem `json:"problem"`
	}
	d := e.Doc
	err = aim.Into(ctx, &found)
	for err == nil && found.Problem == nil && !d.IsMain() {
		err = d.frameElement().Call("aimThrough", found.X, found.Y).Into(ctx, &found)
		d = d.parent
	}
	if err != nil || found.Problem == nil {
		return Point{found.X, found.Y}, false, err
	}
	return at, found.Problem.Temporary, e.refusalIn(d, found.Problem)
}

// Boxes returns where nodes are, in their tab's viewport. One that is gone has an empty box.
func (r *Registry) Boxes(ctx context.Context, nodes []ui.Node) (map[ui.Node]Rect, error) {
	places := map[ui.Node]Rect{}
	err := r.byDocument(nodes, func(d *Document, ids []int) error {
		boxes, err := d.boxes(ctx, ids)
		for i, box := range boxes {
			places[ui.Node{Doc: d.ID, ID: ids[i]}] = box
		}
		return err
	})
	return places, err
}

func (d *Document) boxes(ctx context.Context, ids []int) (boxes []Rect, err error) {
	err = d.Call("boxesOfIds", ids).Into(ctx, &boxes)
	for ; err == nil && !d.IsMain(); d = d.parent {
		var frame struct {
			Left  float64 `json:"left"`
			Top   float64 `json:"top"`
			Scale float64 `json:"scale"`
		}
		err = d.frameElement().Call("framePlace").Into(ctx, &frame)
		for i, box := range boxes {
			boxes[i] = Rect{frame.Left + box.X*frame.Scale, frame.Top + box.Y*frame.Scale, box.Width * frame.Scale, box.Height * frame.Scale}
		}
	}
	return boxes, err
}

// Picture says where on a page the pixels of an observation are.
type Picture struct {
	doc      *Document
	viewport Rect
	// Area is the part of the document that the picture shows, and Scale its pixels to one of the page's.
	Area  Rect
	Scale float64
}

// Picture is that of an observation without an image, whose pixels are the viewport's.
func (v *View) Picture() Picture { return Picture{v.Doc, v.Viewport, v.Viewport, 1} }

// Pixels turns a box of the viewport into one of the picture.
func (p Picture) Pixels(box Rect) image.Rectangle {
	x := (box.X + p.viewport.X - p.Area.X) * p.Scale
	y := (box.Y + p.viewport.Y - p.Area.Y) * p.Scale
	return image.Rect(int(x), int(y), int(x+box.Width*p.Scale), int(y+box.Height*p.Scale))
}

// Point turns a pixel of the picture into a point of the viewport, unless the page has moved since.
func (p Picture) Point(x, y float64, now *View) (Point, error) {
	switch {
	case p.doc != now.Doc || p.viewport != now.Viewport:
		return Point{}, wire.Errorf(wire.CodeStale, "the page has moved since that observation").WithHint("take another screenshot")
	case x/p.Scale >= p.Area.Width || y/p.Scale >= p.Area.Height:
		return Point{}, wire.Errorf(wire.CodeInvalid, "%g,%g is outside the picture", x, y)
	}
	at := Point{p.Area.X + x/p.Scale - p.viewport.X, p.Area.Y + y/p.Scale - p.viewport.Y}
	if at.X < 0 || at.Y < 0 || at.X >= p.viewport.Width || at.Y >= p.viewport.Height {
		return at, wire.Errorf(wire.CodeInvalid, "%g,%g is outside the viewport", x, y).WithHint("scroll there, and take another screenshot")
	}
	return at, nil
}
