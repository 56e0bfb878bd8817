package wayland

import (
	"context"
	"image"

	"golang.org/x/sys/unix"
)

// The requests of zwlr_virtual_pointer_v1.
const pointerMoveTo, pointerButton, pointerFrame, pointerAxisSource, pointerAxisSteps = 1, 2, 4, 5, 7

// Pointer is a virtual mouse.
type Pointer struct {
	conn *Conn
	id   object
}

// Pointer plugs in a mouse.
func (c *Conn) Pointer() (*Pointer, error) {
	maker, err := c.bind("zwlr_virtual_pointer_manager_v1", 1)
	if err != nil {
		return nil, err
	}
	return &Pointer{c, c.send(maker, 0, c.seat, handler(nil))}, nil
}

// now is the time of an input event, on the clock that compositors use.
func now() uint32 {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &t)
	return uint32(t.Nano() / 1e6)
}

func (p *Pointer) finish(ctx context.Context) error {
	p.conn.send(p.id, pointerFrame)
	return p.conn.Sync(ctx)
}

// Move puts the pointer at a place in the layout, which is the bounds of all outputs.
func (p *Pointer) Move(ctx context.Context, x, y float64, layout image.Rectangle) error {
	const fine = 256 // a scaled output has pixels between whole units
	p.conn.send(p.id, pointerMoveTo, now(), int((x-float64(layout.Min.X))*fine), int((y-float64(layout.Min.Y))*fine), layout.Dx()*fine, layout.Dy()*fine)
	return p.finish(ctx)
}

// Button presses or releases the button with an evdev code. It is sent even if ctx has ended.
func (p *Pointer) Button(ctx context.Context, code int, down bool) error {
	p.conn.send(p.id, pointerButton, now(), code, state(down))
	return p.finish(ctx)
}

// Scroll turns the wheel by notches, to the right and down.
func (p *Pointer) Scroll(ctx context.Context, dx, dy int) error {
	const notch, wheel = 15 << 8, 0
	for axis, steps := range []int{dy, dx} {
		for sign := max(-1, min(1, steps)); steps != 0; steps -= sign {
			p.conn.send(p.id, pointerAxisSteps, now(), axis, sign*notch, sign)
			p.conn.send(p.id, pointerAxisSource, wheel)
			p.conn.send(p.id, pointerFrame)
		}
	}
	return p.conn.Sync(ctx)
}

func state(down bool) int {
	if down {
		return 1
	}
	return 0
}
