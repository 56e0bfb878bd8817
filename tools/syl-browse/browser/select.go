package browser

import (
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

// SelectRequest chooses options of a select element.
type SelectRequest struct {
	Target
	Option string   `json:"option" syl:"arg,required" help:"Label or value"`
	Also   []string `json:"also" syl:"rare" help:"Further options, where several can be chosen"`
	patient
}

// Select chooses options.
func (b *Browser) Select(c *tool.Call, r *SelectRequest) (*Shown, error) {
	return b.actOnField(c, r.Ref, r.afterwards, func(a *action, f field) (func() error, error) {
		return a.planChoice(f, append([]string{r.Option}, r.Also...), r.Patience)
	})
}

func (b *Browser) actOnField(c *tool.Call, ref string, settling afterwards, plan func(*action, field) (func() error, error)) (*Shown, error) {
	return b.act(c, settling, func(a *action) error {
		f, err := a.fieldOf(ref)
		if err != nil {
			return err
		}
		step, err := plan(a, f)
		if err != nil {
			return err
		}
		return step()
	})
}

func (a *action) planChoice(f field, options []string, patience wire.Duration) (func() error, error) {
	if f.Kind != "select" {
		return nil, wire.Errorf(wire.CodeInvalid, "%s is not a select element", f.ref).WithHint("click it, and then click the option")
	}
	if len(options) > 1 && !f.Multiple {
		return nil, wire.Errorf(wire.CodeInvalid, "%s takes one option", f.ref)
	}
	var matched struct {
		Problem *problem `json:"problem"`
	}
	if err := f.doc.send("matchOptions", f.id, options).into(a.ctx, &matched); err != nil {
		return nil, err
	}
	return func() error { return a.set(f.element, patience, "chooseOptions", options, "hasChosen") }, a.refusal(f.element, f.doc, matched.Problem)
}

// CheckRequest sets a checkbox, switch or radio button.
type CheckRequest struct {
	Target
	Off bool `json:"off"`
	patient
}

// Check clicks a control unless it is already as asked.
func (b *Browser) Check(c *tool.Call, r *CheckRequest) (*Shown, error) {
	return b.actOnField(c, r.Ref, r.afterwards, func(a *action, f field) (func() error, error) { return a.planCheck(f, !r.Off, r.Patience) })
}

func (a *action) planCheck(f field, on bool, patience wire.Duration) (func() error, error) {
	switch {
	case f.Kind != "toggle" && f.Kind != "radio":
		return nil, wire.Errorf(wire.CodeInvalid, "%s cannot be checked", f.ref)
	case f.Kind == "radio" && f.Checked && !on:
		return nil, wire.Errorf(wire.CodeInvalid, "%s is a radio button", f.ref).WithHint("check another of its group")
	}
	return func() error {
		// An earlier field of the form may have changed it.
		now, err := a.field(f.element)
		if err == nil && now.Checked != on {
			err = a.click(f.element, patience)
		}
		if err != nil {
			return err
		}
		return a.readBack(f.element, "isChecked", on)
	}, nil
}
