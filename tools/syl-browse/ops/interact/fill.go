package interact

import (
	"strconv"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/vault"
	"github.com/syl-tools/syl/tools/syl-browse/action"
	"github.com/syl-tools/syl/tools/syl-browse/browser"
	"github.com/syl-tools/syl/tools/syl-browse/gesture"
)

// Fill first checks that the field takes the value, and waits for it as click does. It replaces what the field
// holds, waits for the page to settle, and reads the value back.
var Fill = browser.Op(tool.Spec{
	Name: "fill", Kind: wire.Action, Core: true,
	Summary: "Set a field, select or checkbox (true/false).", Example: "syl-browse fill e3 'Ada Lovelace'",
}, fill)

type fillRequest struct {
	oneElement
	Value string `json:"value" syl:"arg,required"`
	action.Waiting
}

func fill(b *browser.Browser, c *tool.Call, r *fillRequest) (*browser.Shown, error) {
	return fillForm(b, c, &formRequest{Fields: []entry{{r.Ref, r.Value}}, Waiting: r.Waiting})
}

// planFill checks that a field of any kind can take a value, and returns the step that gives it.
func (f *field) planFill(value string) (step, error) {
	switch f.Kind {
	case "text":
		return f.planText(value)
	case "picker":
		return func() error { return f.set("setPicker", value, "holds") }, f.checkText(value, false)
	case "select":
		return f.planSelect([]string{value})
	case "toggle", "radio":
		on, err := strconv.ParseBool(value)
		if err != nil {
			return nil, wire.Errorf(wire.CodeInvalid, "%s takes true or false", f.Ref)
		}
		return f.planCheck(on)
	case "file":
		return nil, wire.Errorf(wire.CodeInvalid, "%s takes files", f.Ref).WithHint("use upload")
	}
	return nil, wire.Errorf(wire.CodeInvalid, "%s is not a field", f.Ref)
}

// planText has a secret inserted inside the field's own document. Input events go to whichever frame has
// the focus when they arrive, and a frame of another origin can take it.
func (f *field) planText(value string) (give step, err error) {
	switch {
	case vault.Mentions(value):
		if value, err = f.unseal(value); err != nil {
			return nil, err
		}
		give = func() error { return f.set("insertConcealed", value, "holds") }
	case f.Secret && value != "":
		give = func() error { return f.set("insertHere", value, "holds") }
	default:
		give = func() error { return f.insert(value) }
	}
	return give, f.checkText(value, false)
}

// unseal puts in the secrets that a value names, if they are bound to the field's own frame.
func (f *field) unseal(value string) (string, error) {
	place := vault.Place{Origin: f.Doc.Origin(), Hidden: f.Secret}
	if f.Doc.Sandboxed() {
		place.Origin = "a sandboxed frame"
	}
	return f.action.Browser.Secrets.Unseal(f.action.Call, value, place)
}

// insert replaces the field's text as pasting would, which frameworks and editors all follow.
func (f *field) insert(value string) error {
	if err := f.action.Focus(f.Element, f.patience, "all"); err != nil {
		return err
	}
	first, replace := action.BeforeInput, gesture.Insert(value)
	if value == "" {
		first, replace = action.KeyDown, gesture.Backspace
	}
	if err := f.action.SendTo(f.Element, first, replace); err != nil {
		return err
	}
	return f.readBack("holds", value, false)
}
