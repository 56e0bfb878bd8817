package agent

import (
	"context"
	"os"
	"regexp"
	"slices"

	"github.com/syl-tools/syl/lib/client"
	"github.com/syl-tools/syl/lib/shell"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/agent/cli"
)

const checkTimeout = "10m"

// acceptance is the user's own test of a task.
type acceptance struct {
	Check string `json:"check,omitempty"`
	// Outside runs it outside the sandbox, whatever it does.
	Outside bool `json:"check_outside,omitempty"`
}

// usesGit matters because even git status runs what the workspace's .git/config names.
var usesGit = regexp.MustCompile(`\bgit\b`)

// confines reports whether a check goes in the sandbox, as it may run what the model wrote. One that only
// reads stays outside, where "! pgrep app" means what it says.
func (b *toolbox) confines(a acceptance) bool {
	return b.sandboxed && a.Check != "" && !a.Outside &&
		(usesGit.MatchString(a.Check) || shell.Classify(a.Check, shell.Options{}).Class != shell.ReadOnly)
}

func (b *toolbox) announce(a acceptance) {
	if b.confines(a) {
		cli.Progress("the check may run the model's files, so it runs in the sandbox, and sees no more than the model's commands; --check-outside trusts them")
	}
}

// check runs the user's own command, which nobody need be asked about.
func (b *toolbox) check(ctx context.Context, a acceptance) wire.Result {
	path, err := client.Beside("syl-run")
	if err != nil {
		return client.Refusal(err)
	}
	request := struct {
		Shell     string `json:"shell"`
		Timeout   string `json:"timeout"`
		Cwd       string `json:"cwd"`
		Sandbox   bool   `json:"sandbox,omitempty"`
		Workspace string `json:"workspace,omitempty"`
	}{Shell: a.Check, Timeout: checkTimeout, Cwd: workspace(), Sandbox: b.confines(a)}
	env := slices.Clone(b.Env)
	if request.Sandbox {
		request.Workspace = request.Cwd
	} else if a.Outside {
		env = append(env, "PATH="+os.Getenv("PATH"))
	}
	runner, err := client.Start(path, nil, env)
	if err != nil {
		return client.Refusal(err)
	}
	defer runner.Close()
	return runner.Do(ctx, wire.Action, request, nil)
}

// checkGap is what the model is told of a check that failed. Outside the sandbox, a link of the model's could
// have had it print any file, so only the person gets that output.
func (b *toolbox) checkGap(a acceptance, result wire.Result) string {
	text := client.Show(result).Text
	if _, output := result.View(); b.sandboxed && !a.Outside && !b.confines(a) && output != "" {
		cli.Progress("the check printed: %.2000s", output)
		text = statusOf(text)
	}
	return "the user's check failed: " + text
}
