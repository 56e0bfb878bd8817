package client

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/internal/jsonobj"
	"github.com/syl-tools/syl/lib/wire"
)

const maxSteps = 50

// Step is one op of a sequence, by the name that models use.
type Step struct {
	Tool string          `json:"tool"`
	Args json.RawMessage `json:"args,omitempty"`
}

// Resolve finds a step's op among those that may be reached.
func (s Step) Resolve(ops []*Op) (*Op, error) {
	if op := Find(ops, s.Tool); op != nil {
		return op, nil
	}
	return nil, wire.Errorf(wire.CodeNotFound, "there is no tool %.60q here", s.Tool).WithHint("help lists them")
}

// Plan checks a whole sequence before any of it runs. Clicks come to expect a change.
func (c *Client) Plan(ctx context.Context, ops []*Op, steps []Step) ([]Request, error) {
	if len(steps) == 0 || len(steps) > maxSteps {
		return nil, wire.Errorf(wire.CodeInvalid, "give from 1 to %d steps", maxSteps)
	}
	plan := make([]Request, len(steps))
	for i, step := range steps {
		op, err := step.Resolve(ops)
		if err == nil {
			step.Args, err = op.arguments(step.Args)
		}
		// A step that will get its ref from the one before cannot be validated without it.
		if err == nil && (i == 0 || !plan[i-1].Op.Finds || !lacksTarget(op, step.Args)) {
			err = c.Validate(ctx, op, step.Args)
		}
		if err != nil {
			return nil, fmt.Errorf("step %d: %w; no step was run", i+1, err)
		}
		if op.Click && op.Has("expect_change") && !gjson.GetBytes(step.Args, "expect_change").Exists() {
			step.Args = jsonobj.Add(step.Args, "expect_change", []byte("true"))
		}
		plan[i] = Request{Op: op, Args: step.Args}
	}
	leaveViewsToLastAction(plan)
	return plan, nil
}

// leaveViewsToLastAction makes each action brief that a later one of its session follows, so that the last shows what all
// of them changed.
func leaveViewsToLastAction(plan []Request) {
	session := func(r Request) string { return r.Op.Tool.Surface + " " + gjson.GetBytes(r.Args, "session").Str }
	for i, r := range plan {
		showsLater := func(later Request) bool { return later.Op.Has("brief") && session(later) == session(r) }
		if r.Op.Has("brief") && !gjson.GetBytes(r.Args, "brief").Exists() && slices.ContainsFunc(plan[i+1:], showsLater) {
			plan[i].Args = jsonobj.Add(r.Args, "brief", []byte("true"))
		}
	}
}

func lacksTarget(op *Op, args []byte) bool {
	given := func(name string) bool { return gjson.GetBytes(args, name).Exists() }
	byText := given("text") && slices.Contains(op.Rare, "text") // and not the text to type
	return op.Has("ref") && !given("ref") && !given("x") && !byText && !wire.Searches(args)
}

// Follow runs a plan through call, and stops at the first result that is not confirmed. A step after a
// find that names no target gets the one that was found.
func Follow(plan []Request, call func(Request) wire.Result) []wire.Result {
	var results []wire.Result
	for i, r := range plan {
		if i > 0 && plan[i-1].Op.Finds && lacksTarget(r.Op, r.Args) {
			found, names := results[i-1].Fields, []string{"ref"}
			if !gjson.GetBytes(found, "ref").Exists() {
				names = []string{"x", "y"}
			}
			for _, name := range names {
				if value := gjson.GetBytes(found, name); value.Exists() && r.Op.Has(name) {
					r.Args = jsonobj.Add(r.Args, name, []byte(value.Raw))
				}
			}
		}
		results = append(results, call(r))
		if results[i].State != wire.Confirmed {
			break
		}
	}
	return results
}

// ShowSteps is a sequence as a model reads it: how far it got, a line for each step that has more to say than that
// it took effect, and one view.
func ShowSteps(plan []Request, results []wire.Result) View {
	last := results[len(results)-1]
	lines := []string{fmt.Sprintf("confirmed: all %d steps", len(plan))}
	if last.State != wire.Confirmed {
		lines[0] = fmt.Sprintf("%s at step %d of %d: the steps before it stand, and those after it were not run", last.State, len(results), len(plan))
	}
	for i, result := range results {
		status, body := modelView(result)
		if gjson.GetBytes(plan[i].Args, "brief").Bool() && i < len(results)-1 && body != "" {
			status += "\n" + asData(result.Surface, body) // its notes, such as of a failed request
		}
		if status != "confirmed effect=changed" && status != "confirmed effect=verified" {
			lines = append(lines, fmt.Sprintf("%d %s: %s", i+1, plan[i].Op.ModelName, status))
		}
	}
	view := View{Text: strings.Join(lines, "\n")}
	for i, result := range slices.Backward(results) {
		if _, body := modelView(result); body != "" || gjson.GetBytes(result.Fields, "image").Exists() {
			if i < len(results)-1 {
				view.Text += fmt.Sprintf("\nafter step %d:", i+1)
			}
			view.add(result, body)
			break
		}
	}
	return view
}
