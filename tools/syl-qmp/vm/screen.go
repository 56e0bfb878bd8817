package vm

import (
	"errors"
	"fmt"
	"image"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/guest"
	"github.com/syl-tools/syl/tools/internal/ocr"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
	"github.com/syl-tools/syl/tools/syl-qmp/machine"
)

// look is the screen at one moment, and the part of it that the caller was shown.
type look struct {
	pixels *image.RGBA
	view   screen.View
}

func (l look) show(c *tool.Call) (*screen.Picture, error) {
	saved, err := l.view.Save(c, l.view.Encode(l.pixels))
	if err != nil {
		return nil, err
	}
	c.Remember(l)
	return &screen.Picture{Frame: saved}, nil
}

// screen explains a picture that could not be had, and tries again if it was only the connection that had died.
func (v *VM) screen(c *tool.Call) (*image.RGBA, error) {
	pixels, err := v.Screen(c)
	if err == nil || c.Err() != nil {
		return pixels, err
	}
	if status, unknown := v.Status(c); unknown == nil && status == machine.Off {
		return nil, notRunning(status)
	} else if wire.HasCode(err, wire.CodeConnectionLost) {
		return v.Screen(c)
	}
	return nil, err
}

// changes returns what differs within an area. A text console's cursor is an underline, and counts as a caret.
func changes(was, is *image.RGBA, within image.Rectangle) screen.Patches {
	patches := screen.Compare(was, is, within, 1)
	for i, patch := range patches {
		if patch.Area.Dx() <= 9 && patch.Area.Dy() <= 3 {
			patches[i].Caret = true
		}
	}
	return patches
}

func differ(was, is *image.RGBA) (bool, error) {
	return !changes(was, is, is.Rect).Bounds().Empty(), nil
}

// ShotRequest takes a picture.
type ShotRequest struct {
	screen.ShotRequest
	OnVM
}

// Validate refuses what only a desktop has.
func (r *ShotRequest) Validate() error {
	if r.Window != "" || (r.Output != "" && r.Output != "0") {
		return errors.New("a picture is of the guest's first screen or a region of it, not of a window or another output")
	}
	return r.Region.Check()
}

// Shot takes a picture.
func (v *VM) Shot(c *tool.Call, r *ShotRequest) (*screen.Picture, error) {
	c.Observe()
	pixels, err := v.screen(c)
	if err != nil {
		return nil, err
	}
	view, err := screen.ViewFor(c, r.ShotRequest, pixels.Rect)
	if err != nil {
		return nil, err
	}
	return look{pixels, view}.show(c)
}

// Look shows the screen beside a stale refusal.
func (v *VM) Look(c *tool.Call) (any, error) { return v.Shot(c, &ShotRequest{}) }

// count is how often a text shows.
func (v *VM) count(c *tool.Call, pixels *image.RGBA, text string) (int, error) {
	lines, _, err := v.reader.Read(c, pixels, pixels.Rect, 1, tool.Setting("SYL_OCR_LANG"))
	return screen.Count(lines, text), err
}

// await returns the screen once it shows a text more than a number of times.
func (v *VM) await(c *tool.Call, text string, times int) (pixels *image.RGBA, err error) {
	look := func() (ui.Sight, error) {
		now, err := v.screen(c)
		if err != nil || (pixels != nil && changes(pixels, now, now.Rect).Bounds().Empty()) {
			return ui.NotYet, err
		}
		pixels = now
		n, err := v.count(c, pixels, text)
		if n > times {
			return ui.Shows, err
		}
		return ui.NotYet, err
	}
	err = ui.Until(look, guest.Backoff(c), 0)
	return pixels, err
}

// WaitRequest waits for a text.
type WaitRequest struct {
	OnVM
	Text string `json:"text" syl:"arg,required" help:"The text that is to show"`
}

// Validate wants a text.
func (r *WaitRequest) Validate() error {
	if strings.TrimSpace(r.Text) == "" {
		return errors.New("there is no text to wait for")
	}
	return nil
}

// Wait returns a picture once it shows a text.
func (v *VM) Wait(c *tool.Call, r *WaitRequest) (*screen.Picture, error) {
	if err := ocr.Check(); err != nil {
		return nil, err
	}
	c.Observe()
	pixels, err := v.await(c, r.Text, 0)
	if err != nil {
		return nil, fmt.Errorf("the text did not show: %w", err)
	}
	return look{pixels, screen.ViewOf(pixels.Rect, c.FromModel())}.show(c)
}
