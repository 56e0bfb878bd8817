package input

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/deed"
	"github.com/syl-tools/syl/tools/internal/desktop"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/desktop/scene"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/internal/ui/keys"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// SetText first checks that the widget is as it was shown, and editable. Where the toolkit cannot set a text, it selects
// all and pastes. It waits as Click does, and then for the text to read back.
var SetText = desktop.NewOp(tool.Spec{
	Name: "set_text", Kind: wire.Action, Summary: "Replace a widget's text, and read it back.", Example: "syl-input set-text 'New title' --ref e12",
}, setText)

// SetTextRequest replaces a widget's text.
type SetTextRequest struct {
	Text string `json:"text" syl:"arg,required" help:"The new text; it may be empty"`
	Ref  string `json:"ref" syl:"required,log" help:"The widget"`
	screen.Guarded
	desktop.OnDesktop
}

// Validate refuses what D-Bus cannot carry.
func (r *SetTextRequest) Validate() error {
	if strings.ContainsRune(r.Text, 0) {
		return errors.New("the text cannot hold a NUL")
	}
	return nil
}

// Assess judges the widget.
func (r *SetTextRequest) Assess(c *tool.Call) (tool.Risk, error) {
	return assess(c, &r.OnDesktop, &Input{Into: screen.Target{Ref: r.Ref}, Pastes: true})
}

func setText(d *desktop.Session, c *tool.Call, r *SetTextRequest) (*screen.Outcome, error) {
	a, w, err := beginOnWidget(d, c, r.Guarded, r.Ref)
	if err != nil {
		return nil, err
	}
	if !w.States.Has(backend.Editable) {
		return nil, wire.Errorf(wire.CodeInvalid, "%s (%s) is not editable", r.Ref, w)
	}
	direct, err := d.Backend.Tree.CanSetText(c, w.ID)
	switch {
	case err != nil:
	case direct:
		if err = a.Dispatch(); err == nil {
			err = refusal(d.Backend.Tree.SetText(c, w.ID, r.Text))
		}
	case w.Secret() && r.Text != "":
		err = a.retype(r.Ref, r.Text)
	default:
		err = a.overwrite(r.Ref, r.Text)
	}
	if err != nil {
		return nil, err
	}
	out, err := a.Finish()
	if err != nil || w.Secret() {
		return out, err
	}
	has, readable := a.readBack(w, r.Text)
	if readable && has != r.Text {
		return out, tool.Proven(wire.Errorf(ui.CodeMismatch, "%s now holds %.200q, not the text that was given", r.Ref, has))
	}
	if readable {
		out.Effect = wire.EffectVerified
	}
	return out, nil
}

// readBack returns a widget's text once that is the one wanted, or has had its time: Chromium's tree lags its page.
func (a *action) readBack(w *scene.Widget, want string) (has string, readable bool) {
	for began := time.Now(); ; {
		has, _, err := a.Backend.Tree.Text(a.Call, w.ID)
		waited, app := time.Since(began), a.Backend.Programs.Process(w.Window.PID)
		late := waited > desktop.WorkLimit || (waited > desktop.RestLimit && !app.Busy())
		if err != nil || has == want || late {
			return has, err == nil
		}
		if tool.Pause(a.Call, desktop.FrameTime) != nil {
			return "", false
		}
	}
}

// retype is overwrite for a password, which stays off the clipboard.
func (a *action) retype(ref, password string) error {
	text, err := keys.Typable(password)
	if err != nil || slices.ContainsFunc(text, leavesField) {
		return wire.Errorf(wire.CodeInvalid, "a password field takes no tab, line end or other control character")
	}
	selectAll, _ := keys.Parse("ctrl+a")
	if err := a.checkPressable(selectAll); err != nil {
		return err
	}
	if a.layout != nil && a.layout.Missing(text) >= 0 {
		return a.errNoKeyFor("a character of the password").WithHint("nothing was typed, and a password is not put on the clipboard")
	}
	if _, err := a.focusTarget(screen.Target{Ref: ref}, anyWidget); err != nil {
		return err
	}
	if err := a.tap("ctrl+a"); err != nil {
		return err
	}
	a.focus = deed.InLine
	return a.typeText(text)
}

func (a *action) overwrite(ref, text string) error {
	saved, err := a.preparePaste()
	if err != nil {
		return err
	}
	if _, err := a.focusTarget(screen.Target{Ref: ref}, anyWidget); err != nil {
		return err
	}
	if err := a.tap("ctrl+a"); err != nil {
		return err
	}
	if text == "" {
		return a.tap("Delete")
	}
	defer func() { a.Call.Cleanup(a.RestoreClipboard(a.Call, saved)) }()
	return a.paste(text)
}
