package tool

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/internal/jsonobj"
	"github.com/syl-tools/syl/lib/internal/redact"
	"github.com/syl-tools/syl/lib/wire"
)

const maxMessage = 2 << 10

// conclude turns what a driver returned into a result. It is the one place where a state is decided.
func (g *guard) conclude(fields []byte, err error) wire.Result {
	r := g.request
	result := wire.Result{V: wire.Version, ID: r.ID, Tool: g.tool.Name, Op: g.spec.Name, Obs: g.obs}
	if result.Surface, result.Session = r.Surface, r.Session; g.spec.AnySurface && r.err == nil {
		result.Obs = cmp.Or(result.Obs, r.Obs)
	}
	if r.op != nil && !g.hasSession() {
		result.Surface, result.Session = g.tool.Surface, ""
	}
	lift(&result, fields)
	result.Text = cut(result.Text, g.caller.MaxText)

	dispatched := g.Dispatched()
	if err == nil && r.ExpectChange {
		err = missingChange(result.Effect)
	}
	if result.Effect == EffectAmbient {
		result.Effect = wire.EffectUnknown
	}
	if g.spec.Image {
		if lost := g.deliverImage(&result); g.spec.Kind == wire.Read && err == nil {
			err = lost
		} else {
			g.Cleanup(lost)
		}
	}
	if result.State = wire.Confirmed; err != nil {
		result.Error = redactError(err)
		result.State = cmp.Or(g.settled, stateOf(result.Error.Code, dispatched, IsProven(err) || g.risk.ReadOnly))
	}
	if g.spec.Kind == wire.Action || dispatched || r.op == nil {
		result.Dispatched = &dispatched
	}
	switch {
	case result.State == wire.Indeterminate:
		result.Effect = wire.EffectUnknown
		if g.intent != "" && g.risk.Resource != "" {
			result.Error.Hint = cmp.Or(result.Error.Hint, "it may have happened, so do not send it again: "+g.newTaint().Remedy())
		}
		result.Error.Hint = cmp.Or(result.Error.Hint, "it may have happened: look before doing anything again")
	case g.spec.Kind != wire.Action || result.Effect != "":
	case dispatched:
		result.Effect = wire.EffectUnknown
	default:
		result.Effect = wire.EffectNone
	}
	return result
}

// EffectAmbient is the effect of an action after which only that changed which was changing already, such as a
// spinner. The caller gets it as unknown, but it does not meet expect_change.
const EffectAmbient wire.Effect = "ambient"

// missingChange is the error of an effect that does not meet expect_change.
func missingChange(effect wire.Effect) error {
	switch effect {
	case wire.EffectNone:
		return Proven(wire.Errorf(wire.CodeNoEffect, "nothing visibly changed"))
	case EffectAmbient:
		return Proven(wire.Errorf(wire.CodeNoEffect, "nothing visibly changed, but for what was changing already"))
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
	homes := map[string]*string{
		"text": &result.Text, "effect": (*string)(&result.Effect), "obs": &result.Obs,
		"surface": &result.Surface, "session": &result.Session,
	}
	result.Fields = jsonobj.Filter(fields, func(key string, value gjson.Result) bool {
		home := homes[key]
		if home != nil {
			*home = cmp.Or(value.Str, *home)
		}
		return home == nil
	})
}

func redactError(err error) *wire.Error {
	e := wire.AsError(err)
	e.Message, e.Hint = wire.Shorten(redact.String(LocateSetting(e.Message)), maxMessage), wire.Shorten(redact.String(e.Hint), maxMessage)
	return e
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
