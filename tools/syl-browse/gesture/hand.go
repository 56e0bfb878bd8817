package gesture

import (
	"context"
	"math"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/syl-tools/syl/tools/syl-browse/devtools"
	"github.com/syl-tools/syl/tools/syl-browse/page"
)

// Hand is the pointer with the left button down. It waits for each move, as the browser would merge them otherwise.
type Hand struct {
	Session devtools.Session
	At      page.Point
	// Carrying returns the data of the HTML drag that the page has begun, or nil. Such a drag takes events of its own.
	Carrying func() *input.DragData

	entered bool
}

// Glide moves to a point along a straight line, in steps.
func (h *Hand) Glide(ctx context.Context, to page.Point, steps int) error {
	from := h.At
	for step := 1; step <= steps; step++ {
		part := float64(step) / float64(steps)
		h.At = page.Point{X: from.X + (to.X-from.X)*part, Y: from.Y + (to.Y-from.Y)*part}
		if err := h.orDrag(LeftButton.Move(h.At), "dragOver").Do(ctx, h.Session); err != nil {
			return err
		}
	}
	return nil
}

// Steps is how many moves of about stride pixels lead to a point, within bounds.
func (h *Hand) Steps(to page.Point, stride float64, least, most int) int {
	return min(max(int(math.Hypot(to.X-h.At.X, to.Y-h.At.Y)/stride), least), most)
}

// Release lets go, and drops what is carried.
func (h *Hand) Release(ctx context.Context) error {
	for _, event := range []input.DispatchDragEventType{"dragOver", "drop"} {
		if err := h.orDrag(Join(), event).Do(ctx, h.Session); err != nil {
			return err
		}
	}
	return LeftButton.Up(h.At, 1).Do(ctx, h.Session)
}

// Abandon lets go at a point without a drop or a click, and waits for nothing.
func (h *Hand) Abandon(at page.Point) {
	Join(single(input.CancelDragging, cdp.Empty{}), LeftButton.Up(at, 0))(h.Session)
}

// orDrag returns a mouse gesture, or in an HTML drag the event that stands for it.
func (h *Hand) orDrag(mouse Gesture, kind input.DispatchDragEventType) Gesture {
	var data *input.DragData
	if h.Carrying != nil {
		data = h.Carrying()
	}
	if data == nil {
		return mouse
	}
	event := func(kind input.DispatchDragEventType) Gesture {
		return single(input.DispatchDragEvent, input.DispatchDragEventParams{Type: kind, X: h.At.X, Y: h.At.Y, Data: data})
	}
	if h.entered {
		return event(kind)
	}
	h.entered = true
	return Join(event("dragEnter"), event(kind))
}
