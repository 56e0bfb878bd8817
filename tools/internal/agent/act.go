package agent

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/chat"
	"github.com/syl-tools/syl/lib/client"
	"github.com/syl-tools/syl/lib/wire"
)

// oneShotField is the model's mark on an action that must not happen twice. No tool ever sees it.
const oneShotField = "one_shot"

// irreversible matches the name of a control that sends or pays.
var irreversible = regexp.MustCompile(`(?i)^(send|pay|buy|purchase|transfer|donate|(place|submit|confirm|complete) (\w+ )?(order|payment|purchase|transfer))\b`)

func takeLabel(args json.RawMessage) (rest json.RawMessage, keys []string) {
	if text := gjson.ParseBytes(args); text.Type == gjson.String { // some models encode them twice
		args = json.RawMessage(text.Str)
	}
	label := gjson.GetBytes(args, oneShotField)
	if !label.Exists() {
		return args, nil
	}
	if label.Type == gjson.True {
		keys = []string{""} // only the call itself
	} else if label.Str != "" {
		keys = []string{"", "label " + strings.ToLower(label.Str)}
	}
	return without(args, oneShotField), keys
}

// act runs one op. An action is recorded before it is sent, so that no crash can make it run twice.
func (r *run) act(ctx context.Context, request client.Request, labels []string) (wire.Result, *ending) {
	op := request.Op
	args, own := takeLabel(request.Args)
	request.Args = r.toPixels(op, args)
	if op.Kind == wire.Action {
		a := r.identify(op, request.Args, append(labels, own...))
		switch {
		case r.inDoubt[a.Print]:
			return refusal(wire.CodeTainted, "this very action may have happened already, so it is not repeated; look, or ask the user"), nil
		case r.oneShots[a.Print] || slices.ContainsFunc(a.OneShot, func(key string) bool { return r.oneShots[key] }):
			return refusal(wire.CodeDenied, "this one-shot action has been taken already, and a task takes it once; look at what it did"), nil
		}
		if err := r.add(record{Acting: &a}); err != nil {
			return client.Refusal(err), fail("storage", err)
		}
	}
	result := r.tools.call(ctx, request)
	view := client.Show(result)
	err := r.add(record{Opened: r.tools.TakeOpened(), Acted: &acted{
		State: result.State, Dispatched: result.WasDispatched(), Surface: result.Surface, Session: result.Session,
		Step: r.stepFor(op, request.Args, result), Text: view.Text, Look: op.Kind == wire.Read,
	}})
	if r.elements.learn(op, result); view.Image != nil {
		r.picture.width, r.picture.height = gjson.GetBytes(result.Fields, "width").Num, gjson.GetBytes(result.Fields, "height").Num
	}
	switch {
	case result.State == wire.Indeterminate:
		return result, doubt(op.ModelName, result)
	case err != nil:
		return result, fail("storage", err)
	case op.Kind != wire.Read && result.WasDispatched():
		r.streaks.acted()
	case op.Kind == wire.Read && r.streaks.looked(view):
		return refusal(wire.CodeDenied, "that shows nothing new, for the fourth time in a row: act, or call done, blocked or ask_user"), nil
	}
	return result, nil
}

// identify names an action by what it does rather than by how long it waits or which ref it uses.
func (r *run) identify(op *client.Op, args json.RawMessage, labels []string) action {
	idle := []string{"timeout", "settle", "until", "obs", "max_text", "expect_change"}
	for name, value := range gjson.ParseBytes(args).Map() {
		unset := slices.Contains([]string{"null", `""`, "[]"}, value.Raw)
		if unset || (name == "session" && (op.Tool.Surface == "" || value.Str == r.Session)) {
			idle = append(idle, name)
		}
	}
	essence := r.elements.byName(without(args, idle...))
	a := action{Tool: op.ModelName, Print: fmt.Sprintf("%.12x", sha256.Sum256(append([]byte(op.ModelName), essence...))), OneShot: labels}
	target := r.elements[gjson.GetBytes(args, "ref").Str]
	if op.Click && irreversible.MatchString(target.Name) {
		a.OneShot = append(a.OneShot, op.Tool.Surface+" "+strings.ToLower(target.Name))
	}
	if op.OneShot || gjson.GetBytes(args, "send").Bool() {
		a.OneShot = append(a.OneShot, op.ModelName)
	}
	if i := slices.Index(a.OneShot, ""); i >= 0 {
		a.OneShot[i] = a.Print
	}
	return a
}

// toPixels converts the points of a model that counts in thousandths of the last picture.
func (r *run) toPixels(op *client.Op, args json.RawMessage) json.RawMessage {
	if r.setup.Coordinates != chat.Thousandths || r.picture.width == 0 || !op.Has("obs") {
		return args
	}
	return rewrite(args, func(key string, value, _ gjson.Result) json.RawMessage {
		axis := key[strings.LastIndexByte(key, '_')+1:]
		side := map[string]float64{"x": r.picture.width, "y": r.picture.height}[axis]
		if side == 0 || value.Type != gjson.Number {
			return nil
		}
		pixel := math.Round(value.Num * side / 1000)
		if value.Num <= 1000 {
			pixel = min(pixel, side-1)
		}
		return encode(pixel)
	})
}
