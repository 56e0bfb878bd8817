package phone

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

const (
	// Before Android 12 each input starts a virtual machine, and two taps come too far apart.
	sdkQuickInput = 31
	// A notch of scrolling is this part of the display. Each stroke is slow, so that the content is not flung.
	notchesPerDisplay, strokeTime = 10, 600 * time.Millisecond
)

// input exits 0 after most of its failures.
var inputComplaint = regexp.MustCompile(`(?m)^(Error|Unknown command|Usage:)|Exception`)

// input is the command line that runs Android's input program on the action's display.
func (a *action) input(args ...string) string {
	if a.before.id != mainDisplay {
		args = slices.Concat([]string{"-d", a.before.id}, args)
	}
	return "input " + words(args...)
}

func (a *action) gesture(kind string, length time.Duration, points ...image.Point) string {
	args := []string{kind}
	for _, at := range points {
		args = append(args, strconv.Itoa(at.X), strconv.Itoa(at.Y))
	}
	if len(points) > 1 {
		args = append(args, strconv.FormatInt(length.Milliseconds(), 10))
	}
	return a.input(args...)
}

// send runs lines of input in order. Each ends only when the app has handled its events.
func (a *action) send(lines ...string) error {
	for i, line := range lines {
		out, err := a.change(a.c, line)
		if err != nil {
			return err
		}
		if out.code != 0 || inputComplaint.MatchString(out.said()) {
			refusal := out.refusal(fmt.Sprintf("step %d of %d of input", i+1, len(lines)))
			if out.code > 128 && out.code != 255 { // killed, at who knows what point; 255 is an exception
				return refusal
			}
			return tool.Proven(refusal.WithHint(`some makers allow input only with "USB debugging (Security settings)" on`))
		}
	}
	return nil
}

func (a *action) perform(lines ...string) (*screen.Pictured, error) {
	if err := a.send(lines...); err != nil {
		return nil, err
	}
	out, _, err := a.finish()
	return out, err
}

func checkFinger(grip screen.Grip) error {
	if grip.Button != "left" || len(grip.Modifiers) > 0 {
		return wire.Errorf(wire.CodeInvalid, "a finger has no buttons and holds no keys").WithHint("for a context menu use long_press")
	}
	return nil
}

// ClickRequest taps.
type ClickRequest struct {
	screen.ClickRequest
	OnDevice
}

// Validate refuses what only a mouse can do.
func (r *ClickRequest) Validate() error {
	if r.Hover != 0 {
		return errors.New("a finger cannot hover")
	}
	return cmp.Or(r.ClickRequest.Validate(), checkFinger(r.Grip))
}

// Click taps a widget or a pixel.
func (p *Phone) Click(c *tool.Call, r *ClickRequest) (*screen.Pictured, error) {
	if r.Count > 1 && p.sdk() < sdkQuickInput {
		return nil, wire.Errorf(wire.CodeUnavailable, "before Android 12, taps come too far apart to count as a double tap")
	}
	a, err := p.beginTouch(c, r.Guarded, r.Ref != "")
	if err != nil {
		return nil, err
	}
	at, _, err := a.aim(r.Target)
	if err == nil {
		err = a.beforeTouch(at, at, r.Count)
	}
	if err != nil {
		return nil, err
	}
	tap := a.gesture("tap", 0, at)
	line := tap
	for range r.Count - 1 {
		line += " && " + tap
	}
	return a.perform(line)
}

// LongPressRequest keeps a finger on a target.
type LongPressRequest struct {
	screen.MoveRequest
	OnDevice
	Duration wire.Duration `json:"duration" default:"1s" syl:"rare" help:"At most 20s"`
}

// Validate wants a target, and a length that ends within the timeout.
func (r *LongPressRequest) Validate() error {
	if time.Duration(r.Duration) > 20*time.Second {
		return errors.New("duration must be at most 20s")
	}
	return r.MoveRequest.Validate()
}

// LongPress is a swipe that goes nowhere.
func (p *Phone) LongPress(c *tool.Call, r *LongPressRequest) (*screen.Pictured, error) {
	return p.stroke(c, "swipe", r.Target, r.Target, r.Duration, r.Guarded)
}

// DragRequest moves a finger from one target to another.
type DragRequest struct {
	screen.DragRequest
	OnDevice
}

// Validate refuses what only a mouse can do.
func (r *DragRequest) Validate() error { return cmp.Or(r.DragRequest.Validate(), checkFinger(r.Grip)) }

// Swipe moves the finger at once.
func (p *Phone) Swipe(c *tool.Call, r *DragRequest) (*screen.Pictured, error) {
	return p.stroke(c, "swipe", r.Target, r.To(), r.Duration, r.Guarded)
}

// Drag first holds the finger still, to pick the thing up.
func (p *Phone) Drag(c *tool.Call, r *DragRequest) (*screen.Pictured, error) {
	return p.stroke(c, "draganddrop", r.Target, r.To(), r.Duration, r.Guarded)
}

func (p *Phone) stroke(c *tool.Call, kind string, from, to screen.Target, length wire.Duration, guards screen.Guarded) (*screen.Pictured, error) {
	a, err := p.beginTouch(c, guards, from.Ref+to.Ref != "")
	if err != nil {
		return nil, err
	}
	start, _, err := a.aim(from)
	if err != nil {
		return nil, err
	}
	end, _, err := a.aim(to)
	if err == nil {
		err = a.beforeTouch(start, end, 1)
	}
	if err != nil {
		return nil, err
	}
	return a.perform(a.gesture(kind, time.Duration(length), start, end))
}

// ScrollRequest scrolls by strokes.
type ScrollRequest struct {
	screen.ScrollRequest
	OnDevice
}

// Validate refuses held keys.
func (r *ScrollRequest) Validate() error {
	return cmp.Or(r.ScrollRequest.Validate(), checkFinger(screen.Grip{Button: "left", Modifiers: r.Modifiers}))
}

// Scroll strokes a widget, a pixel or the middle of the display, against the way that it is to scroll.
func (p *Phone) Scroll(c *tool.Call, r *ScrollRequest) (*screen.Pictured, error) {
	a, err := p.beginInput(c, r.Guarded, r.Ref != "")
	if err != nil {
		return nil, err
	}
	whole := image.Rectangle{Max: a.before.size}
	within := whole
	if r.Given() {
		at, n, err := a.aim(r.Target)
		if err != nil {
			return nil, err
		}
		within = (image.Rectangle{at, at})
		if n != nil {
			within = n.Box
		}
	}
	middle := screen.Middle(within)
	var lines []string
	for _, s := range strokes(r.DY, middle.Y, within.Dy(), whole.Dy()) {
		lines = append(lines, a.gesture("swipe", strokeTime, image.Pt(middle.X, s[0]), image.Pt(middle.X, s[1])))
	}
	down := len(lines)
	for _, s := range strokes(r.DX, middle.X, within.Dx(), whole.Dx()) {
		lines = append(lines, a.gesture("swipe", strokeTime, image.Pt(s[0], middle.Y), image.Pt(s[1], middle.Y)))
	}
	if (r.DY != 0 && down == 0) || (r.DX != 0 && len(lines) == down) {
		return nil, wire.Errorf(wire.CodeInvalid, "the target is too near the edge to scroll that way from it")
	}
	return a.perform(lines...)
}

// strokes returns the starts and ends, along one axis, of equal strokes that scroll by notches. They
// start inside a target of that middle and extent, and are never so short as to be taps.
func strokes(notches, middle, extent, screen int) (all [][2]int) {
	notch, way := screen/notchesPerDisplay, cmp.Compare(notches, 0)
	start := middle + way*extent*3/10
	room := start - notch/2
	if way < 0 {
		room = screen - notch/2 - start
	}
	if notches == 0 || notch == 0 || room < notch {
		return nil
	}
	total := way * notches * notch
	count := (total + room - 1) / room
	return slices.Repeat([][2]int{{start, start - way*total/count}}, count)
}
