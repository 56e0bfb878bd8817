package vm

import (
	"cmp"
	"image"
	"slices"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

const (
	// tabletSize is the length of each of a tablet's axes.
	tabletSize = 1 << 15
	// hoverTime lets the guest draw its pointer, which is then not taken for the effect of a click.
	hoverTime = 50 * time.Millisecond
	dragSteps = 10
)

var buttonNames = map[string]string{"back": "side", "forward": "extra"}

func buttonPress(name string) []event {
	return []event{{"btn", eventData{Button: cmp.Or(buttonNames[name], name), Down: new(true)}}}
}

// aim returns the place on the tablet of a pixel that is still as it was seen.
func (a *action) aim(t screen.Target) (image.Point, error) {
	if a.seen.pixels == nil {
		return image.Point{}, screen.NoPicture("syl-qmp", "syl-qmp")
	}
	pixel := image.Pt(*t.X, *t.Y)
	x, y, err := a.seen.view.Place(pixel)
	if err == nil {
		err = screen.CheckTarget(pixel, image.Pt(int(x), int(y)), 1, func(within image.Rectangle) (screen.Patches, error) {
			return changes(a.seen.pixels, a.before, within), nil
		})
	}
	size := a.before.Rect.Size()
	return image.Pt(int(x*tabletSize/float64(size.X)), int(y*tabletSize/float64(size.Y))), err
}

func (a *action) moveTo(at image.Point) error {
	return a.send(a.pointer, event{"abs", eventData{Axis: "x", Value: &at.X}}, event{"abs", eventData{Axis: "y", Value: &at.Y}})
}

// gripping brings the pointer to any target, and then runs a step while the modifiers are held.
func (a *action) gripping(t screen.Target, modifiers []string, hover time.Duration, step func() error) (err error) {
	var at image.Point
	var held []event
	if t.Given() {
		at, err = a.aim(t)
	}
	if err == nil {
		a.pointer, err = a.ready("pointer", pointerReceipt)
	}
	if err == nil && len(modifiers) > 0 {
		chord, _ := a.layout.Press(strings.Join(modifiers, "+")) // they are of an enum
		held, err = keyPresses(chord), a.useKeyboard()
	}
	if err == nil && t.Given() {
		if err = a.moveTo(at); err == nil && hover > 0 {
			err = a.hover(hover)
		}
	}
	if err != nil {
		return err
	}
	return a.holding(a.keyboard, held, step)
}

func (a *action) hover(length time.Duration) (err error) {
	if err = tool.Pause(a.c, length); err == nil {
		a.baseline, err = a.screen(a.c)
	}
	return err
}

// tap presses a button several times. Down and up go apart, or a USB tablet would report neither.
func (a *action) tap(button string, times int) (err error) {
	for ; times > 0 && err == nil; times-- {
		err = a.holding(a.pointer, buttonPress(button), func() error { return nil })
	}
	return err
}

func (a *action) click(t screen.Target, grip screen.Grip, count int, hover time.Duration) error {
	return a.gripping(t, grip.Modifiers, max(hover, hoverTime), func() error { return a.tap(grip.Button, count) })
}

// ClickRequest clicks.
type ClickRequest struct {
	screen.ClickRequest
	OnVM
}

// Validate wants a pixel.
func (r *ClickRequest) Validate() error {
	return cmp.Or(checkGuards(r.Guarded, r.Ref), r.ClickRequest.Validate())
}

// Click clicks a pixel.
func (v *VM) Click(c *tool.Call, r *ClickRequest) (*Outcome, error) {
	a, err := v.begin(c, r.Guarded)
	if err != nil {
		return nil, err
	}
	return a.finish(a.click(r.Target, r.Grip, r.Count, time.Duration(r.Hover)))
}

// MoveRequest moves the pointer.
type MoveRequest struct {
	screen.MoveRequest
	OnVM
}

// Validate wants a pixel.
func (r *MoveRequest) Validate() error {
	return cmp.Or(checkGuards(r.Guarded, r.Ref), r.MoveRequest.Validate())
}

// Move moves the pointer to a pixel.
func (v *VM) Move(c *tool.Call, r *MoveRequest) (*Outcome, error) {
	a, err := v.begin(c, r.Guarded)
	if err != nil {
		return nil, err
	}
	return a.finish(a.gripping(r.Target, nil, 0, func() error { return nil }))
}

// DragRequest drags.
type DragRequest struct {
	screen.DragRequest
	OnVM
}

// Validate wants two pixels.
func (r *DragRequest) Validate() error {
	return cmp.Or(checkGuards(r.Guarded, r.Ref+r.ToRef), r.DragRequest.Validate())
}

// Drag holds a button from one pixel to another.
func (v *VM) Drag(c *tool.Call, r *DragRequest) (*Outcome, error) {
	a, err := v.begin(c, r.Guarded)
	if err != nil {
		return nil, err
	}
	from, badFrom := a.aim(r.Target)
	to, badTo := a.aim(r.To())
	if err := cmp.Or(badFrom, badTo); err != nil {
		return nil, err
	}
	travel := func() (err error) {
		for step := 1; step <= dragSteps && err == nil; step++ {
			if err = a.moveTo(from.Add(to.Sub(from).Mul(step).Div(dragSteps))); err == nil {
				err = tool.Pause(c, time.Duration(r.Duration)/dragSteps)
			}
		}
		return err
	}
	return a.finish(a.gripping(r.Target, r.Modifiers, hoverTime, func() error { return a.holding(a.pointer, buttonPress(r.Button), travel) }))
}

// ScrollRequest turns the wheel.
type ScrollRequest struct {
	screen.ScrollRequest
	OnVM
}

// Validate wants a distance.
func (r *ScrollRequest) Validate() error {
	return cmp.Or(checkGuards(r.Guarded, r.Ref), r.ScrollRequest.Validate())
}

func (a *action) turn(notches int) error {
	if notches < 0 {
		return a.tap("wheel-up", -notches)
	}
	return a.tap("wheel-down", notches)
}

// Scroll turns the wheel at a pixel, or where the pointer is. QEMU's tablets have one wheel, so sideways is with Shift.
func (v *VM) Scroll(c *tool.Call, r *ScrollRequest) (*Outcome, error) {
	a, err := v.begin(c, r.Guarded)
	var shift []event
	if err == nil && r.DX != 0 && !slices.Contains(r.Modifiers, "shift") {
		chord, _ := a.layout.Press("shift")
		shift, err = keyPresses(chord), a.useKeyboard()
	}
	if err != nil {
		return nil, err
	}
	return a.finish(a.gripping(r.Target, r.Modifiers, hoverTime, func() error {
		if err := a.turn(r.DY); err != nil {
			return err
		}
		return a.holding(a.keyboard, shift, func() error { return a.turn(r.DX) })
	}))
}
