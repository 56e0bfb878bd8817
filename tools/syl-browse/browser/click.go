package browser

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/chromedp/cdproto/input"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/internal/ui/keys"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

// Spot is an element, or a pixel of an observation's picture.
type Spot struct {
	Ref string   `json:"ref" syl:"arg,log"`
	X   *float64 `json:"x" syl:"rare" min:"0" help:"Instead of ref: a pixel of the last screenshot, with its obs"`
	Y   *float64 `json:"y" syl:"rare" min:"0" help:"With x"`
}

// Validate asks for one of the two.
func (s *Spot) Validate() error {
	if (s.X == nil) != (s.Y == nil) || (s.Ref == "" && s.X == nil) {
		return errors.New("give ref, or both x and y")
	}
	return nil
}

// Assess gives the origin of the element's own frame.
func (s *Spot) Assess(c *tool.Call) (tool.Risk, error) { return assess(c, s.Ref) }

// place returns where a spot is in the viewport, and its element if it has one.
func (a *action) place(s Spot, patience wire.Duration, needsEnabled bool) (at point, e element, err error) {
	if s.Ref == "" {
		if err = a.baseline(); err == nil {
			at, err = a.fromPicture(*s.X, *s.Y)
		}
	} else if e, err = a.resolve(s.Ref); err == nil {
		at, err = a.aim(e, patience, needsEnabled)
	}
	isCanvas := func(l ui.Element) bool { return l.Role == "canvas" && l.Node == e.node() }
	if err == nil && a.pixels == nil && (e.doc == nil || slices.ContainsFunc(a.before.lines, isCanvas)) {
		a.pixels, err = a.glance()
	}
	return at, e, err
}

// press sends a gesture that begins with a button going down, under guard if it is aimed at an element.
func (a *action) press(e element, gesture func() []devtools.Ack) error {
	if e.doc != nil {
		return a.guarded(e, "pointerdown", gesture)
	}
	if err := a.dispatch(); err != nil {
		return err
	}
	return delivered(devtools.All(a.ctx, gesture()...))
}

// mouse is how a button is pressed.
type mouse struct {
	button    input.MouseButton
	modifiers int64
}

var clickTypes = map[string]string{"left": "click", "middle": "auxclick", "right": "contextmenu"}

var leftButton = mouse{button: input.MouseButtonLeft}

func (m mouse) send(s devtools.Session, kind input.DispatchMouseEventType, at point, count int) devtools.Ack {
	event := input.DispatchMouseEventParams{Type: kind, X: at.X, Y: at.Y, Button: m.button, Modifiers: m.modifiers, ClickCount: int64(count)}
	if kind != input.DispatchMouseEventTypeMouseReleased && m.button != "" {
		event.Buttons, event.Force = map[input.MouseButton]int64{"left": 1, "right": 2, "middle": 4}[m.button], 0.5
	}
	return devtools.Send(s, input.DispatchMouseEvent, event)
}

func (m mouse) move(s devtools.Session, to point) devtools.Ack {
	return m.send(s, input.DispatchMouseEventTypeMouseMoved, to, 0)
}

// clicks sends a whole click at once. A move on its own would wait for the next frame; a press flushes it.
func (m mouse) clicks(s devtools.Session, at point, count int) []devtools.Ack {
	acks := []devtools.Ack{mouse{modifiers: m.modifiers}.move(s, at)}
	for n := 1; n <= count; n++ {
		acks = append(acks, m.send(s, input.DispatchMouseEventTypeMousePressed, at, n), m.send(s, input.DispatchMouseEventTypeMouseReleased, at, n))
	}
	return acks
}

// click is a plain click on an element, for the ops that need one. They have their own proof that it arrived.
func (a *action) click(e element, patience wire.Duration) error {
	at, err := a.aim(e, patience, true)
	if err == nil {
		err = a.beforeClick(e, at, 1)
	}
	if err != nil {
		return err
	}
	a.clicks = clicks{clickTypes["left"], 1}
	err = a.press(e, func() []devtools.Ack { return leftButton.clicks(a.tab.session, at, 1) })
	a.clicks, a.arrived = clicks{}, nil
	return err
}

// ClickRequest clicks.
type ClickRequest struct {
	Spot
	Button    string         `json:"button" default:"left" enum:"left,right,middle" syl:"rare" help:"Mouse button"`
	Count     int            `json:"count" default:"1" min:"1" max:"3" syl:"rare" help:"2 for a double click"`
	Modifiers []string       `json:"modifiers" enum:"ctrl,shift,alt,super" syl:"rare,commas" help:"Keys to hold"`
	Patience  wire.Duration  `json:"patience" default:"2s" syl:"rare" help:"How long to wait for the element to be visible, enabled, still and uncovered"`
	Until     string         `json:"until,omitempty" help:"Return as soon as this text newly shows"`
	Settle    *wire.Duration `json:"settle" syl:"rare" help:"Without until, return after this much quiet; by default 50ms, or once the page has changed and put nothing off"`
}

const usualQuiet = wire.Duration(50 * time.Millisecond)

// Click clicks an element or a pixel.
func (b *Browser) Click(c *tool.Call, r *ClickRequest) (*Shown, error) {
	if r.Button == "middle" && b.guardsVault(c) {
		return nil, errPaste
	}
	return b.act(c, afterwards{r.Until, *cmp.Or(r.Settle, new(usualQuiet))}, func(a *action) error {
		if a.endsAtRest = r.Settle == nil && r.Until == "" && r.Ref != ""; a.headless() {
			a.armsEarly = "pointerdown" // in a window it would swallow a person's clicks while the element is waited for
		}
		a.clicks = clicks{clickTypes[r.Button], r.Count}
		defer a.disarm()
		at, e, err := a.place(r.Spot, r.Patience, true)
		if err == nil && r.Button != "right" {
			err = a.beforeClick(e, at, r.Count)
		}
		if err != nil {
			return err
		}
		m := mouse{button: input.MouseButton(r.Button)}
		for _, name := range r.Modifiers {
			m.modifiers |= modifierBits[namedKeys()[keys.Read(name).Name].Key]
		}
		return a.press(e, func() []devtools.Ack { return m.clicks(a.tab.session, at, r.Count) })
	})
}

// HoverRequest moves the pointer.
type HoverRequest struct {
	Spot
	patient
}

// Hover moves the pointer onto an element or a pixel.
func (b *Browser) Hover(c *tool.Call, r *HoverRequest) (*Shown, error) {
	return b.act(c, r.afterwards, func(a *action) error {
		at, _, err := a.place(r.Spot, r.Patience, false)
		if err != nil {
			return err
		}
		return a.press(element{}, func() []devtools.Ack { return []devtools.Ack{mouse{}.move(a.tab.session, at)} })
	})
}
