package capture

import (
	"image"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// WaitChange checks the part as Shot does, and waits until it differs from the obs, or without one from now. A blinking
// caret is no change.
var WaitChange = desktop.NewOp(tool.Spec{
	Name: "wait_change", Kind: wire.Read, Waits: true, Overview: true, Image: true, AnySurface: true,
	Summary: "Wait until a part of the screen differs from the obs, or from now.", Example: "syl-capture shot --window Build | syl-capture wait-change -",
}, waitChange)

// Waited is the picture at the end of a wait, and the bounds of what changed in it.
type Waited struct {
	screen.Picture
	Changed screen.Box `json:"changed,omitempty"`
}

func waitChange(d *desktop.Session, c *tool.Call, r *desktop.Part) (*Waited, error) {
	now, v, err := d.Observe(c, *r, c.FromModel())
	if err != nil {
		return nil, err
	}
	before, _, _ := desktop.Seen(c)
	if before == nil {
		before = now
	}
	for ; err == nil; now, err = d.NextLook(c, now, nil) {
		if changed := now.ChangesSince(before, v.Area()).Bounds(); !changed.Empty() {
			return waited(d, c, v, changed)
		}
	}
	return nil, err
}

// waited looks once more, since actions that ran during the wait have spent the obs that it began with.
func waited(d *desktop.Session, c *tool.Call, v screen.View, changed image.Rectangle) (*Waited, error) {
	c.Observe()
	now, err := d.TakeLook(c)
	if err != nil {
		return nil, err
	}
	desktop.NotePartial(now, c, v.Area())
	d.RememberShown(c, now, v)
	picture, err := now.Picture(c, v)
	return &Waited{Picture: picture, Changed: v.Box(changed)}, err
}
