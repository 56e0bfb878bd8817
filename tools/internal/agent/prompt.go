package agent

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/chat"
	"github.com/syl-tools/syl/lib/client"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/agent/jsonargs"
	"github.com/syl-tools/syl/tools/internal/agent/toolbox"
)

const rules = `You do a task on a Linux machine, with tools, for a user who is not watching. Do what was asked and no more.
Finish by calling done, once a tool's result shows that the task is complete: a second model checks it against the results.
If it needs a password, a second factor, a CAPTCHA, a payment, a person on the spot, or something that was denied, call blocked: never guess or work around these. If only the user can decide, call ask_user.
On an action that must not happen twice, such as sending or paying, add "one_shot":"a short label" to its arguments; leave it out of any other.`

func (r *run) systemPrompt() string {
	lines := []string{rules, r.tools.Place(r.Dir), client.Guide(r.tools.Reachable)}
	switch {
	case !r.setup.Vision:
		lines = append(lines, "You are shown no pictures. Work from text: snapshots, accessibility trees and OCR, and act by ref.")
	case r.setup.Coordinates == chat.Thousandths:
		lines = append(lines, "Act by ref where there is one. Any x and y that you give are thousandths of the last picture's width and height. "+
			"Those in results are pixels, so do not copy them: in do_steps, a step after a find goes to what was found.")
	}
	if len(r.skills) > 0 {
		lines = append(lines, "The user's skills; load one with the skill tool when it fits the task:")
	}
	for _, s := range r.skills {
		lines = append(lines, "- "+s.Name+": "+s.Description)
	}
	return strings.Join(lines, "\n")
}

// listing offers the same names as syl-mcp, and then the tools that end a task.
func (r *run) listing() []chat.Tool {
	var tools []chat.Tool
	add := func(l client.Listing) { tools = append(tools, chat.Tool(l)) }
	own := func(name, description, properties string, required ...string) {
		schema := `{"type":"object","properties":{` + properties + `},"required":` + string(jsonargs.Encode(required)) + `}`
		add(client.Listing{Name: name, Description: description, Schema: json.RawMessage(schema)})
	}
	for _, op := range r.tools.Listed {
		listing := op.Listing(true)
		if op.Kind == wire.Action && !op.Harmless { // a server that holds a model to the schema lets it add no field
			schema := op.ModelSchema(true)
			schema.Properties[toolbox.OneShotField] = &wire.Schema{Type: "string"}
			listing.Schema = jsonargs.Encode(schema)
		}
		add(listing)
	}
	add(client.Builtin(client.StepsName))
	add(client.Builtin(client.HelpName))
	if !slices.Equal(r.tools.Listed, r.tools.Reachable) {
		add(client.Builtin(client.CallName))
	}
	if len(r.skills) > 0 {
		own(skillName, "Load one of the user's skills.", `"name":{"type":"string"}`, "name")
	}
	own(askName, "Stop, and ask the user a question.", `"question":{"type":"string"}`, "question")
	own(blockedName, "Stop, because a person is needed or the task is impossible. Say what the user should do.",
		`"reason":{"type":"string","enum":`+string(jsonargs.Encode(modelReasons))+`},"message":{"type":"string"}`, "reason", "message")
	own(doneName, "Finish the task.", `"summary":{"type":"string","description":"What was done, or the answer, for the user"},`+
		`"evidence":{"type":"string","description":"The words of a tool's result that prove it"}`, "summary", "evidence")
	return tools
}
