package windows

import (
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop"
)

// ClipboardRead waits only for the app that owns the clipboard to hand its text over.
var ClipboardRead = desktop.Own(tool.Spec{Name: "clipboard_read", Kind: wire.Read, Summary: "Return the clipboard's text."}, clipboardRead)

// Clip is the clipboard's text, and every type in which its content is offered.
type Clip struct {
	Text  string   `json:"text"`
	Types []string `json:"types,omitempty"`
}

func clipboardRead(d *desktop.Session, c *tool.Call, _ *desktop.OnDesktop) (*Clip, error) {
	text, types, err := d.ClipboardText(c)
	return &Clip{text, types}, err
}
