package guard

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/internal/jsonobj"
	"github.com/syl-tools/syl/lib/internal/ops"
	"github.com/syl-tools/syl/lib/internal/policy"
	"github.com/syl-tools/syl/lib/wire"
)

// This file is the guard's part in one-shot actions: the deeds that are known from the request alone, and
// the question about any repeat.

// callKey identifies a request by what it does, and not by how it waits.
func (g *guard) callKey() string {
	fields, _ := wire.Marshal(g.Request.Value.Interface())
	fields = jsonobj.Filter(fields, func(name string, value gjson.Result) bool {
		waits := slices.Contains([]string{"until", "settle", "patience", "timeout"}, name)
		return !waits && !slices.Contains([]string{"null", "false", `""`, "[]"}, value.Raw)
	})
	session := ""
	if g.hasSession() {
		session = g.Request.Session
	}
	return fmt.Sprintf("call %s.%s %s %s", g.Tool.Name, g.Spec.Name, session, fields)
}

// ownDeeds returns the deeds that are known from the request alone, whatever its driver finds.
func (g *guard) ownDeeds() (all []ops.Deed) {
	if g.Risk.Once != "" {
		all = append(all, ops.Deed{What: g.Risk.Once, Keys: []string{g.Risk.Once}, OneShot: true})
	}
	if name := g.Tool.Name + "." + g.Spec.Name; g.Spec.OneShot && g.Caller.IsModel() {
		all = append(all, ops.Deed{What: name, Keys: []string{"op:" + name}, OneShot: true})
	}
	if label := wire.OneShotLabel(g.Request.OneShot); label != "" && label != "true" && label != "yes" {
		all = append(all, ops.Deed{What: fmt.Sprintf("the one labelled %.80q", label), Keys: []string{"label:" + label}, OneShot: true})
	}
	if g.Deeds.Tracked() {
		all = append(all, ops.Deed{What: "this very call", Keys: []string{g.callKey()}, OneShot: g.Caller.OneShot})
	}
	return all
}

// findRepeat comes before policy, so that any question which that asks is about the repeat too.
func (g *guard) findRepeat() error {
	if g.Spec.Kind != wire.Action || g.sequence.Panel {
		return nil
	}
	g.Caller.OneShot = wire.OneShotLabel(g.Request.OneShot) != ""
	g.own = g.ownDeeds()
	if i := slices.IndexFunc(g.own, g.Deeds.WasDone); i >= 0 {
		g.repeats = cmp.Or(g.repeats, g.own[i].What)
	}
	if g.repeats != "" {
		g.Risk.Reasons = append([]string{ops.RepeatReason(g.repeats)}, g.Risk.Reasons...)
	}
	return nil
}

// approveRepeat needs a person, or a rule that names repeats. The flag --yes is not enough: an unattended
// task is where a second payment would go unnoticed.
func (g *guard) approveRepeat() error {
	if g.repeats == "" {
		return nil
	}
	rules, err := policy.Load(g.Caller.ConfigDir)
	if err != nil {
		return err
	}
	verdict := rules.DecideRepeat(g.query())
	switch {
	case verdict.Decision == policy.Deny:
		return wire.Errorf(wire.CodeDenied, "%s, which is denied by %s", ops.RepeatReason(g.repeats), verdict.Reason)
	case verdict.Decision != policy.Allow && g.approved != "asked":
		if err := g.ask(verdict.Reason); err != nil {
			refusal := wire.AsError(err)
			refusal.Message = ops.RepeatReason(g.repeats) + "; " + refusal.Message
			return refusal.WithHint(`look at what the first one did. For a second, the operator approves it from a terminal or syl-panel, or allows op = "repeat" in policy.toml`)
		}
		g.approved = "asked"
	}
	g.Caller.Again = true
	return nil
}

func (g *guard) claimOwnDeeds() error {
	for _, d := range g.own {
		if !d.OneShot {
			continue
		}
		if err := g.Deeds.Claim(d); err != nil {
			return err
		}
	}
	return nil
}

// settleOwnDeeds also forgets the call itself if its driver named a control: the same key, pressed
// elsewhere, is then no repeat.
func (g *guard) settleOwnDeeds() {
	if g.Deeds.Resolved {
		g.Deeds.Forget(g.callKey())
	}
	g.Deeds.Settle()
}
