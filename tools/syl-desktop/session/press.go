package session

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/deed"
	"github.com/syl-tools/syl/tools/internal/desk"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/internal/ui/keys"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// byTree begins an action that goes to the widget itself, and so needs no clear way to it.
func (d *Desktop) byTree(c *tool.Call, guards screen.Guarded, ref string) (*action, *widget, error) {
	a, err := d.begin(c, guards)
	if err != nil {
		return nil, nil, err
	}
	_, w, err := a.widget(ref)
	if err != nil {
		return nil, nil, err
	}
	a.window = w.window
	return a, w, a.fresh()
}

func refusal(err error) error {
	if errors.Is(err, backend.ErrRefused) {
		return tool.Proven(err)
	}
	return err
}

// Press performs a widget's own action.
func (d *Desktop) Press(c *tool.Call, r *desk.PressRequest) (*screen.Outcome, error) {
	a, w, err := d.byTree(c, r.Guarded, r.Ref)
	if err != nil {
		return nil, err
	}
	names, err := d.seat.Tree.Actions(c, w.ID)
	if err != nil {
		return nil, err
	}
	// GTK 4 lists the commands of a widget and its ancestors too, as group.name. None of those is a default.
	i := slices.IndexFunc(names, func(name string) bool {
		return strings.EqualFold(name, r.Action) || (r.Action == "" && !strings.Contains(name, "."))
	})
	if i < 0 {
		return nil, wire.Errorf(wire.CodeNotFound, "%s (%s) has no action %s", r.Ref, w, cmp.Or(r.Action, "of its own")).
			WithHint("click it; its actions are: %s", cmp.Or(strings.Join(names, ", "), "none"))
	}
	if err := a.beforeOwnAction(w); err != nil {
		return nil, err
	}
	if err := a.dispatch(); err != nil {
		return nil, err
	}
	if err := d.seat.Tree.Do(c, w.ID, i); err != nil {
		if errors.Is(err, backend.ErrRefused) {
			c.NotDone()
		}
		return nil, refusal(err)
	}
	if !a.hurried() {
		a.guards.Settle = max(a.guards.Settle, wire.Duration(buttonDelay))
	}
	return a.finish()
}

// SetText replaces a widget's text. Where the toolkit has no way to, it selects all and pastes.
func (d *Desktop) SetText(c *tool.Call, r *desk.SetTextRequest) (*screen.Outcome, error) {
	a, w, err := d.byTree(c, r.Guarded, r.Ref)
	if err != nil {
		return nil, err
	}
	if !w.States.Has(backend.Editable) {
		return nil, wire.Errorf(wire.CodeInvalid, "%s (%s) is not editable", r.Ref, w)
	}
	direct, err := d.seat.Tree.CanSetText(c, w.ID)
	switch {
	case err != nil:
	case direct:
		if err = a.dispatch(); err == nil {
			err = refusal(d.seat.Tree.SetText(c, w.ID, r.Text))
		}
	case w.Secret() && r.Text != "":
		err = a.retype(r.Ref, r.Text)
	default:
		err = a.overwrite(r.Ref, r.Text)
	}
	if err != nil {
		return nil, err
	}
	out, err := a.finish()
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
func (a *action) readBack(w *widget, want string) (has string, readable bool) {
	for began := time.Now(); ; {
		has, _, err := a.seat.Tree.Text(a.c, w.ID)
		late := time.Since(began) > restLimit && (!a.seat.Programs.Process(w.window.PID).Busy() || time.Since(began) > workLimit)
		if err != nil || has == want || late {
			return has, err == nil
		}
		if tool.Pause(a.c, frameTime) != nil {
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
	if err := a.pressable(selectAll); err != nil {
		return err
	}
	if a.layout != nil && a.layout.Missing(text) >= 0 {
		return a.lacking("a character of the password").WithHint("nothing was typed, and a password is not put on the clipboard")
	}
	if _, err := a.enter(screen.Target{Ref: ref}, anyWidget); err != nil {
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
	if _, err := a.enter(screen.Target{Ref: ref}, anyWidget); err != nil {
		return err
	}
	if err := a.tap("ctrl+a"); err != nil {
		return err
	}
	if text == "" {
		return a.tap("Delete")
	}
	defer func() { a.c.Cleanup(a.restoreClipboard(a.c, saved)) }()
	return a.paste(text)
}
