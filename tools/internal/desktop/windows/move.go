package windows

import (
	"image"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// Move checks that the window is as the obs showed it, and that it would stay on the screen. It waits until the window
// is there.
var Move = desktop.Own(tool.Spec{Name: "move", Kind: wire.Action, Harmless: true, Summary: "Move a window's top left corner."}, move)

// MoveRequest moves a window's corner.
type MoveRequest struct {
	Which
	Place
}

func move(d *desktop.Session, c *tool.Call, r *MoveRequest) (*Arranged, error) {
	to := image.Pt(r.X, r.Y)
	return arrange(d, c, r.Which, arrangement{
		check: func(a *desktop.Action) error {
			if !a.Window.Area.Add(to.Sub(a.Window.Area.Min)).Overlaps(a.Start.Layout()) {
				return wire.Errorf(wire.CodeInvalid, "that is off the screen, which is %s", screen.BoxOf(a.Start.Layout()))
			}
			return nil
		},
		change:    func(w backend.Window) error { return d.Backend.Windows.Move(c, w, to) },
		done:      func(w backend.Window) bool { return w.ID != 0 && w.Area.Min == to },
		otherwise: wire.Errorf(ui.CodeMismatch, "the window is not where it was sent"),
	})
}
