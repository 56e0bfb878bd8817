package vm

import (
	"slices"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/guest"
	"github.com/syl-tools/syl/tools/syl-qmp/layout"
)

// lightWait is how long a guest gets to switch the light. One that has given the key another job never does.
const lightWait = 2 * time.Second

func (a *action) capsLock() (on, known bool, err error) {
	state, err := a.devices(a.c)
	on, known = state.capsLock()
	return on, known, err
}

// checkCaps reports whether Caps Lock is on, and notes if that is unknown and would change a text.
func (a *action) checkCaps(text string) (on bool, err error) {
	on, known, err := a.capsLock()
	if !known && strings.ToUpper(text) != strings.ToLower(text) {
		a.note = "QEMU does not show this guest's Caps Lock: check the case of what was typed. The key CapsLock switches it."
	}
	return on, err
}

// awaitLight reports whether the light of Caps Lock comes to be as wanted.
func (a *action) awaitLight(want bool) (reached bool, err error) {
	end := time.Now().Add(lightWait)
	err = guest.Await(a.c, func() (bool, error) {
		on, known, err := a.capsLock()
		reached = known && on == want
		return reached || time.Now().After(end), err
	})
	return reached, err
}

// unlockCaps turns Caps Lock off. Undoing it with Shift would not do, as the keys that it affects differ between systems.
func (a *action) unlockCaps() error {
	err := a.press([]layout.Chord{layout.CapsLock}, Pace{})
	off := false
	if err == nil {
		off, err = a.awaitLight(false)
	}
	if err == nil && !off {
		return tool.Proven(wire.Errorf(wire.CodeRefused, "the guest's Caps Lock is on, and stayed on when its key was pressed; nothing was typed").
			WithHint("turn it off in the guest's own way, which may be the key shift"))
	}
	a.note = "Caps Lock was on, and was turned off first."
	return err
}

// pressWatchingLight is press. If that switches Caps Lock it waits for the light, which the next text is typed by.
func (a *action) pressWatchingLight(chords []layout.Chord, pace Pace) error {
	switches := false
	for _, chord := range chords {
		switches = switches != slices.Equal(chord, layout.CapsLock)
	}
	if !switches {
		return a.press(chords, pace)
	}
	on, known, err := a.capsLock()
	if err == nil {
		err = a.press(chords, pace)
	}
	if err == nil && known {
		_, _ = a.awaitLight(!on) // the keys have arrived, whatever becomes of the wait
	}
	return err
}
