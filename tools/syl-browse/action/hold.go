package action

import (
	"github.com/chromedp/cdproto/input"

	"github.com/syl-tools/syl/tools/syl-browse/gesture"
	"github.com/syl-tools/syl/tools/syl-browse/page"
)

// Hold presses the left button at a point, which must reach e if that is given. It lets move carry the pointer, and lets
// go where that ends. If anything goes wrong, the button comes up again where it went down.
func (a *Action) Hold(e page.Element, from page.Point, move func(*gesture.Hand) error) error {
	stop := a.Tab.InterceptDrags()
	defer stop()
	hand := &gesture.Hand{Session: a.Tab.Session, At: from, Carrying: func() *input.DragData {
		data, _ := a.Tab.AwaitDrag(a.Ctx, 0) // the next move reports a lost browser
		return data
	}}
	sent := a.Inputs()
	err := a.SendTo(e, PointerDown, gesture.Join(gesture.Hover(from), gesture.LeftButton.Down(from, 1)))
	if err == nil {
		err = move(hand)
	}
	if err == nil {
		return Delivered(hand.Release(a.Ctx))
	}
	if a.Inputs() > sent {
		hand.Abandon(from)
	}
	return err
}
