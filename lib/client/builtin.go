package client

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/wire"
)

// Listing is a tool as it is offered to a model.
type Listing struct {
	Name, Description string
	Schema            json.RawMessage
}

// The names of the tools that every front end adds to the ops.
const (
	HelpName  = "help"
	CallName  = "call"
	StepsName = "do_steps"
)

const stepSchema = `{"type":"object","properties":{"tool":{"type":"string"},"args":{"type":"object"}},"required":["tool"]}`

// Builtin returns the listing of help, call or do_steps.
func Builtin(name string) Listing {
	switch name {
	case HelpName:
		return Listing{name, "List unlisted tools too; with tool, give all its fields.",
			json.RawMessage(`{"type":"object","properties":{"tool":{"type":"string"}}}`)}
	case CallName:
		return Listing{name, "Run an unlisted tool that help names.", json.RawMessage(stepSchema)}
	}
	return Listing{name, "Run tools in order, in one call. It stops at the first that is not confirmed, and returns one view. " +
		"After a find, omit ref.",
		json.RawMessage(`{"type":"object","properties":{"steps":{"type":"array","items":` + stepSchema + `}},"required":["steps"]}`)}
}

// Listing is the op as it is offered to a model.
func (op *Op) Listing(brief bool) Listing {
	schema, _ := wire.Marshal(op.ModelSchema(brief))
	return Listing{op.ModelName, description(op.Summary), schema}
}

// WithAdvice adds a tool's advice to the listing of one of its ops, for a model that is not given the [Guide].
func (l Listing) WithAdvice(t *Tool) Listing {
	l.Description = description(strings.TrimSpace(l.Description + " " + t.Advice))
	return l
}

// description cuts text to what clients accept.
func description(text string) string {
	const limit = 2048
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}

// Help answers the help tool. The topic is an op's name, the start of several, or empty for all.
func Help(ops []*Op, topic string) (string, error) {
	if op := Find(ops, topic); op != nil {
		return fmt.Sprintf("%s (%s): %s\n%s", op.ModelName, op.Kind, op.Summary, op.Listing(false).Schema), nil
	}
	var lines []string
	for _, op := range ops {
		if strings.HasPrefix(op.ModelName, strings.TrimRight(topic, "*")) {
			fields := slices.DeleteFunc(op.fieldNames(), func(name string) bool {
				return name == "session" || name == "timeout" || slices.Contains(op.Rare, name)
			})
			lines = append(lines, fmt.Sprintf("%s(%s): %s", op.ModelName, strings.Join(fields, ", "), op.Summary))
		}
	}
	if lines == nil {
		return "", wire.Errorf(wire.CodeNotFound, "no tool's name starts with %.60q", topic).WithHint("leave tool out to list them all")
	}
	return strings.Join(lines, "\n"), nil
}
