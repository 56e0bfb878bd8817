package browser

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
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
	var offered []option
	if err := f.doc.send("listOptions", f.id).into(a.ctx, &offered); err != nil {
		return nil, err
	}
	var choices []option
	for _, wanted := range options {
		choice, refused := pickOption(offered, wanted)
		if refused != nil {
			return nil, a.refusal(f.element, f.doc, refused)
		}
		choices = append(choices, choice)
	}
	return func() error { return a.set(f.element, patience, "chooseOptions", choices, "hasChosen") }, nil
}

// option is a Choice of fields.js.
type option struct {
	Label    string `json:"label"`
	Value    string `json:"value"`
	Disabled bool   `json:"disabled,omitempty"`
}

// pickOption goes by the label as it is written, then by the value, and then by the label as any name is matched.
func pickOption(offered []option, wanted string) (option, *problem) {
	if offered == nil {
		return option{}, &problem{Code: wire.CodeStale, Message: "was removed or replaced"}
	}
	var best ui.Best[option]
	label, matcher := strings.Join(strings.Fields(wanted), " "), ui.Match(wanted)
	for _, o := range offered {
		switch {
		case o.Label == label:
			best.Add(3, o)
		case o.Value == wanted:
			best.Add(2, o)
		case matcher.Fit(o.Label) == ui.ExactFit:
			best.Add(1, o)
		}
	}
	if len(best.Matches) == 0 {
		return option{}, &problem{Code: wire.CodeNotFound, Message: "has no such option; it has " + listed(offered, func(o option) string { return o.Label })}
	}
	choice := best.Matches[0]
	if slices.ContainsFunc(best.Matches, func(o option) bool { return o.Value != choice.Value }) {
		values := listed(best.Matches, func(o option) string { return o.Value })
		return choice, &problem{Code: wire.CodeAmbiguous, Message: "has several such options; give one of the values " + values}
	}
	if choice.Disabled {
		return choice, &problem{Code: ui.CodeDisabled, Message: "has that option disabled"}
	}
	return choice, nil
}

func listed(options []option, text func(option) string) string {
	const most = 40
	var quoted []string
	for _, o := range options[:min(len(options), most)] {
		quoted = append(quoted, strconv.Quote(text(o)))
	}
	if len(options) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(options)-most)
	}
	return strings.Join(quoted, ", ")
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
