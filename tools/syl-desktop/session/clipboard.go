package session

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desk"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// textTypes is the names under which apps offer and want text, the best first. Under the others GTK ends lines with CRLF.
var textTypes = []string{"UTF8_STRING", "text/plain;charset=utf-8", "text/plain"}

func asText(text string) map[string][]byte {
	content, data := map[string][]byte{}, []byte(text)
	for _, mediaType := range textTypes {
		content[mediaType] = data
	}
	return content
}

func (d *Desktop) clipboardText(ctx context.Context) (text string, types []string, err error) {
	types, err = d.seat.Clipboard.Types(ctx)
	for _, mediaType := range textTypes {
		if err == nil && slices.Contains(types, mediaType) {
			data, err := d.seat.Clipboard.Read(ctx, mediaType)
			return strings.ToValidUTF8(string(data), "\ufffd"), types, err
		}
	}
	return "", types, err
}

func (d *Desktop) saveClipboard(ctx context.Context) (map[string][]byte, error) {
	const maxTypes = 64
	types, err := d.seat.Clipboard.Types(ctx)
	saved := map[string][]byte{}
	for i := 0; i < min(len(types), maxTypes) && err == nil; i++ {
		saved[types[i]], err = d.seat.Clipboard.Read(ctx, types[i])
	}
	if err != nil {
		return nil, fmt.Errorf("the clipboard could not be saved, so nothing was pasted: %w", err)
	}
	return saved, nil
}

// restoreClipboard works after a cancel too.
func (d *Desktop) restoreClipboard(ctx context.Context, saved map[string][]byte) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	_, err := d.seat.Clipboard.Write(ctx, saved)
	return err
}

// Clip is the clipboard's text, and every type in which its content is offered.
type Clip struct {
	Text  string   `json:"text"`
	Types []string `json:"types,omitempty"`
}

// ClipboardRead returns the clipboard.
func (d *Desktop) ClipboardRead(c *tool.Call, _ *desk.OnDesktop) (*Clip, error) {
	text, types, err := d.clipboardText(c)
	return &Clip{text, types}, err
}

// ClipRequest fills the clipboard.
type ClipRequest struct {
	desk.OnDesktop
	Text string `json:"text" syl:"arg,required" help:"Empty text clears it"`
}

// ClipboardWrite puts text on the clipboard, and reads it back.
func (d *Desktop) ClipboardWrite(c *tool.Call, r *ClipRequest) (*screen.Outcome, error) {
	content := asText(r.Text)
	if r.Text == "" {
		content = nil
	}
	if lack, ok := d.seat.Clipboard.(backend.Lack); ok {
		return nil, lack.Err()
	}
	a := &action{Desktop: d, c: c}
	if d.guest != nil {
		if err := a.giveWay(); err != nil {
			return nil, err
		}
	}
	if err := a.proceed(); err != nil {
		return nil, err
	}
	if _, err := d.seat.Clipboard.Write(c, content); err != nil {
		return nil, err
	}
	text, _, err := d.clipboardText(c)
	if err == nil && text != r.Text {
		return nil, tool.Proven(wire.Errorf(ui.CodeMismatch, "an app replaced the clipboard at once"))
	}
	return &screen.Outcome{Effect: wire.EffectVerified}, err
}
