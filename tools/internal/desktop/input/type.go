package input

import (
	"fmt"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/desktop/scene"
	"github.com/syl-tools/syl/tools/internal/ui/keys"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// Type first checks that the layout or the clipboard can give every character, and then the target as Click does, or
// without one the focus as Key does. It checks the focus again every few characters. It waits as Click does, and reads
// the text back where the app allows.
var Type = desktop.NewOp(tool.Spec{
	Name: "type", Kind: wire.Action, Core: true, Input: []wire.Input{wire.InputText, wire.InputPaste}, Timeout: 2 * time.Minute,
	Summary: "Type text into the focused window, or into a widget after clicking it.", Example: "syl-input type 'héllo ✓ 日本'",
}, typeInto)

// TypeRequest types.
type TypeRequest struct {
	screen.TypeRequest
	desktop.OnDesktop
}

// Assess judges the text by where it goes. On a private desktop that concerns only the agent's terminals.
func (r *TypeRequest) Assess(c *tool.Call) (tool.Risk, error) {
	input := &Input{Text: r.Text, Into: r.Target(), Pastes: r.Paste}
	risk, err := assess(c, &r.OnDesktop, input)
	if err != nil || desktop.IsReal(c) || !c.FromAgent() {
		return risk, err
	}
	verdict, err := Judge.Ask(c, &JudgeRequest{Input: input})
	if err != nil {
		return risk, err
	}
	return tool.Risk{Ask: len(verdict.Reasons) > 0, Reasons: verdict.Reasons}, nil
}

func typeInto(d *desktop.Session, c *tool.Call, r *TypeRequest) (*screen.Outcome, error) {
	text, err := keys.Typable(r.Text)
	if err != nil {
		return nil, err
	}
	a, err := begin(d, c, r.Guarded)
	if err == nil {
		err = a.readLayout()
	}
	if err != nil {
		return nil, err
	}
	var saved map[string][]byte
	var lacks *wire.Error
	accept := anyWidget
	if a.layout != nil && !r.Paste && a.layout.Missing(text) >= 0 {
		lacks = a.errNoKeyFor(fmt.Sprintf("character %d of the text", a.layout.Missing(text)+1))
		accept = func(focus *scene.Widget) error { return a.takesPaste(focus, text, lacks) }
	}
	if r.Paste || lacks != nil {
		saved, err = a.preparePaste()
		if err != nil && lacks != nil {
			return nil, lacks.WithHint("nothing was typed, nor can it be pasted: %v", err)
		}
		if err != nil {
			return nil, err
		}
	}
	focus, err := a.focusTarget(r.Target(), func(focus *scene.Widget) error {
		if err := accept(focus); err != nil || r.Paste {
			return err
		}
		return a.foreseeFirstKey(text, focus)
	})
	if err != nil {
		return nil, err
	}
	a.focus = focusOf(focus)
	had, readable := a.content(focus)
	a.multiline = focus != nil && focus.States.Has(backend.MultiLine)
	if focus != nil {
		a.keyDelay = desktop.ButtonDelay
	}
	switch {
	case r.Paste:
		err = a.paste(string(text))
	case lacks != nil:
		err = a.typeOrPaste(text)
	default:
		err = a.typeText(text)
	}
	if saved != nil {
		c.Cleanup(d.RestoreClipboard(c, saved))
	}
	if err != nil {
		return nil, err
	}
	out, err := a.Finish()
	if err != nil || !readable {
		return out, err
	}
	if has, ok := a.content(focus); ok && gained(had, has, string(text)) {
		out.Effect = wire.EffectVerified
	}
	return out, nil
}

// gained reports whether a field has taken a text: in place of all that it had, or once more than it had it.
func gained(had, has, text string) bool {
	return has != had && (has == text || strings.Count(has, text) > strings.Count(had, text))
}

// content returns the text of a widget that can be read back.
func (a *action) content(w *scene.Widget) (string, bool) {
	if w == nil || w.Secret() || !w.States.Has(backend.Editable) {
		return "", false
	}
	text, ok, err := a.Backend.Tree.Text(a.Call, w.ID)
	return text, ok && err == nil
}
