package input

import (
	"cmp"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop"
	"github.com/syl-tools/syl/tools/internal/ui/keys"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// Key first checks that the layout has every key, and that the focus is in the window of the obs, of expect_window, or
// else the one last launched, activated or clicked. It checks the focus again after each key. Then it waits as Click
// does.
var Key = desktop.NewOp(tool.Spec{
	Name: "key", Kind: wire.Action, Core: true, Input: []wire.Input{wire.InputKey},
	Summary: "Press keys in the focused window.", Example: "syl-input key ctrl+a Delete",
}, pressKeys)

// KeyRequest presses keys.
type KeyRequest struct {
	screen.KeyRequest
	desktop.OnDesktop
}

// Validate reads the keys.
func (r *KeyRequest) Validate() error {
	_, err := parseChords(r.Keys...)
	return cmp.Or(r.KeyRequest.Validate(), err)
}

// Assess judges the keys by where they go.
func (r *KeyRequest) Assess(c *tool.Call) (tool.Risk, error) {
	return assess(c, &r.OnDesktop, &Input{Keys: r.Keys})
}

func pressKeys(d *desktop.Session, c *tool.Call, r *KeyRequest) (*screen.Outcome, error) {
	chords, err := parseChords(r.Keys...)
	if err != nil {
		return nil, err
	}
	a, err := begin(d, c, r.Guarded)
	if err == nil {
		err = a.checkPressable(chords...)
	}
	if err == nil {
		err = a.AimKeys()
	}
	if err == nil {
		_, err = a.beforeKey(chords[0])
	}
	if err == nil {
		err = a.Dispatch()
	}
	if err == nil {
		err = a.tapAll(chords)
	}
	if err != nil {
		return nil, err
	}
	return a.Finish()
}

// tapAll checks before each chord but the first that it would still go where that one went.
func (a *action) tapAll(chords []keys.Chord) error {
	for i, chord := range chords {
		if i > 0 {
			if err := a.awaitKeyEffect(i, len(chords), "keys"); err != nil {
				return err
			}
			if _, err := a.beforeKey(chord); err != nil {
				return err
			}
		}
		a.SentKeys = true
		if err := a.Backend.Keyboard.Tap(a.Call, chord); err != nil {
			return err
		}
		a.keyDelay = 0
		if chord[len(chord)-1].Symbol == "Return" {
			a.keyDelay = desktop.ButtonDelay
		}
	}
	return nil
}
