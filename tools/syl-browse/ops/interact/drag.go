package interact

import (
	"errors"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/action"
	"github.com/syl-tools/syl/tools/syl-browse/browser"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
	"github.com/syl-tools/syl/tools/syl-browse/gesture"
	"github.com/syl-tools/syl/tools/syl-browse/locate"
	"github.com/syl-tools/syl/tools/syl-browse/page"
)

// Drag first waits for both of its ends, as click does for one. It presses on one and lets go on the other, by
// mouse events or HTML drag and drop as the page chooses, and waits for the page to settle.
var Drag = browser.Op(tool.Spec{
	Name: "drag", Kind: wire.Action, Input: []wire.Input{wire.InputDrag},
	Summary: "Drag and drop.", Example: "syl-browse drag e4 e9",
}, drag)

type dragRequest struct {
	action.Spot
	ToRef string   `json:"to_ref" syl:"arg,log" help:"Drop here"`
	ToX   *float64 `json:"to_x" syl:"rare" min:"0" help:"Instead of to_ref: a pixel of the last screenshot"`
	ToY   *float64 `json:"to_y" syl:"rare" min:"0" help:"With to_x"`
	action.Waiting
}

func (r *dragRequest) end() action.Spot {
	return action.Spot{Target: locate.Target{Ref: r.ToRef}, X: r.ToX, Y: r.ToY}
}

// Validate asks for both ends.
func (r *dragRequest) Validate() error {
	if end := r.end(); end.Validate() != nil {
		return errors.New("give to_ref, or both to_x and to_y")
	}
	return r.Spot.Validate()
}

// dragSteps is how many moves a drag has. Libraries ignore a jump.
const dragSteps = 6

func drag(b *browser.Browser, c *tool.Call, r *dragRequest) (*browser.Shown, error) {
	return action.Run(b, c, r.Settling, func(a *action.Action) error {
		to, goal, err := a.Place(r.end(), r.Patience, action.AnyState)
		if err != nil {
			return err
		}
		viewport := a.Before.Viewport
		from, e, err := a.Place(r.Spot, r.Patience, action.Enabled)
		if err != nil {
			return err
		}
		if goal.Doc == nil && viewport != a.Before.Viewport {
			return wire.Errorf(wire.CodeStale, "%s was out of view, so the page has scrolled since the screenshot", e.Ref)
		}
		if err := a.ClaimDrag(e, from, goal, to); err != nil {
			return err
		}
		stop := a.Tab.InterceptDrags()
		defer stop()
		err = a.SendTo(e, action.PointerDown, gesture.Join(gesture.Hover(from), gesture.LeftButton.Down(from, 1)))
		if err == nil {
			to, err = carry(a, from, to, goal)
		}
		if err == nil {
			return drop(a, to)
		}
		if a.Inputs() > 0 { // whatever went wrong, the button must not stay down
			devtools.Send(a.Tab.Session, input.CancelDragging, cdp.Empty{})
			gesture.LeftButton.Up(from, 0)(a.Tab.Session)
		}
		return err
	})
}

// carry moves to the goal with the button down, and returns where that is now.
func carry(a *action.Action, from, to page.Point, goal page.Element) (page.Point, error) {
	moveTo := func(x, y float64) error {
		return gesture.LeftButton.Move(page.Point{X: x, Y: y}).Do(a.Ctx, a.Tab.Session)
	}
	if goal.Doc != nil {
		// The drag must begin before any scrolling to the goal, or it would begin on something else.
		const threshold = 6
		err := moveTo(from.X+threshold, from.Y)
		if err == nil {
			to, _, err = goal.Locate(a.Ctx, goal.Call("aim", action.AnyState))
		}
		if err != nil {
			return to, err
		}
	}
	for step := 1; step <= dragSteps; step++ {
		part := float64(step) / dragSteps
		if err := moveTo(from.X+(to.X-from.X)*part, from.Y+(to.Y-from.Y)*part); err != nil {
			return to, err
		}
	}
	return to, nil
}

// drop lets go, with the events of an HTML drop if the page has begun such a drag.
func drop(a *action.Action, at page.Point) error {
	data, err := a.Tab.AwaitDrag(a.Ctx, 20*time.Millisecond)
	if err != nil {
		return err
	}
	if data != nil {
		for _, kind := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
			event := input.DispatchDragEventParams{Type: kind, X: at.X, Y: at.Y, Data: data}
			if err := devtools.Send(a.Tab.Session, input.DispatchDragEvent, event).Err(a.Ctx); err != nil {
				return action.Delivered(err)
			}
		}
	}
	return action.Delivered(gesture.LeftButton.Up(at, 1).Do(a.Ctx, a.Tab.Session))
}
