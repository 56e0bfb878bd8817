package phone

import (
	"bytes"
	"cmp"
	"context"
	"image"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/guest"
	"github.com/syl-tools/syl/tools/internal/ocr"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
	"github.com/syl-tools/syl/tools/syl-adb/uitree"
)

// action is one action on the screen. It watches what it does as its obs did: in pictures, or in trees.
type action struct {
	*Phone
	c      *tool.Call
	guards screen.Guarded
	// seen is what the request's obs showed, if anything, and before is the screen at the checks.
	seen, before *look
	asTree       bool
	// blind is why before has neither a picture nor a tree. Keys can still be sent.
	blind error
	// widgets is the tree that refs are checked in.
	widgets *uitree.Tree
	// guessed says that Enter in a field was taken to press the button beside it.
	guessed bool
}

func (p *Phone) begin(c *tool.Call, guards screen.Guarded, byRef bool) (*action, error) {
	a, id := &action{Phone: p, c: c, guards: guards, asTree: byRef}, mainDisplay
	if data, _ := c.Seen(); data != nil {
		a.seen = data.(*look)
		a.asTree, id = a.seen.tree != nil, a.seen.id
	}
	if guards.Until != "" && !a.asTree {
		if err := ocr.Check(); err != nil {
			return nil, err
		}
	}
	if a.before, a.blind = p.look(c, id, a.asTree); a.blind != nil && (a.before == nil || !wire.HasCode(a.blind, wire.CodeRefused) || guards.Until != "") {
		return nil, a.blind
	}
	a.widgets = a.before.tree
	return a, nil
}

// beginInput is begin for touches and keys, which go to whatever is on the screen.
func (p *Phone) beginInput(c *tool.Call, guards screen.Guarded, byRef bool) (*action, error) {
	if err := c.Forgotten(); err != nil {
		return nil, err
	}
	a, err := p.begin(c, guards, byRef)
	if err != nil {
		return nil, err
	}
	now := a.before
	switch name := guards.ExpectWindow; {
	case name != "" && !strings.EqualFold(name, now.app()) && !strings.EqualFold(name, now.focus):
		return nil, wire.Errorf(ui.CodeUnfocused, "this would go to %q, not to %.80q", now.focus, name)
	case a.seen == nil && guards.Strict:
		return nil, screen.ErrStrictWithoutObs
	case a.seen == nil:
	case a.seen.rotation != now.rotation || a.seen.size != now.size || a.seen.panel != now.panel:
		return nil, ui.Stale("the display has been turned, folded or resized")
	case a.seen.focus != now.focus:
		return nil, ui.Stale("the focus has gone from %q to %q", a.seen.focus, now.focus)
	case !guards.Strict:
	case a.blind != nil:
		return nil, a.blind
	case (a.asTree && now.tree.Differs(a.seen.tree)) || (!a.asTree && !bytes.Equal(now.file, a.seen.file)):
		return nil, screen.ErrNotAsSeen
	}
	return a, nil
}

// aim returns where to touch a target, and the widget if it is a ref.
func (a *action) aim(t screen.Target) (image.Point, *uitree.Node, error) {
	if a.before.off {
		return image.Point{}, nil, wire.Errorf(wire.CodeUnavailable, "the display is off").WithHint("use wake or unlock")
	}
	if t.Ref == "" {
		at, err := a.pixel(image.Pt(*t.X, *t.Y))
		return at, nil, err
	}
	n, err := a.widget(t.Ref)
	if err != nil {
		return image.Point{}, nil, err
	}
	at := screen.Middle(n.Box)
	if over := a.widgets.Over(n, at); over != nil {
		return at, nil, wire.Errorf(ui.CodeCovered, "%s is covered by %s", n, over).WithHint("scroll it clear, or touch a pixel of a shot")
	}
	return at, n, nil
}

func (a *action) widget(ref string) (n *uitree.Node, err error) {
	if a.before.id != mainDisplay {
		return nil, wire.Errorf(wire.CodeInvalid, "refs are of the main display, and the obs is of display %s", a.before.id)
	}
	if a.widgets == nil && a.asTree {
		return nil, a.blind
	} else if a.widgets == nil {
		if a.widgets, err = a.dump(a.c); err != nil {
			return nil, err
		}
	}
	if n = a.widgets.ByRef(ref); n == nil {
		return nil, ui.Stale("%.20s is not on the screen: it has gone, moved or changed", ref)
	} else if n.Is("disabled") {
		return nil, wire.Errorf(ui.CodeDisabled, "%s", n)
	}
	return n, nil
}

func (a *action) pixel(pixel image.Point) (at image.Point, err error) {
	if a.seen == nil || a.seen.capture == nil {
		return at, screen.NoPicture("syl-adb", "syl-adb")
	}
	x, y, err := a.seen.view.Place(pixel)
	if err = cmp.Or(err, a.blind); err != nil {
		return at, err
	}
	changes := func(within image.Rectangle) (screen.Patches, error) {
		return a.before.changesSince(a.seen.capture, within)
	}
	if err := screen.CheckTarget(pixel, image.Pt(int(x), int(y)), a.seen.density(), changes); err != nil {
		return at, err
	}
	return a.before.touchPoint(x, y)
}

// differs reports whether anything changed between two looks that both succeeded.
func (a *action) differs(earlier, now *look) (bool, error) {
	if earlier.display != now.display {
		return true, nil
	}
	if a.asTree {
		return now.tree.Differs(earlier.tree), nil
	}
	changed, err := now.changesSince(earlier.capture, now.bounds)
	return !changed.Bounds().Empty(), err
}

// rest returns the screen once it has stopped changing. uiautomator waits for that itself.
func (a *action) rest() (*look, error) {
	if a.asTree || a.blind != nil {
		return a.look(a.c, a.before.id, a.asTree)
	}
	again := func() (*look, error) { return a.look(a.c, a.before.id, false) }
	return screen.Polled[*look]{Look: again, Pause: recheck, Differ: a.differs}.Rest(a.c, a.before, time.Duration(a.guards.Settle))
}

// count is how often the text of until shows.
func (a *action) count(l *look) (n int, err error) {
	if a.asTree {
		for _, node := range l.tree.Nodes {
			n += node.Element().Count(a.guards.Until)
		}
		return n, nil
	}
	pixels, err := l.pixels()
	if err != nil {
		return 0, err
	}
	lines, _, err := a.reader.Read(a.c, pixels, pixels.Rect, l.density(), tool.Setting("SYL_OCR_LANG"))
	return screen.Count(lines, a.guards.Until), err
}

// until returns the screen once the text shows more often than it did. With an error it returns the last that it saw.
func (a *action) until() (last *look, err error) {
	before, err := a.count(a.before)
	if err != nil {
		return nil, err
	}
	sight := func() (ui.Sight, error) {
		now, err := a.look(a.c, a.before.id, a.asTree)
		if wire.HasCode(err, wire.CodeRefused) { // the screen is still moving
			return ui.NotYet, nil
		} else if err != nil {
			return ui.NotYet, err
		}
		last = now
		n, err := a.count(now)
		switch {
		case n > before:
			return ui.Shows, err
		case a.asTree && now.tree.Asks() && !a.before.tree.Asks():
			return ui.Asks, err
		}
		return ui.NotYet, err
	}
	err = ui.Until(sight, guest.Backoff(a.c), 0) // uiautomator has waited for the screen to rest
	return last, err
}

// finish reports an action that the device has carried out, so nothing here can put it in doubt.
func (a *action) finish() (*screen.Pictured, *look, error) {
	if a.guessed {
		if tree, err := a.controls(); err == nil {
			a.checkGuess(tree.Focused())
		}
	}
	a.c.Observe()
	out, wait := &screen.Pictured{Outcome: screen.Outcome{Effect: wire.EffectUnknown}}, a.rest
	if a.guards.Until != "" {
		wait = a.until
	}
	now, err := wait()
	if now != nil && (err == nil || a.guards.Until != "") {
		err = cmp.Or(err, a.describe(out, now))
	}
	switch {
	case err == nil:
		return out, now, nil
	case a.guards.Until != "":
		return out, nil, tool.UntilMissed(cmp.Or(context.Cause(a.c), err))
	}
	out.Text = "It was done, but the screen could not be seen afterwards: " + err.Error()
	return out, nil, nil
}

func (a *action) describe(out *screen.Pictured, now *look) (err error) {
	if a.blind == nil {
		moved, err := a.differs(a.before, now)
		if err != nil {
			return err
		}
		out.Effect = screen.Effect(moved, a.guards.Settling)
	}
	if a.asTree {
		known := cmp.Or(cmp.Or(a.seen, a.before).tree, &uitree.Tree{})
		out.Text, out.App = now.tree.Since(known, a.c.MaxText()), now.tree.App
		a.c.Remember(now)
		return nil
	}
	now.view = cmp.Or(a.seen, a.before).view.After(a.c, now.bounds)
	if a.blind == nil {
		changed, _ := now.changesSince(a.before.capture, now.bounds)
		out.Changed = now.view.Box(changed.Bounds())
	}
	out.Picture, err = now.show(a.c)
	return err
}
