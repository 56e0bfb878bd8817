package windows

import (
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/ui"
)

// CloseWindow checks that the window is as the obs showed it, and waits until it has gone or its app has opened another,
// as to ask a question.
var CloseWindow = desktop.Own(tool.Spec{Name: "close_window", Kind: wire.Action, Summary: "Ask a window to close."}, closeWindow)

// CloseRequest closes a window.
type CloseRequest struct{ WindowRequest }

// Assess asks on the real desktop. Whoever approves takes the focus, so there the window must be named, or seen.
func (r *CloseRequest) Assess(c *tool.Call) (tool.Risk, error) {
	risk, err := r.WindowRequest.Assess(c)
	if _, _, obs := c.Subject(); err == nil && desktop.IsReal(c) && r.Window+obs == "" {
		err = wire.Errorf(wire.CodeInvalid, "on the real desktop, name the window to close")
	}
	if desktop.IsReal(c) {
		risk.Ask, risk.Reasons = true, []string{"it closes a window of the user's"}
	}
	return risk, err
}

func closeWindow(d *desktop.Session, c *tool.Call, r *CloseRequest) (*Arranged, error) {
	return arrange(d, c, r.Which, arrangement{
		change:    func(w backend.Window) error { return d.Backend.Windows.Close(c, w.ID) },
		done:      func(w backend.Window) bool { return w.ID == 0 },
		otherwise: wire.Errorf(ui.CodeMismatch, "the window was asked to close, and is still open").WithHint("its app may be asking something: look"),
	})
}
