// Package capture is the ops of syl-capture: the pixels of a desktop. Each op is in the file of its name. Those with a
// region take an obs, since a region is in that picture's pixels.
package capture

import (
	"github.com/syl-tools/syl/lib/frame"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// Shot checks that the part is on the screen, and waits only for the next frame.
var Shot = desktop.NewOp(tool.Spec{
	Name: "shot", Kind: wire.Read, Watch: wire.WatchPicture, Overview: true, Image: true, AnySurface: true,
	Summary: "Take a picture of an output, a window or a region.", Example: "syl-capture shot --window Calculator --out calc.png",
}, shot)

// ShotRequest takes a picture.
type ShotRequest struct {
	screen.ShotRequest
	desktop.OnDesktop
}

func shot(d *desktop.Session, c *tool.Call, r *ShotRequest) (*screen.Picture, error) {
	return shoot(d, c, desktop.Part{Part: r.Part}, r.Fit || c.FromModel())
}

func shoot(d *desktop.Session, c *tool.Call, p desktop.Part, fit bool) (*screen.Picture, error) {
	now, v, err := d.Observe(c, p, fit)
	if err != nil {
		return nil, err
	}
	// A provider would shrink it, and the model's clicks would drift.
	if c.FromModel() && frame.Fit(v.Bounds.Size()) < 1 {
		return nil, wire.Errorf(wire.CodeTooLarge, "the region has %dx%d pixels, more than a model sees unscaled", v.Bounds.Dx(), v.Bounds.Dy()).
			WithHint("zoom into a smaller one")
	}
	d.RememberShown(c, now, v)
	picture, err := now.Picture(c, v)
	return &picture, err
}
