package browser

import (
	"bytes"
	"context"
	"errors"
	"image/png"
	"math"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

// maxSide is the most that Chromium draws in one piece.
const maxSide = 16384

// picture is kept with an obs: where on the page its pixels are.
type picture struct {
	doc      *document
	viewport rect
	// area is the part of the document that the picture shows, and scale its pixels to one of the page's.
	area  rect
	scale float64
}

// picture is that of an observation without an image, whose pixels are the viewport's.
func (v *view) picture() picture { return picture{v.doc, v.viewport, v.viewport, 1} }

// fromPicture turns a pixel of the request's observation into a point of the viewport.
func (a *action) fromPicture(x, y float64) (point, error) {
	seen, given := a.call.Seen()
	p, kept := seen.(picture)
	now := a.before.viewport
	switch {
	case !given:
		return point{}, wire.Errorf(wire.CodeInvalid, "coordinates need the obs of the screenshot that they are from")
	case !kept || p.doc != a.before.doc || p.viewport != now:
		return point{}, wire.Errorf(wire.CodeStale, "the page has moved since that observation").WithHint("take another screenshot")
	case x/p.scale >= p.area.Width || y/p.scale >= p.area.Height:
		return point{}, wire.Errorf(wire.CodeInvalid, "%g,%g is outside the picture", x, y)
	}
	at := point{p.area.X + x/p.scale - now.X, p.area.Y + y/p.scale - now.Y}
	if at.X < 0 || at.Y < 0 || at.X >= now.Width || at.Y >= now.Height {
		return at, wire.Errorf(wire.CodeInvalid, "%g,%g is outside the viewport", x, y).WithHint("scroll there, and take another screenshot")
	}
	return at, nil
}

// glance takes a picture that is only ever compared.
func (a *action) glance() ([]byte, error) {
	shot, err := devtools.Call(a.ctx, a.tab.session, page.CaptureScreenshot, page.CaptureScreenshotParams{OptimizeForSpeed: new(true)})
	return shot.Data, err
}

func (a *action) pixelsChanged() bool {
	if a.pixels == nil {
		return false
	}
	now, err := a.glance()
	if err == nil && !bytes.Equal(now, a.pixels) {
		a.certain = wire.EffectChanged
	}
	return a.certain == wire.EffectChanged
}

// ScreenshotRequest asks for a picture.
type ScreenshotRequest struct {
	Ref    string `json:"ref" syl:"arg,log"`
	Full   bool   `json:"full"`
	Labels bool   `json:"labels" help:"Draw the refs of controls"`
}

// Validate refuses two subjects.
func (r *ScreenshotRequest) Validate() error {
	if r.Full && r.Ref != "" {
		return errors.New("give ref or full, not both")
	}
	return nil
}

// Assess gives the origin of the element's own frame.
func (r *ScreenshotRequest) Assess(c *tool.Call) (tool.Risk, error) { return assess(c, r.Ref) }

// Picture is a PNG file, with one pixel to each CSS pixel.
type Picture struct {
	// Text lists the labelled controls.
	Text   string `json:"text,omitempty"`
	Image  string `json:"image"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
	// Truncated says that the page goes on beyond the picture.
	Truncated bool `json:"truncated,omitempty"`
}

// Screenshot takes a picture of the viewport, an element or the whole page.
func (b *Browser) Screenshot(c *tool.Call, r *ScreenshotRequest) (*Picture, error) {
	ctx, stop := b.unblocked(c)
	defer stop()
	v, err := b.observe(ctx, c)
	if err == nil {
		err = v.checkPicture(c)
	}
	if err != nil {
		return nil, err
	}
	area, err := b.subject(ctx, v, r)
	if err != nil {
		return nil, err
	}
	p, result := picture{doc: v.doc, viewport: v.viewport, area: area}, &Picture{}
	result.Truncated = p.area.Width > maxSide || p.area.Height > maxSide
	p.area.Width, p.area.Height = min(p.area.Width, maxSide), min(p.area.Height, maxSide)
	params := page.CaptureScreenshotParams{OptimizeForSpeed: new(true), CaptureBeyondViewport: new(!v.viewport.contains(p.area))}
	if p.area != v.viewport || v.pixelRatio != 1 {
		params.Clip = &page.Viewport{X: p.area.X, Y: p.area.Y, Width: p.area.Width, Height: p.area.Height, Scale: 1 / v.pixelRatio}
	}
	shot, err := devtools.Call(ctx, v.doc.session, page.CaptureScreenshot, params)
	if err != nil {
		return nil, err
	}
	size, err := png.DecodeConfig(bytes.NewReader(shot.Data))
	if err != nil {
		return nil, err
	}
	result.Width, result.Height, p.scale = size.Width, size.Height, float64(size.Width)/p.area.Width
	if r.Labels {
		if shot.Data, result.Text, err = b.label(ctx, v, p, shot.Data, c.MaxText()); err != nil {
			return nil, err
		}
	}
	if r.Ref != "" || len(b.openWrites(v)) > 0 {
		c.Partial()
	}
	c.Observe()
	c.Remember(p)
	result.Image, err = c.SaveFrame(shot.Data, ".png")
	return result, err
}

func (r rect) contains(other rect) bool {
	return other.X >= r.X && other.Y >= r.Y && other.X+other.Width <= r.X+r.Width && other.Y+other.Height <= r.Y+r.Height
}

// subject returns the part of the document to draw.
func (b *Browser) subject(ctx context.Context, v *view, r *ScreenshotRequest) (rect, error) {
	if r.Full {
		metrics, err := devtools.Call(ctx, v.doc.session, page.GetLayoutMetrics, cdp.Empty{})
		if err != nil {
			return rect{}, err
		}
		return rect{Width: math.Ceil(metrics.CSSContentSize.Width), Height: math.Ceil(metrics.CSSContentSize.Height)}, nil
	}
	if r.Ref == "" {
		return v.viewport, nil
	}
	e, err := b.fresh(ctx, r.Ref)
	if err != nil {
		return rect{}, err
	}
	// An element inside a scrolled box is drawn only where that box shows it.
	var moved bool
	if err := e.doc.send("reveal", e.id, false).into(ctx, &moved); err != nil {
		return rect{}, err
	}
	if moved {
		now, err := b.look(ctx)
		if err != nil {
			return rect{}, err
		}
		*v = *now
	}
	boxes, err := b.boxes(ctx, e.doc, []int{e.id})
	if err != nil {
		return rect{}, err
	}
	if box := boxes[0]; box.Width >= 1 && box.Height >= 1 {
		return rect{math.Floor(box.X + v.viewport.X), math.Floor(box.Y + v.viewport.Y), math.Ceil(box.Width), math.Ceil(box.Height)}, nil
	}
	return rect{}, wire.Errorf("not_visible", "%s is not visible", e.ref)
}

// boxes returns where elements of a document are, in the tab's viewport.
func (b *Browser) boxes(ctx context.Context, d *document, ids []int) (boxes []rect, err error) {
	err = d.send("boxes", ids).into(ctx, &boxes)
	for ; err == nil && d.parent != nil; d = d.parent {
		var owner int
		b.locked(func() { owner = d.owner })
		var frame struct {
			Left  float64 `json:"left"`
			Top   float64 `json:"top"`
			Scale float64 `json:"scale"`
		}
		err = d.parent.send("place", owner).into(ctx, &frame)
		for i, box := range boxes {
			boxes[i] = rect{frame.Left + box.X*frame.Scale, frame.Top + box.Y*frame.Scale, box.Width * frame.Scale, box.Height * frame.Scale}
		}
	}
	return boxes, err
}
