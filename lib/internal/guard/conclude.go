package guard

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/internal/jsonobj"
	"github.com/syl-tools/syl/lib/internal/ops"
	"github.com/syl-tools/syl/lib/wire"
)

// conclude turns what a driver returned into a result. It is the one place where a state is decided.
func (g *guard) conclude(fields []byte, err error) wire.Result {
	r := g.Request
	result := wire.Result{V: wire.Version, ID: r.ID, Tool: g.Tool.Name, Op: g.Spec.Name, Obs: g.Obs, Elements: g.Elements}
	result.Surface, result.Session = r.Surface, r.Session
	if g.Spec.AnySurface && r.Err == nil {
		result.Obs = cmp.Or(result.Obs, r.Obs)
	}
	if r.Def != nil && !g.hasSession() {
		result.Surface, result.Session = g.Tool.Surface, ""
	}
	lift(&result, fields)
	result.Text = cut(result.Text, g.Caller.MaxText)

	dispatched := g.Dispatched()
	if err == nil && r.ExpectChange {
		err = missingChange(result.Effect)
	}
	if result.Effect == ops.EffectAmbient {
		result.Effect = wire.EffectUnknown
	}
	if g.Spec.Image {
		if lost := g.deliverImage(&result); g.Spec.Kind == wire.Read && err == nil {
			err = lost
		} else {
			g.Cleanup(lost)
		}
	}
	result.State = wire.Confirmed
	if err != nil {
		result.Error = ops.RedactError(err)
		result.State = cmp.Or(g.WorstChild, stateOf(result.Error.Code, dispatched, ops.IsProven(err) || g.Risk.ReadOnly))
	}
	if g.Spec.Kind == wire.Action || dispatched || r.Def == nil {
		result.Dispatched = &dispatched
	}
	switch {
	case result.State == wire.Indeterminate:
		result.Effect = wire.EffectUnknown
		if g.Intent != "" && g.Risk.Resource != "" {
			result.Error.Hint = cmp.Or(result.Error.Hint, "it may have happened, so do not send it again: "+g.newTaint().Remedy())
		}
		result.Error.Hint = cmp.Or(result.Error.Hint, "it may have happened: look before doing anything again")
	case g.Spec.Kind != wire.Action || result.Effect != "":
	case dispatched:
		result.Effect = wire.EffectUnknown
	default:
		result.Effect = wire.EffectNone
	}
	return result
}

// missingChange is the error of an effect that does not meet expect_change.
func missingChange(effect wire.Effect) error {
	switch effect {
	case wire.EffectNone:
		return ops.Proven(wire.Errorf(wire.CodeNoEffect, "nothing visibly changed"))
	case ops.EffectAmbient:
		return ops.Proven(wire.Errorf(wire.CodeNoEffect, "nothing visibly changed, but for what was changing already"))
	}
	return nil
}

func stateOf(code wire.Code, dispatched, proven bool) wire.State {
	switch {
	case dispatched && !proven:
		return wire.Indeterminate
	case dispatched:
		return wire.Failed
	case code == wire.CodeStale:
		return wire.Stale
	case code == wire.CodeCancelled:
		return wire.Cancelled
	}
	return wire.Failed
}

// lift moves the fields that belong to the envelope into it.
func lift(result *wire.Result, fields []byte) {
	envelope := map[string]*string{
		"text": &result.Text, "effect": (*string)(&result.Effect), "obs": &result.Obs,
		"surface": &result.Surface, "session": &result.Session,
	}
	result.Fields = jsonobj.Filter(fields, func(key string, value gjson.Result) bool {
		member := envelope[key]
		if member != nil {
			*member = cmp.Or(value.Str, *member)
		}
		return member == nil
	})
}

// cut bounds text, at a line's end where there is one nearby, and says how to get the rest.
func cut(text string, limit int) string {
	if limit == 0 || len(text) <= limit {
		return text
	}
	const noteRoom = 80
	kept := strings.TrimSuffix(wire.Shorten(text, limit-noteRoom), "…")
	if i := strings.LastIndexByte(kept, '\n'); i > len(kept)/2 {
		kept = kept[:i]
	}
	return fmt.Sprintf("%s\n[%d more bytes: ask again with max_text %d]", kept, len(text)-len(kept), len(text))
}
