package browser

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/chromedp/cdproto/input"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/internal/vault"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

// field is an element, as describeField in fields.js describes it.
type field struct {
	element  `json:"-"`
	Kind     string   `json:"kind"`
	Secret   bool     `json:"secret"`
	Checked  bool     `json:"checked"`
	Disabled bool     `json:"disabled"`
	ReadOnly bool     `json:"readOnly"`
	Multiple bool     `json:"multiple"`
	Problem  *problem `json:"problem"`
}

func (a *action) field(e element) (field, error) {
	f := field{element: e}
	if err := e.doc.send("describeField", e.id).into(a.ctx, &f); err != nil {
		return f, err
	}
	return f, a.refusal(e, e.doc, f.Problem)
}

func (a *action) fieldOf(ref string) (field, error) {
	e, err := a.resolve(ref)
	if err != nil {
		return field{}, err
	}
	return a.field(e)
}

// admit is passed by every text on its way into a field, while nothing has been sent yet.
func (a *action) admit(f field, text string, appending bool) error {
	if a.secrets.filled.add(text); f.Secret {
		a.secrets.passwords.add(text)
	}
	if f.ReadOnly {
		return wire.Errorf("read_only", "%s is read-only", f.ref)
	}
	return a.ask(a.ctx, f.element, "refusalOf", text, appending)
}

// plan checks that a field can take a value, and returns the step that gives it.
func (a *action) plan(f field, value string, patience wire.Duration) (func() error, error) {
	switch f.Kind {
	case "text":
		return a.planText(f, value, patience)
	case "picker":
		return func() error { return a.set(f.element, patience, "setPicker", value, "holds") }, a.admit(f, value, false)
	case "select":
		return a.planChoice(f, []string{value}, patience)
	case "toggle", "radio":
		on, err := strconv.ParseBool(value)
		if err != nil {
			return nil, wire.Errorf(wire.CodeInvalid, "%s takes true or false", f.ref)
		}
		return a.planCheck(f, on, patience)
	case "file":
		return nil, wire.Errorf(wire.CodeInvalid, "%s takes files", f.ref).WithHint("use upload")
	}
	return nil, wire.Errorf(wire.CodeInvalid, "%s is not a field", f.ref)
}

// planText has a secret inserted inside the field's own document. Input events go to whichever frame has
// the focus when they arrive, and a frame of another origin can take it.
func (a *action) planText(f field, value string, patience wire.Duration) (_ func() error, err error) {
	setter := ""
	if vault.Mentions(value) {
		if value, err = a.unseal(f, value); err != nil {
			return nil, err
		}
		setter = "insertConcealed"
	} else if f.Secret && value != "" {
		setter = "insertHere"
	}
	return func() error {
		if setter != "" {
			return a.set(f.element, patience, setter, value, "holds")
		}
		return a.insert(f.element, value, patience)
	}, a.admit(f, value, false)
}

// insert replaces a field's text as pasting would, which frameworks and editors all follow.
func (a *action) insert(e element, value string, patience wire.Duration) error {
	if err := a.focus(e, patience, "all"); err != nil {
		return err
	}
	first, gesture := "beforeinput", func() []devtools.Ack {
		return []devtools.Ack{devtools.Send(a.tab.session, input.InsertText, input.InsertTextParams{Text: value})}
	}
	if value == "" {
		first, gesture = "keydown", func() []devtools.Ack { return chord{key: namedKeys()["backspace"]}.send(a.tab.session) }
	}
	if err := a.guarded(e, first, gesture); err != nil {
		return err
	}
	return a.readBack(e, "holds", value, false)
}

// set gives a value from inside the page: to a control whose popup no input event reaches, or a secret.
func (a *action) set(e element, patience wire.Duration, setter string, value any, reader string) error {
	if _, err := a.aim(e, patience, true); err != nil {
		return err
	}
	if err := a.dispatch(); err != nil {
		return err
	}
	var refused *problem
	if err := delivered(e.doc.send(setter, e.id, value).into(a.ctx, &refused)); err != nil {
		return err
	}
	if refused != nil {
		return tool.Proven(a.refusal(e, e.doc, refused))
	}
	return a.readBack(e, reader, value)
}

// errUnread says that a field went away with the input, as on a form that submits itself.
var errUnread = errors.New("the field is gone")

// readBack asks a method of fields.js whether the field is as it should be: now, and again once the
// page has settled, since a framework may take a value only to put the old one back.
func (a *action) readBack(e element, method string, args ...any) error {
	read := func() (held *bool, err error) {
		err = e.doc.send(method, append([]any{e.id}, args...)...).into(a.ctx, &held)
		return held, delivered(err)
	}
	early, err := read()
	earlier := a.verify
	a.verify = func() error {
		var before error
		if earlier != nil {
			if before = earlier(); before != nil && !errors.Is(before, errUnread) {
				return before
			}
		}
		held, err := read()
		if held == nil && early != nil && !*early {
			held = early
		}
		switch {
		case err != nil:
			return err
		case held == nil:
			return errUnread
		case !*held:
			return tool.Proven(wire.Errorf(ui.CodeMismatch, "%s does not hold what it was given", e.ref).WithHint("the page refused or reformatted it: see what it holds"))
		}
		return before
	}
	return err
}

// FillRequest replaces what a field holds.
type FillRequest struct {
	Target
	Value string `json:"value" syl:"arg,required"`
	patient
}

// Fill fills one field.
func (b *Browser) Fill(c *tool.Call, r *FillRequest) (*Shown, error) {
	return b.FillForm(c, &FormRequest{Fields: []Entry{{r.Ref, r.Value}}, patient: r.patient})
}

// Entry is one field of a form.
type Entry struct {
	Ref   string `json:"ref" syl:"required"`
	Value string `json:"value" syl:"required"`
}

// FormRequest fills several fields.
type FormRequest struct {
	Fields []Entry `json:"fields" syl:"arg,required"`
	patient
}

const maxFields = 200

// Validate bounds the form.
func (r *FormRequest) Validate() error {
	if len(r.Fields) > maxFields {
		return wire.Errorf(wire.CodeTooLarge, "a form has up to %d fields", maxFields)
	}
	return nil
}

// Assess gives the origin of the fields, which must all have the same.
func (r *FormRequest) Assess(c *tool.Call) (tool.Risk, error) {
	refs := make([]string, len(r.Fields))
	for i, entry := range r.Fields {
		refs[i] = entry.Ref
	}
	return assess(c, refs...)
}

// FillForm checks every field before it fills the first.
func (b *Browser) FillForm(c *tool.Call, r *FormRequest) (*Shown, error) {
	return b.act(c, r.afterwards, func(a *action) error {
		steps := make([]func() error, len(r.Fields))
		for i, entry := range r.Fields {
			f, err := a.fieldOf(entry.Ref)
			if err == nil {
				steps[i], err = a.plan(f, entry.Value, r.Patience)
			}
			if err != nil {
				return err
			}
		}
		for i, step := range steps {
			sent := a.inputs
			err := step()
			if err != nil && a.inputs == sent && c.Err() == nil && !errors.Is(err, devtools.ErrLost) {
				err = tool.Proven(err) // the fields before it are done, and nothing was sent to this one
			}
			if err != nil && i > 0 {
				return fmt.Errorf("after %d of %d fields: %w", i, len(steps), err)
			} else if err != nil {
				return err
			}
		}
		return nil
	})
}
