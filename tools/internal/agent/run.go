package agent

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/chat"
	"github.com/syl-tools/syl/lib/client"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

// How long the sessions get to end. After Ctrl-C they finish doing so by themselves.
const (
	closeWait       = 15 * time.Second
	interruptedWait = 100 * time.Millisecond
)

// run is one invocation of a task.
type run struct {
	*task
	tools  *toolbox
	model  chat.Model
	setup  chat.Setup
	limits limits
	meter  *meter
	skills []skill

	elements elements
	picture  struct{ width, height float64 }
	streaks  streaks
	gaps     int
	// expected holds the evidence as a script should check it.
	expected []step
	// parameters are the secrets that steps leave out, by their number.
	parameters []string
}

func runTask(ctx context.Context, f *flags, words string) wire.Result {
	r := &run{task: newTask(cmp.Or(f.Resume, client.NewName("task"))), meter: f.meter, elements: elements{}}
	defer r.model.Close()
	var err error
	if r.limits, err = readLimits(); err != nil {
		return failure(err)
	}
	if f.SaveScript != "" { // before a resumed task moves to its own folder
		f.SaveScript, _ = filepath.Abs(f.SaveScript)
		if info, err := os.Stat(filepath.Dir(f.SaveScript)); err != nil || !info.IsDir() {
			return failure(usage("--save-script: there is no folder %s", filepath.Dir(f.SaveScript)))
		}
	}
	release, err := r.limits.claim(ctx, r.id)
	if err != nil {
		return failure(err)
	}
	defer release()
	if err := r.begin(ctx, f, words); err != nil {
		return failure(err)
	}
	defer r.file.Close()
	if r.limits.time > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, r.limits.time)
		defer cancel()
	}
	end := r.tracedLoop(ctx)
	end.Message = r.redact(end.Message)
	cleanup := r.add(record{End: end, Remedy: r.redact(end.hint)})
	if end.Outcome == done && f.SaveScript != "" {
		cleanup = errors.Join(cleanup, r.saveScript(f.SaveScript))
	}
	open, closing := r.finish(ctx, end)
	result := end.result(r.id, r.spent, open)
	if result.Op = "task"; errors.Join(cleanup, closing) != nil {
		result.Cleanup = wire.AsError(errors.Join(cleanup, closing))
	}
	return result
}

// begin writes nothing until the model and the tools are known to be there.
func (r *run) begin(ctx context.Context, f *flags, words string) (err error) {
	if f.Resume == "" {
		r.start = start{Task: tool.Redact(words), scope: f.scope(), Check: tool.Redact(f.Check), Session: cmp.Or(os.Getenv("SYL_SESSION"), r.id)}
		r.Run = os.Getenv("SYL_RUN")
		r.Dir, err = os.Getwd()
	} else {
		err = r.reload(f, words)
	}
	if err != nil {
		return err
	}
	if r.setup, err = r.model.Setup(ctx); err != nil {
		return err
	}
	options := client.Options{Run: cmp.Or(os.Getenv("SYL_RUN"), r.Run, r.id), Session: r.Session, Yes: f.Yes, Keep: true}
	if r.tools, err = r.open(ctx, options); err != nil {
		return err
	}
	r.skills = loadSkills()
	progress("task %s, with %s %s (%s)", r.id, r.setup.Provider, r.setup.Model, r.setup.Chosen)
	r.tools.warnWithoutSandbox(ctx)
	if !r.setup.PriceKnown {
		progress("the price of %s is unknown, so SYL_MAX_COST_USD cannot stop it; set SYL_PRICE_INPUT and SYL_PRICE_OUTPUT", r.setup.Model)
	}
	if err = r.openFile(); err == nil && f.Resume != "" {
		err = r.resume(words)
	} else if err == nil {
		err = errors.Join(r.add(record{Start: &r.start}), r.say(words))
	}
	r.Check = cmp.Or(f.Check, r.Check)
	return err
}

func (r *run) reload(f *flags, answer string) (err error) {
	if r.task, err = loadTask(r.id); err != nil {
		return err
	}
	switch {
	case f.Target != "" || f.Host != "":
		return usage("a task keeps its target and host")
	case r.end != nil && r.end.Outcome == done && answer == "":
		return wire.Errorf(wire.CodeInvalid, "task %s is done", r.id).WithHint("to go on from it, say what else you want")
	case r.end != nil && r.end.Reason == question && answer == "":
		return usage("the task waits for an answer to: %s", r.end.Message)
	}
	for _, result := range r.results { // their values are gone, but their numbers are taken
		r.parameters = append(r.parameters, make([]string, strings.Count(string(result.Step.Args), parameterOpen))...)
	}
	r.Write = r.Write || f.Write
	return os.Chdir(r.Dir)
}

// resume answers the calls that a crash or an ending left open. None is run: the one that was under
// way is in doubt, and the model chose the others without knowing that.
func (r *run) resume(answer string) error {
	note := "This task was interrupted, and now goes on. Things may have changed: look before you act."
	if r.acting != nil {
		note += " Your " + r.acting.Tool + " was under way: it may have happened, and must not be repeated."
	}
	if answer != "" {
		note += "\nThe user says: " + answer
	}
	err := r.add(record{Resumed: true, Answered: answer != ""})
	for _, call := range r.unanswered() {
		err = errors.Join(err, r.answer(call, client.View{Text: "No result: the task was interrupted."}, true))
	}
	return errors.Join(err, r.say(note))
}

func (r *run) unanswered() []chat.Call {
	var calls []chat.Call
	for _, m := range r.history {
		if m.Role == chat.Assistant {
			calls = slices.Clone(m.Calls)
		} else if i := slices.IndexFunc(calls, func(c chat.Call) bool { return c.ID == m.CallID }); i >= 0 && m.Role == chat.ToolResult {
			calls = slices.Delete(calls, i, i+1)
		}
	}
	return calls
}

// finish frees the leases, and returns the sessions that stay open for the person.
func (r *run) finish(ctx context.Context, end *ending) (open []client.Kept, err error) {
	err = r.tools.Close()
	switch {
	case errors.Is(ctx.Err(), context.Canceled) && end.Outcome != indeterminate:
		client.End(r.opened, interruptedWait)
	case end.keepsSessions():
		open = slices.DeleteFunc(slices.Clone(r.opened), func(s client.Kept) bool { return !s.Keeper.Alive() })
	default:
		if open = client.End(r.opened, closeWait); len(open) > 0 {
			err = errors.Join(err, errors.New("some of its sessions did not end"))
		}
	}
	return open, err
}
