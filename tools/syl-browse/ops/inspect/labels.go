package inspect

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/draw"
	"image/png"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/syl-browse/page"
)

var labelColour = image.NewUniform(color.RGBA{0xd0, 0x00, 0x60, 0xff})

// label draws the refs of an outline's controls into a PNG, and returns those that it shows. It draws on the
// image: an overlay in the page would be a change that the page could see.
func label(ctx context.Context, pages *page.Registry, outline []ui.Element, p page.Picture, data []byte) (_ []byte, labelled []ui.Element, err error) {
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, nil, err
	}
	canvas := image.NewRGBA(decoded.Bounds())
	draw.Draw(canvas, canvas.Bounds(), decoded, image.Point{}, draw.Src)
	controls := ui.Controls(outline)
	nodes := make([]ui.Node, len(controls))
	for i, control := range controls {
		nodes[i] = control.Node
	}
	boxes, err := pages.Boxes(ctx, nodes)
	if err != nil {
		return nil, nil, err
	}
	for _, control := range controls {
		if box := p.Pixels(boxes[control.Node]); box.Overlaps(canvas.Bounds()) {
			drawLabel(canvas, box, pages.Ref(control.Node))
			labelled = append(labelled, control)
		}
	}
	var encoded bytes.Buffer
	err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, canvas)
	return encoded.Bytes(), labelled, err
}

func drawLabel(canvas *image.RGBA, box image.Rectangle, ref string) {
	fill := func(x0, y0, x1, y1 int) {
		draw.Draw(canvas, image.Rect(x0, y0, x1, y1), labelColour, image.Point{}, draw.Src)
	}
	fill(box.Min.X, box.Min.Y, box.Max.X, box.Min.Y+1)
	fill(box.Min.X, box.Max.Y-1, box.Max.X, box.Max.Y)
	fill(box.Min.X, box.Min.Y, box.Min.X+1, box.Max.Y)
	fill(box.Max.X-1, box.Min.Y, box.Max.X, box.Max.Y)
	face := basicfont.Face7x13
	x, y := max(0, box.Min.X), max(0, box.Min.Y-face.Height+2)
	fill(x, y, x+face.Advance*len(ref)+2, y+face.Height-1)
	(&font.Drawer{Dst: canvas, Src: image.White, Face: face, Dot: fixed.P(x+1, y+face.Ascent)}).DrawString(ref)
}
