package windows

import (
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/ui"
)

// Activate checks that the window is as the obs showed it, and waits until it has the focus.
var Activate = desktop.Own(tool.Spec{
	Name: "activate", Kind: wire.Action, Harmless: true, Summary: "Raise a window, and give it the focus.",
}, activate)

func activate(d *desktop.Session, c *tool.Call, r *WindowRequest) (*Arranged, error) {
	return arrange(d, c, r.Which, arrangement{
		change:    func(w backend.Window) error { return d.Backend.Windows.Activate(c, w.ID) },
		done:      func(w backend.Window) bool { return w.Focused },
		otherwise: wire.Errorf(ui.CodeUnfocused, "the window did not take the focus"),
	})
}
