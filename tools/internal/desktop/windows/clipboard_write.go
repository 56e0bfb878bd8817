package windows

import (
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// ClipboardWrite first checks that the desktop has a clipboard, and yields to a person on the real one. It reads the
// text back.
var ClipboardWrite = desktop.Own(tool.Spec{Name: "clipboard_write", Kind: wire.Action, Summary: "Put text on the clipboard."}, clipboardWrite)

// ClipRequest fills the clipboard.
type ClipRequest struct {
	desktop.OnDesktop
	Text string `json:"text" syl:"arg,required" help:"Empty text clears it"`
}

func clipboardWrite(d *desktop.Session, c *tool.Call, r *ClipRequest) (*screen.Outcome, error) {
	content := desktop.AsText(r.Text)
	if r.Text == "" {
		content = nil
	}
	if lack, ok := d.Backend.Clipboard.(backend.Lack); ok {
		return nil, lack.Err()
	}
	a, err := d.BeginWithoutLook(c)
	if err != nil {
		return nil, err
	}
	if err := a.Proceed(); err != nil {
		return nil, err
	}
	if _, err := d.Backend.Clipboard.Write(c, content); err != nil {
		return nil, err
	}
	text, _, err := d.ClipboardText(c)
	if err == nil && text != r.Text {
		return nil, tool.Proven(wire.Errorf(ui.CodeMismatch, "an app replaced the clipboard at once"))
	}
	return &screen.Outcome{Effect: wire.EffectVerified}, err
}
