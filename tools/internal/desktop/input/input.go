// Package input is the ops of syl-input: a desktop's pointer, keyboard and widgets. Each op is in the file of
// its name, and the other files have the steps that several share.
package input

import (
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/tools/internal/deed"
	"github.com/syl-tools/syl/tools/internal/desktop"
	"github.com/syl-tools/syl/tools/internal/ui/keys"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// action is an action that sends input.
type action struct {
	*desktop.Action
	// focus is what is known of where keys go.
	focus deed.Focus
	// hovered says that the pointer has rested there, and Before is from after that.
	hovered bool
	// multiline says that Enter only begins a new line.
	multiline bool
	// keyDelay is how long a key that may open or close a window gets to do so.
	keyDelay time.Duration
	// layout is the desktop's keyboard layout, if keys must go by that.
	layout *keys.Layout
	// unlocked is when the screen was last seen not to be locked.
	unlocked time.Time
}

func begin(d *desktop.Session, c *tool.Call, guards screen.Guarded) (*action, error) {
	unlocked := time.Now() // the session has just checked
	a, err := d.Begin(c, guards)
	return &action{Action: a, unlocked: unlocked}, err
}
