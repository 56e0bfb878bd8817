package agent

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/client"
	"github.com/syl-tools/syl/lib/wire"
)

// oneShotField is the model's mark on an action that must not happen twice. No tool ever sees it.
const oneShotField = "one_shot"

// irreversible matches the name of a control that sends or pays.
var irreversible = regexp.MustCompile(`(?i)^(send|pay|buy|purchase|transfer|donate|(place|submit|confirm|complete) (\w+ )?(order|payment|purchase|transfer))\b`)

// takeLabel removes the one-shot mark from a call's arguments, and returns its keys and those of a mark that
// stood beside them.
func takeLabel(args, beside json.RawMessage) (rest json.RawMessage, keys []string) {
	if text := gjson.ParseBytes(args); text.Type == gjson.String { // some models encode them twice
		args = json.RawMessage(text.Str)
	}
	label := gjson.GetBytes(args, oneShotField)
	if label.Exists() {
		args = without(args, oneShotField)
	}
	return args, slices.Concat(labelKeys(label), labelKeys(gjson.ParseBytes(beside)))
}

// labelKeys gives "" for the call itself. Models that must fill in every field say no in words.
func labelKeys(label gjson.Result) []string {
	switch word := strings.ToLower(strings.TrimSpace(label.String())); word {
	case "", "false", "no", "none", "null":
		return nil
	case "true", "yes":
		return []string{""}
	default:
		return []string{"", "label " + word}
	}
}

// act runs one op. An action is recorded before it is sent, so that no crash can make it run twice.
func (r *run) act(ctx context.Context, request client.Request, labels []string) (wire.Result, *ending) {
	op, s := request.Op, r.screenOf(request.Op, request.Args)
	named := s.byName(request.Args)
	if op.Kind == wire.Action {
		if err := r.keepOut(s.passwords(request.Args, s.hidden)); err != nil {
			return client.Refusal(err), fail("storage", err)
		}
		a := r.identify(op, named, labels)
		if why := r.barred(a); why != nil {
			return client.Refusal(why), nil
		}
		if err := r.add(record{Acting: &a}); err != nil {
			return client.Refusal(err), fail("storage", err)
		}
	}
	result := r.tools.call(ctx, request)
	view := client.Show(result)
	outcome := acted{
		State: result.State, Dispatched: result.WasDispatched(), Surface: result.Surface, Session: result.Session,
		Text: view.Text, Look: op.Kind == wire.Read, Found: foundBy(op, result),
	}
	if outcome.Dispatched && hasRefs(result.Surface) {
		s.hidden = s.elements[gjson.GetBytes(request.Args, "ref").Str].password
	}
	if s.learn(outcome); view.Image != nil {
		s.width, s.height = gjson.GetBytes(result.Fields, "width").Num, gjson.GetBytes(result.Fields, "height").Num
	}
	var err error
	if outcome.Dispatched { // a page shows that a field is for a password only once it is filled
		err = r.keepOut(s.passwords(request.Args, s.hidden && strings.Contains(view.Text, dots)))
	}
	outcome.Step = r.stepFor(op, named, result)
	err = errors.Join(err, r.add(record{Opened: r.tools.TakeOpened(), Acted: &outcome}))
	switch {
	case result.State == wire.Indeterminate:
		return result, doubt(op.ModelName, result.Error)
	case err != nil:
		return result, fail("storage", err)
	case op.Kind != wire.Read && result.WasDispatched():
		r.streaks.acted()
	case op.Kind == wire.Read && r.streaks.looked(view):
		return refusal(wire.CodeDenied, "that shows nothing new, for the fourth time in a row: act, or call done, blocked or ask_user"), nil
	}
	return result, nil
}

// barred says why an action would be a repeat, or is nil.
func (t *task) barred(a action) error {
	switch {
	case t.inDoubt[a.Print]:
		return wire.Errorf(wire.CodeTainted, "this very action may have happened already, so it is not repeated; look, or ask the user")
	case t.oneShots[a.Print] || slices.ContainsFunc(a.OneShot, func(key string) bool { return t.oneShots[key] }):
		return wire.Errorf(wire.CodeDenied, "this one-shot action has been taken already, and a task takes it once; look at what it did")
	case slices.Contains(t.justDone, a.Print):
		return wire.Errorf(wire.CodeDenied, "this very action ran just before the task was interrupted, so it is not repeated; go on from it")
	}
	return nil
}

// identify names an action by what it does rather than by how long it waits or which ref it uses. Its
// arguments have their elements by name.
func (r *run) identify(op *client.Op, args json.RawMessage, labels []string) action {
	idle := []string{"timeout", "settle", "until", "obs", "max_text", "expect_change"}
	for name, value := range gjson.ParseBytes(args).Map() {
		unset := slices.Contains([]string{"null", "false", `""`, "[]"}, value.Raw)
		if unset || (name == "session" && (op.Tool.Surface == "" || value.Str == r.Session)) {
			idle = append(idle, name)
		}
	}
	essence := without(args, idle...)
	a := action{Tool: op.ModelName, Print: fmt.Sprintf("%.12x", sha256.Sum256(append([]byte(op.ModelName), essence...))), OneShot: labels}
	if target := gjson.GetBytes(args, "ref.find.name").Str; op.Click && irreversible.MatchString(target) {
		a.OneShot = append(a.OneShot, op.Tool.Surface+" "+strings.ToLower(target))
	}
	if op.OneShot || gjson.GetBytes(args, "send").Bool() {
		a.OneShot = append(a.OneShot, op.ModelName)
	}
	for i, key := range a.OneShot {
		a.OneShot[i] = cmp.Or(key, a.Print)
	}
	return a
}
