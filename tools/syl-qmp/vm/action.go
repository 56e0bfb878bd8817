package vm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/frame"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ocr"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

const (
	// recheck is the pause between two looks at a screen that is coming to rest.
	recheck = 30 * time.Millisecond
	// releaseWait is how long a failed action waits for its keys to be let go, before it leaves that to the background.
	releaseWait = 200 * time.Millisecond
)

// event is one of QMP's input events.
type event struct {
	Type string    `json:"type"`
	Data eventData `json:"data"`
}

type eventData struct {
	Key    *keyValue `json:"key,omitempty"`
	Button string    `json:"button,omitempty"`
	Down   *bool     `json:"down,omitempty"`
	Axis   string    `json:"axis,omitempty"`
	Value  *int      `json:"value,omitempty"`
}

type keyValue struct {
	Type   string `json:"type"`
	Number int    `json:"data"`
}

func (e event) released() event {
	e.Data.Down = new(false)
	return e
}

// releases lets go of keys and buttons, the last first.
func releases(pressed []event) (events []event) {
	for _, e := range slices.Backward(pressed) {
		events = append(events, e.released())
	}
	return events
}

// action is one action on the screen.
type action struct {
	*VM
	c      *tool.Call
	guards screen.Guarded
	// seen is what the request's obs showed, if anything. Before is the screen at the checks, unless there is
	// none, and baseline is what the effect is measured from.
	seen             look
	before, baseline *image.RGBA

	keyboard, pointer receipt
	sent              int
	// unproven says that some input went to a device that could not be watched.
	unproven bool
	// queued is how many slots of the USB device behind may be taken since it was last seen empty.
	queued int
	behind usb
	// note is what the caller should know of the input, beside its outcome.
	note string
}

func checkGuards(guards screen.Guarded, refs string) error {
	if refs != "" || guards.ExpectWindow != "" {
		return errors.New("a guest's screen has pixels, and no refs or windows: give x and y")
	}
	return nil
}

func (v *VM) begin(c *tool.Call, guards screen.Guarded) (a *action, err error) {
	a = &action{VM: v, c: c, guards: guards}
	data, _ := c.Seen()
	a.seen, _ = data.(look)
	if guards.Until != "" {
		err = ocr.Check()
	}
	if err = cmp.Or(err, c.Forgotten(), v.running(c)); err != nil {
		return nil, err
	}
	// A machine without a screen can still take keys.
	if a.before, err = v.screen(c); err != nil && (!wire.HasCode(err, wire.CodeRefused) || guards.Until != "" || a.seen.pixels != nil) {
		return nil, err
	}
	a.baseline = a.before
	switch {
	case a.seen.pixels == nil && guards.Strict:
		return nil, screen.ErrStrictWithoutObs
	case a.seen.pixels == nil:
	case a.seen.pixels.Rect != a.before.Rect:
		return nil, ui.Stale("the screen has changed its size")
	case guards.Strict && len(frame.Diff(a.seen.pixels, a.before, a.before.Rect)) > 0:
		return nil, screen.ErrNotAsSeen
	}
	return a, nil
}

// ready finds how to watch a device, and waits until it is empty: nothing is sent to a guest that is not reading.
func (a *action) ready(device string, find func(context.Context, *VM) (receipt, error)) (receipt, error) {
	r, err := find(a.c, a.VM)
	if _, blind := r.(paced); err != nil || blind {
		a.unproven = true
		return r, err
	}
	if err := r.await(a.c); err != nil {
		return nil, fmt.Errorf("the guest is not reading its %s: %w", device, err)
	}
	return r, nil
}

func (v *VM) inject(ctx context.Context, events []event) error {
	// Not send-key, which only queues its keys behind a timer.
	return v.Monitor(ctx, "input-send-event", struct {
		Events []event `json:"events"`
	}{events}, nil)
}

// catchUp waits until the guest has taken what was sent to a USB device.
func (a *action) catchUp() error {
	if a.queued == 0 {
		return nil
	}
	a.queued = 0
	return a.behind.await(a.c)
}

// send returns once the guest has taken the events, or a USB device holds them until the next catchUp.
func (a *action) send(r receipt, events ...event) error {
	device, queues := r.(usb)
	if device != a.behind || a.queued+usbSlots(events) >= hidSlots {
		if err := a.catchUp(); err != nil {
			return err
		}
	}
	if err := a.c.Dispatch(); err != nil {
		return err
	}
	err := a.inject(a.c, events)
	if a.sent++; err != nil && a.sent == 1 {
		return settled(err)
	} else if err != nil {
		return err
	}
	if queues {
		a.behind, a.queued = device, a.queued+usbSlots(events)
	}
	if isPolled(r) {
		return tool.Pause(a.c, usbTime(events))
	}
	return r.await(a.c)
}

// holding runs a step while keys or buttons are down, and lets them go whatever becomes of it.
func (a *action) holding(r receipt, pressed []event, step func() error) error {
	if len(pressed) == 0 {
		return step()
	}
	err := a.send(r, pressed...)
	if err == nil {
		err = step()
	}
	if err == nil {
		err = a.send(r, releases(pressed)...)
	}
	if err != nil && a.c.Dispatched() {
		released, done := context.WithTimeout(context.Background(), releaseWait)
		go func() {
			defer done()
			_ = a.inject(context.Background(), releases(pressed)) // the action has its error already
		}()
		<-released.Done()
	}
	return err
}

// Outcome is what input did. Received is false if the guest's device cannot show that it was read.
type Outcome struct {
	screen.Pictured
	Received bool   `json:"received"`
	Note     string `json:"note,omitempty"`
}

func (a *action) rest() (*image.RGBA, error) {
	if a.guards.Until != "" {
		times, err := a.count(a.c, a.before, a.guards.Until)
		if err != nil {
			return nil, err
		}
		return a.await(a.c, a.guards.Until, times)
	}
	look := func() (*image.RGBA, error) { return a.screen(a.c) }
	return screen.Polled[*image.RGBA]{Look: look, Pause: recheck, Differ: differ}.Rest(a.c, a.baseline, time.Duration(a.guards.Settle))
}

// finish reports input that has been sent. If the guest is proven to have it, nothing here can put it in doubt.
func (a *action) finish(err error) (*Outcome, error) {
	if err == nil {
		err = a.catchUp()
	}
	if err != nil {
		return nil, err
	}
	a.c.Observe()
	out := &Outcome{Received: !a.unproven, Note: a.note}
	if a.unproven {
		out.Note = strings.TrimSpace(a.note + " QEMU took the input, but does not show whether the guest read all of it: check the screen.")
	}
	out.Effect = wire.EffectUnknown
	if a.before == nil {
		return out, nil
	}
	pixels, err := a.rest()
	if pixels != nil && (err == nil || a.guards.Until != "") {
		err = cmp.Or(err, a.describe(out, pixels))
	}
	switch {
	case err == nil:
	case a.unproven && wire.HasCode(err, wire.CodeConnectionLost):
		return nil, err
	case a.guards.Until != "" && a.unproven && out.Effect != wire.EffectChanged:
		return out, fmt.Errorf("the until text did not show, and nothing says that the guest read the input: %w", err)
	case a.guards.Until != "":
		return out, tool.UntilMissed(cmp.Or(context.Cause(a.c), err))
	default:
		out.Text = "It was done, but the screen could not be seen afterwards: " + err.Error()
	}
	return out, nil
}

// describe adds the screen after the action to its outcome.
func (a *action) describe(out *Outcome, pixels *image.RGBA) error {
	now, changed := look{pixels, a.seen.view.After(a.c, pixels.Rect)}, changes(a.baseline, pixels, pixels.Rect).Bounds()
	out.Effect, out.Changed = screen.Effect(!changed.Empty(), a.guards.Settling), now.view.Box(changed)
	picture, err := now.show(a.c)
	if err == nil {
		out.Picture = *picture
	}
	return err
}
