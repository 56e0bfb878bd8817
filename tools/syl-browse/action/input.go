package action

import (
	"errors"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
	"github.com/syl-tools/syl/tools/syl-browse/gesture"
	"github.com/syl-tools/syl/tools/syl-browse/page"
)

// Event is the type of the DOM event that a gesture begins with.
type Event string

// The first events of gestures.
const (
	PointerDown Event = "pointerdown"
	KeyDown     Event = "keydown"
	BeforeInput Event = "beforeinput"
)

// Send dispatches a gesture to whatever is under the pointer or has the focus.
func (a *Action) Send(g gesture.Gesture) error {
	if err := a.Dispatch(); err != nil {
		return err
	}
	return Delivered(g.Do(a.Ctx, a.Tab.Session))
}

// Click is the whole input of a click on a spot. It checks that no one-shot control is pressed again, and
// once the page has settled, that the click reached its element.
func (a *Action) Click(s Spot, patience wire.Duration, mouse gesture.Mouse, count int) error {
	// In a window, an early guard would swallow a person's clicks while the element is waited for.
	a.guard.armsEarly = a.Browser.Tabs.Headless()
	a.guard.clicks = clicks{mouse.ClickEvent(), count}
	at, e, err := a.Place(s, patience, Enabled)
	if err == nil && mouse.ClickEvent() != "contextmenu" {
		err = a.claimClick(e, at, count)
	}
	if err != nil {
		return err
	}
	return a.sendClick(e, at, patience, func(at page.Point) gesture.Gesture { return mouse.Click(at, count) })
}

// maxClickTries bounds the tries at an element that moves or changes its size as the pointer arrives.
const maxClickTries = 4

// sendClick is SendTo for a click. If the guard swallowed all of it, nothing was pressed, so it aims again.
func (a *Action) sendClick(e page.Element, at page.Point, patience wire.Duration, click func(page.Point) gesture.Gesture) error {
	if e.Doc == nil {
		return a.Send(click(at))
	}
	for try := 1; ; try++ {
		err := a.sendGuarded(e, PointerDown, click(at))
		swallowed, ok := errors.AsType[swallowedError](err)
		if !ok {
			return err
		}
		if !swallowed.Temporary || try == maxClickTries {
			return a.notDone(e.Refusal(swallowed.Problem))
		}
		if err = e.Doc.AwaitPaint(a.Ctx); err == nil {
			at, err = a.Aim(e, patience, Enabled)
		}
		if err != nil {
			return a.notDone(err)
		}
	}
}

// ClickAsStep is a plain click on an element, for an op that has its own proof that the click arrived.
func (a *Action) ClickAsStep(e page.Element, patience wire.Duration) error {
	at, err := a.Aim(e, patience, Enabled)
	if err == nil {
		err = a.claimClick(e, at, 1)
	}
	if err != nil {
		return err
	}
	a.guard.clicks = clicks{gesture.LeftButton.ClickEvent(), 1}
	err = a.sendClick(e, at, patience, func(at page.Point) gesture.Gesture { return gesture.LeftButton.Click(at, 1) })
	a.guard = guardState{}
	return err
}

// Focus aims at an element and gives it the focus. That is a dispatch, as a page can act on it. The
// selection is that of focusField in fields.js: "all", "end" or none.
func (a *Action) Focus(e page.Element, patience wire.Duration, selection string) error {
	if _, err := a.Aim(e, patience, Enabled); err != nil {
		return err
	}
	if err := a.Dispatch(); err != nil {
		return err
	}
	err := e.Check(a.Ctx, "focusField", selection)
	if a.Call.Err() != nil || errors.Is(err, devtools.ErrLost) || errors.Is(err, devtools.ErrCrashed) {
		return err
	}
	return tool.Proven(err)
}
