package interact

import (
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/syl-browse/action"
	"github.com/syl-tools/syl/tools/syl-browse/browser"
	"github.com/syl-tools/syl/tools/syl-browse/locate"
	"github.com/syl-tools/syl/tools/syl-browse/page"
)

// field is an element that an action gives a value, as describeField in fields.js describes it.
type field struct {
	Kind     string        `json:"kind"`
	Secret   bool          `json:"secret"`
	Checked  bool          `json:"checked"`
	Disabled bool          `json:"disabled"`
	ReadOnly bool          `json:"readOnly"`
	Multiple bool          `json:"multiple"`
	Problem  *page.Problem `json:"problem"`

	page.Element `json:"-"`
	action       *action.Action
	patience     wire.Duration
}

var removed = &page.Problem{Code: wire.CodeStale, Message: "was removed or replaced"}

// step gives a field a value that it has been found to take.
type step func() error

func describeField(a *action.Action, e page.Element, patience wire.Duration) (*field, error) {
	f := &field{Element: e, action: a, patience: patience}
	if err := e.Call("describeField").Into(a.Ctx, f); err != nil {
		return nil, err
	}
	return f, e.Refusal(f.Problem)
}

func fieldOf(a *action.Action, t locate.Target, patience wire.Duration) (*field, error) {
	e, err := typingTarget(a, t, patience)
	if err != nil {
		return nil, err
	}
	if e.Doc == nil {
		return nil, wire.Errorf(wire.CodeNotFound, "no field has the focus").WithHint("give the field's ref or name")
	}
	return describeField(a, e, patience)
}

// actOnField is the whole of an action that plans one step for one field, and takes it.
func actOnField(b *browser.Browser, c *tool.Call, t locate.Target, waiting action.Waiting, plan func(*field) (step, error)) (*browser.Shown, error) {
	return action.Run(b, c, waiting.Settling, func(a *action.Action) error {
		f, err := fieldOf(a, t, waiting.Patience)
		if err != nil {
			return err
		}
		give, err := plan(f)
		if err != nil {
			return err
		}
		return give()
	})
}

// checkText is passed by every text on its way into a field, while nothing has been sent yet. The text is
// masked from then on.
func (f *field) checkText(text string, appending bool) error {
	secrets := &f.action.Browser.Secrets
	secrets.AddFilled(text)
	if f.Secret {
		secrets.AddPassword(text)
	}
	if f.ReadOnly {
		return wire.Errorf("read_only", "%s is read-only", f.Ref)
	}
	return f.Check(f.action.Ctx, "refusalOf", text, appending)
}

// set gives a value from inside the page: to a control whose popup no input event reaches, or a secret.
// Setter and reader are methods of fields.js.
func (f *field) set(setter string, value any, reader string) error {
	a := f.action
	if _, err := a.Aim(f.Element, f.patience, action.Enabled); err != nil {
		return err
	}
	if err := a.Dispatch(); err != nil {
		return err
	}
	var refused *page.Problem
	if err := action.Delivered(f.Call(setter, value).Into(a.Ctx, &refused)); err != nil {
		return err
	}
	if refused != nil {
		return tool.Proven(f.Refusal(refused))
	}
	return f.readBack(reader, value)
}

// readBack asks a method of fields.js whether the field is as it should be: now, and again once the
// page has settled, since a framework may take a value only to put the old one back.
func (f *field) readBack(method string, args ...any) error {
	// held is nil if the field is gone.
	read := func() (held *bool, err error) {
		err = f.Call(method, args...).Into(f.action.Ctx, &held)
		return held, action.Delivered(err)
	}
	if f.Kind == "text" {
		if err := f.action.NoteTimers(f.Element); err != nil {
			return err
		}
	}
	early, err := read()
	f.action.Verify(func() error {
		held, err := read()
		if held == nil && early != nil && !*early {
			held = early
		}
		switch {
		case err != nil:
			return err
		case held == nil:
			return action.ErrUnread
		case !*held:
			return tool.Proven(wire.Errorf(ui.CodeMismatch, "%s does not hold what it was given", f.Ref).WithHint("the page refused or reformatted it: see what it holds"))
		}
		return nil
	})
	return err
}
