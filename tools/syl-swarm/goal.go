package main

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/chat"
	"github.com/syl-tools/syl/lib/wire"
)

const maxPlanned = 32

var planPrompt = fmt.Sprintf(`Split the user's goal into at most %d tasks, and call plan once.
Each task goes to its own agent, which has a terminal, a browser and a desktop, and sees nothing but that task's words.
The tasks run at the same time and in any order, so none may need another's result or change what another changes.
Repeat in each task every address, name and rule that it needs. Add no work that the goal does not ask for.
A goal that cannot be split is one task.`, maxPlanned)

var planTool = chat.Tool{
	Name: "plan", Description: "Give the tasks, each in plain words.",
	Schema: json.RawMessage(`{"type":"object","properties":{"tasks":{"type":"array","items":{"type":"string"}}},"required":["tasks"]}`),
}

// split has the model turn a goal into tasks. A plan is words and nothing else: no script, check, host or program.
func split(ctx context.Context, model *chat.Model, goal string) (tasks []string, reply chat.Reply, err error) {
	reply, err = model.Send(ctx, chat.Request{
		System: planPrompt, Messages: []chat.Message{{Role: chat.User, Text: goal}}, Tools: []chat.Tool{planTool}, MustCall: true,
	})
	if err != nil {
		return nil, reply, err
	}
	var plan struct{ Tasks []string }
	if calls := reply.Message.Calls; len(calls) == 1 && calls[0].Name == planTool.Name && !reply.Truncated {
		decoder := json.NewDecoder(strings.NewReader(calls[0].Arguments))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(&plan)
	}
	blank := slices.ContainsFunc(plan.Tasks, func(task string) bool { return strings.TrimSpace(task) == "" })
	if err != nil || blank || len(plan.Tasks) == 0 || len(plan.Tasks) > maxPlanned {
		return nil, reply, wire.Errorf(wire.CodeInvalid, "the model's plan is not a list of 1 to %d tasks in words, so nothing was started", maxPlanned).
			WithHint("try again, or give the tasks with --task")
	}
	for _, task := range plan.Tasks { // the same words twice would be the same effect twice
		task = strings.TrimSpace(task)
		if !slices.Contains(tasks, task) {
			tasks = append(tasks, task)
		}
	}
	return tasks, reply, nil
}
