package vm

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui/keys"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
	"github.com/syl-tools/syl/tools/syl-qmp/layout"
)

const maxKeys = 256

func keyPresses(chord layout.Chord) (events []event) {
	for _, number := range chord {
		events = append(events, event{"key", eventData{Key: &keyValue{"number", number}, Down: new(true)}})
	}
	return events
}

func (a *action) useKeyboard() (err error) {
	a.keyboard, err = a.ready("keyboard", keyboardReceipt)
	return err
}

// Pace is embedded in the requests that press keys.
type Pace struct {
	Interval wire.Duration `json:"interval" default:"10ms" syl:"rare" help:"From one key to the next, for programs that drop fast ones"`
}

// least is how many seconds it takes at least to press chords.
func (p Pace) least(chords []layout.Chord, keyboard receipt) float64 {
	var usb time.Duration
	if isPolled(keyboard) {
		for _, chord := range chords {
			usb += 2 * usbTime(keyPresses(chord))
		}
	}
	return max(usb.Seconds(), time.Duration(p.Interval).Seconds()*float64(len(chords)-1))
}

// press presses chords in order. One of two keys goes down and up in one message, so that no delay can make
// it repeat; more would overflow a PS/2 keyboard.
func (a *action) press(chords []layout.Chord, pace Pace) error {
	var due time.Time
	for i, chord := range chords {
		err := tool.Pause(a.c, time.Until(due))
		due = time.Now().Add(time.Duration(pace.Interval))
		if pressed := keyPresses(chord); err == nil && len(chord) <= 2 {
			err = a.send(a.keyboard, append(pressed, releases(pressed)...)...)
		} else if err == nil {
			err = a.holding(a.keyboard, pressed, func() error { return nil })
		}
		if err != nil {
			return fmt.Errorf("after %d of %d keys: %w", i, len(chords), err)
		}
	}
	return nil
}

// TypeRequest types.
type TypeRequest struct {
	screen.TypeRequest
	OnVM
	Pace
}

// Validate refuses what only a desktop has.
func (r *TypeRequest) Validate() error {
	if r.Paste {
		return errors.New("the guest's clipboard cannot be reached: leave out paste")
	}
	return cmp.Or(checkGuards(r.Guarded, r.Ref), r.TypeRequest.Validate())
}

// Type types a text, after clicking any pixel.
func (v *VM) Type(c *tool.Call, r *TypeRequest) (*Outcome, error) {
	chords, err := v.layout.Type(r.Text)
	if err != nil {
		return nil, wire.Errorf(wire.CodeInvalid, "%v; nothing was typed", err).WithHint("attach names the layout; serial_send and push take any text")
	}
	a, err := v.begin(c, r.Guarded)
	if err == nil {
		err = a.useKeyboard()
	}
	if deadline, ok := c.Deadline(); ok && err == nil && r.least(chords, a.keyboard) > time.Until(deadline).Seconds() {
		err = wire.Errorf(wire.CodeTooLarge, "%d keys cannot be typed within the timeout; nothing was typed", len(chords)).WithHint("raise timeout, or use push")
	}
	locked := false
	if err == nil {
		locked, err = a.checkCaps(r.Text)
	}
	if err == nil && r.Target().Given() {
		err = a.click(r.Target(), screen.Grip{Button: "left"}, 1, 0)
	}
	if err == nil && locked {
		err = a.unlockCaps()
	}
	if err != nil {
		return nil, err
	}
	return a.finish(a.press(chords, r.Pace))
}

// KeyRequest presses keys.
type KeyRequest struct {
	screen.KeyRequest
	OnVM
	Pace
}

// Validate reads the keys. Those that switch a console are allowed, as the console is the guest's.
func (r *KeyRequest) Validate() error {
	if len(r.Keys) == 0 || len(r.Keys) > maxKeys {
		return fmt.Errorf("give from 1 to %d keys", maxKeys)
	}
	for _, name := range r.Keys {
		if _, err := keys.Parse(name); err != nil && !layout.IsCapsLock(name) {
			return err
		}
	}
	return checkGuards(r.Guarded, "")
}

// Key presses keys in order.
func (v *VM) Key(c *tool.Call, r *KeyRequest) (_ *Outcome, err error) {
	chords := make([]layout.Chord, len(r.Keys))
	for i, name := range r.Keys {
		if chords[i], err = v.layout.Press(name); err != nil {
			return nil, wire.Errorf(wire.CodeInvalid, "%v; nothing was pressed", err)
		}
	}
	a, err := v.begin(c, r.Guarded)
	if err == nil {
		err = a.useKeyboard()
	}
	if err != nil {
		return nil, err
	}
	return a.finish(a.pressWatchingLight(chords, r.Pace))
}
