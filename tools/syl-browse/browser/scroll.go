package browser

import (
	"errors"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

// ScrollRequest scrolls the page, or a part of it.
type ScrollRequest struct {
	Direction string   `json:"direction" syl:"arg" enum:"down,up,left,right,top,bottom" help:"Omit to bring ref into view"`
	Ref       string   `json:"ref" syl:"log" help:"Scroll in this element"`
	Screens   float64  `json:"screens" default:"0.8" min:"0.01" max:"1000" syl:"rare" help:"How far"`
	X         *float64 `json:"x" syl:"rare" min:"0" help:"Turn the wheel over this pixel of the last screenshot"`
	Y         *float64 `json:"y" syl:"rare" min:"0" help:"With x"`
	afterwards
}

// Validate asks for something to do.
func (r *ScrollRequest) Validate() error {
	if (r.Direction == "" && r.Ref == "") || (r.X == nil) != (r.Y == nil) {
		return errors.New("give a direction or a ref, and x only with y")
	}
	return nil
}

// Assess gives the origin of the element's own frame.
func (r *ScrollRequest) Assess(c *tool.Call) (tool.Risk, error) { return assess(c, r.Ref) }

func (r *ScrollRequest) distance() point {
	const toTheEnd = 1e5
	return map[string]point{
		"down": {0, r.Screens}, "up": {0, -r.Screens}, "right": {r.Screens, 0}, "left": {-r.Screens, 0}, "bottom": {0, toTheEnd}, "top": {0, -toTheEnd},
	}[r.Direction]
}

// Scroll scrolls, and shows the page anew if it is too long to have been shown whole.
func (b *Browser) Scroll(c *tool.Call, r *ScrollRequest) (*Shown, error) {
	return b.act(c, r.afterwards, func(a *action) error {
		if r.Ref == "" && r.X != nil {
			return a.wheel(Spot{X: r.X, Y: r.Y}, r.distance())
		}
		if err := a.baseline(); err != nil {
			return err
		}
		e, err := element{doc: a.before.doc}, error(nil)
		if r.Ref != "" {
			e, err = a.fresh(a.ctx, r.Ref)
		}
		if err == nil {
			err = a.dispatch()
		}
		if err != nil {
			return err
		}
		var moved bool
		if r.Direction == "" {
			err = e.doc.send("reveal", e.id, true).into(a.ctx, &moved)
		} else {
			err = e.doc.send("scrollBy", e.id, r.distance().X, r.distance().Y).into(a.ctx, &moved)
		}
		if a.certain = wire.EffectNone; moved {
			a.certain, a.afresh = wire.EffectChanged, a.isLong(a.before)
		}
		return err
	})
}

func (a *action) isLong(v *view) bool {
	sizer := a.printer(a.call.MaxText())
	_, pages := sizer.Page(v.lines, 0)
	return pages > 1
}

// wheelEvent keeps a delta of 0, which cdproto leaves out and Chromium requires.
type wheelEvent struct {
	Type   input.DispatchMouseEventType `json:"type"`
	X      float64                      `json:"x"`
	Y      float64                      `json:"y"`
	DeltaX float64                      `json:"deltaX"`
	DeltaY float64                      `json:"deltaY"`
}

var dispatchWheel = cdp.Command[wheelEvent, cdp.Empty]{Method: input.DispatchMouseEvent.Method}

func (a *action) wheel(over Spot, screens point) error {
	at, _, err := a.place(over, 0, false)
	if err != nil {
		return err
	}
	return a.press(element{}, func() []devtools.Ack {
		return []devtools.Ack{mouse{}.move(a.tab.session, at), devtools.Send(a.tab.session, dispatchWheel, wheelEvent{
			Type: input.DispatchMouseEventTypeMouseWheel, X: at.X, Y: at.Y,
			DeltaX: screens.X * a.before.viewport.Width, DeltaY: screens.Y * a.before.viewport.Height,
		})}
	})
}
