package browser

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"slices"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"github.com/syl-tools/syl/tools/internal/ui"
)

var labelColour = image.NewUniform(color.RGBA{0xd0, 0x00, 0x60, 0xff})

// label draws the refs of the controls in a picture, and lists them. It draws on the image: an overlay
// in the page would be a change that the page could see.
func (b *Browser) label(ctx context.Context, v *view, p picture, data []byte, budget int) ([]byte, string, error) {
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, "", err
	}
	canvas := image.NewRGBA(decoded.Bounds())
	draw.Draw(canvas, canvas.Bounds(), decoded, image.Point{}, draw.Src)
	controls, ids := ui.Controls(v.lines), map[int][]int{}
	for _, l := range controls {
		ids[l.Node.Doc] = append(ids[l.Node.Doc], l.Node.ID)
	}
	places := map[ui.Node]image.Rectangle{}
	for doc, some := range ids {
		var d *document
		if b.locked(func() { d = b.documents[doc] }); d == nil {
			return nil, "", errGone
		}
		boxes, err := b.boxes(ctx, d, some)
		if err != nil {
			return nil, "", err
		}
		for i, box := range boxes {
			x, y := (box.X+v.viewport.X-p.area.X)*p.scale, (box.Y+v.viewport.Y-p.area.Y)*p.scale
			places[ui.Node{Doc: doc, ID: some[i]}] = image.Rect(int(x), int(y), int(x+box.Width*p.scale), int(y+box.Height*p.scale))
		}
	}
	controls = slices.DeleteFunc(controls, func(l ui.Element) bool { return !places[l.Node].Overlaps(canvas.Bounds()) })
	for _, l := range controls {
		drawLabel(canvas, places[l.Node], b.ref(l.Node))
	}
	var encoded bytes.Buffer
	err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, canvas)
	text, _ := b.printer(budget).Page(controls, 1)
	return encoded.Bytes(), text, err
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
