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
	"github.com/syl-tools/syl/tools/internal/agent/cli"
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

	screens screens
	streaks streaks
	gaps    int
	// expected holds the evidence as a script should check it.
	expected []step
	// parameters are the secrets that steps leave out, by their number.
	parameters []string
}

func runTask(ctx context.Context, f *flags, words string) wire.Result {
	r := &run{task: newTask(cmp.Or(f.Resume, client.NewName("task"))), meter: f.meter, screens: screens{}}
	defer r.model.Close()
	var err error
	if r.limits, err = readLimits(); err != nil {
		return failure(err)
	}
	var scripts *os.Root
	if f.SaveScript != "" { // opened now, so that no link that the model leaves can lead the script elsewhere
		if scripts, err = os.OpenRoot(filepath.Dir(f.SaveScript)); err != nil {
			return failure(cli.Usage("--save-script: there is no folder %s", filepath.Dir(f.SaveScript)))
		}
		defer scripts.Close()
		if info, err := os.Stat(f.SaveScript); err == nil && !info.Mode().IsRegular() {
			return failure(cli.Usage("--save-script: %s is not a regular file", f.SaveScript))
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
		cleanup = errors.Join(cleanup, r.saveScript(scripts, filepath.Base(f.SaveScript)))
	}
	open, closing := r.finish(ctx, end)
	end.saved = r.savedByApps()
	result := end.result(r.id, r.spent, open)
	if result.Op = "task"; errors.Join(cleanup, closing) != nil {
		result.Cleanup = wire.AsError(errors.Join(cleanup, closing))
	}
	return result
}

// begin writes nothing until the model and the tools are known to be there.
func (r *run) begin(ctx context.Context, f *flags, words string) (err error) {
	kept := acceptance{tool.Redact(f.Check), f.CheckOutside}
	if f.Resume == "" {
		r.start = start{
			Task: tool.Redact(words), scope: f.scope(), acceptance: kept, Dir: workspace(),
			Session: cmp.Or(os.Getenv("SYL_SESSION"), r.id), Run: os.Getenv("SYL_RUN"),
		}
	} else if err = r.reload(f, words); err != nil {
		return err
	}
	if info, err := os.Stat(r.Dir); err != nil || !info.IsDir() {
		return wire.Errorf(wire.CodeNotFound, "there is no folder %s to be the workspace", r.Dir)
	}
	if r.setup, err = r.model.Setup(ctx); err != nil {
		return err
	}
	options := client.Options{Run: cmp.Or(os.Getenv("SYL_RUN"), r.Run, r.id), Session: r.Session, Task: r.id, Yes: f.Yes, Keep: true}
	options.Env = []string{namedForBrowser(r.Task, words, r.Check, f.Check)}
	if r.tools, err = r.open(ctx, options); err != nil {
		return err
	}
	if err = r.tools.startSandbox(ctx, f.Resume == "" && r.runsCommands()); err != nil {
		_ = r.tools.Close() // it has started nothing
		return err
	}
	for _, m := range r.history {
		r.tools.NoteShown(m.Text)
	}
	r.skills = loadSkills()
	cli.Progress("task %s, with %s %s (%s)", r.id, r.setup.Provider, r.setup.Model, r.setup.Chosen)
	if !r.setup.PriceKnown {
		cli.Progress("the price of %s is unknown, so SYL_MAX_COST_USD cannot stop it; set SYL_PRICE_INPUT and SYL_PRICE_OUTPUT", r.setup.Model)
	}
	if err = r.openFile(); err == nil && f.Resume != "" {
		err = r.resume(words, kept)
	} else if err == nil {
		err = errors.Join(r.add(record{Start: &r.start}), r.say(words))
	}
	r.Check = cmp.Or(f.Check, r.Check)
	r.tools.announce(r.acceptance)
	return err
}

func (r *run) reload(f *flags, answer string) (err error) {
	if r.task, err = loadTask(r.id); err != nil {
		return err
	}
	switch {
	case f.Target != "" || f.Host != "":
		return cli.Usage("a task keeps its target and host")
	case r.end != nil && r.end.Outcome == done && answer == "":
		return wire.Errorf(wire.CodeInvalid, "task %s is done", r.id).WithHint("to go on from it, say what else you want")
	case r.end != nil && r.end.Reason == question && answer == "":
		return cli.Usage("the task waits for an answer to: %s", r.end.Message)
	case f.Check == "" && strings.Contains(r.Check, redacted): // what is left of it would test something else
		return cli.Usage("the task's check held a secret, which was not kept: give --check again")
	}
	for _, result := range r.results {
		r.screens.of(result.Surface, result.Session).learn(result)
		// The parameters' values are gone, but their numbers are taken.
		r.parameters = append(r.parameters, make([]string, strings.Count(string(result.Step.Args), parameterOpen))...)
	}
	r.Write = r.Write || f.Write
	return os.Setenv("SYL_WORKSPACE", r.Dir)
}

// resume answers the calls that a crash or an ending left open. None is run: the first has the results of as
// much of it as ran, and the model chose the others without knowing those.
func (r *run) resume(answer string, check acceptance) error {
	note := "This task was interrupted, and now goes on. Things may have changed: look before you act."
	if r.acting != nil {
		note += " Your " + r.acting.Tool + " was under way: it may have happened, and must not be repeated."
	}
	if answer != "" {
		note += "\nThe user says: " + answer
	}
	resumed := record{Resumed: true, Answered: answer != ""}
	if check.Check != "" {
		resumed.Recheck = &check
	}
	err := r.add(resumed)
	for _, call := range r.openCalls() {
		text := "No result: the task was interrupted."
		if ran := r.results[r.told:]; len(ran) > 0 {
			text = "The task was interrupted. This much of the call had run:"
			for _, result := range ran {
				text += "\n" + result.Step.Tool + ": " + statusOf(result.Text)
			}
			text += dataOf(ran[len(ran)-1].Text)
		}
		err = errors.Join(err, r.answer(call, client.View{Text: text}, true))
	}
	return errors.Join(err, r.say(note))
}

func (r *run) openCalls() []chat.Call {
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
