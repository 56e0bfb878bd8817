// Package guest is what the tools that drive another machine from outside have in common: the commands and
// files that go to it.
package guest

import (
	"errors"
	"strings"

	"github.com/syl-tools/syl/lib/shell"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/hostcmd"
)

// ExecGate is the variable that allows commands in a guest.
const ExecGate = "SYL_ALLOW_GUEST_EXEC"

// RunSpec is the keeper's op behind a Command. It leaves redaction to the caller, who knows more secrets.
var RunSpec = tool.Spec{Name: "run", Kind: wire.Action, Internal: true}

// Command is embedded in a request that runs one.
type Command struct {
	Line string   `json:"command,omitempty" syl:"arg" help:"A shell command line"`
	Argv []string `json:"argv,omitempty" help:"Or a program and its arguments, each kept whole"`

	class shell.Class
}

// Check wants one command of at most limit bytes, and fills in the line of an argv.
func (r *Command) Check(limit int) error {
	if (strings.TrimSpace(r.Line) == "") == (len(r.Argv) == 0) {
		return errors.New("give a command line, or a program and its arguments after --")
	}
	if len(r.Argv) > 0 {
		r.Line = hostcmd.Line(nil, r.Argv)
	}
	if len(r.Line) > limit {
		return wire.Errorf(wire.CodeTooLarge, "a command has at most %d KiB", limit>>10).WithHint("push a script, and run that")
	}
	return hostcmd.Validate(nil, []string{r.Line})
}

// Classify adds the command's gate and class to the risk of its guest.
func (r *Command) Classify(risk tool.Risk) tool.Risk {
	verdict := shell.Classify(r.Line, shell.Options{})
	r.class, risk.ReadOnly = verdict.Class, verdict.Class == shell.ReadOnly
	risk.Gates = append(risk.Gates, ExecGate)
	return hostcmd.WithVerdict(risk, r.Line, verdict)
}

// Job is a command as a keeper gets it. One that is proven read-only may be run again after a transport fault.
type Job struct {
	Line     string   `json:"line"`
	Argv     []string `json:"argv,omitempty"`
	ReadOnly bool     `json:"read_only"`
}

// Ended is a job's output so far, and its exit code if it is known.
type Ended struct {
	Code   *int        `json:"code"`
	Stdout tool.Output `json:"stdout"`
	Stderr tool.Output `json:"stderr"`
	// Truncated says that the guest itself left output out.
	Truncated bool `json:"truncated,omitempty"`
}

// Begin returns the record of a job that has said nothing yet.
func Begin(c *tool.Call) *Ended {
	return &Ended{Stdout: tool.NewOutput(c.MaxText()), Stderr: tool.NewOutput(c.MaxText())}
}

// Ran is how a command ended.
type Ran struct {
	ExitCode *int        `json:"exit_code,omitempty"`
	Class    shell.Class `json:"class"`
	Effect   wire.Effect `json:"effect,omitempty"`
	tool.Streams
}

// Run has the keeper run a command that has been classified.
func (r *Command) Run(c *tool.Call) (*Ran, error) {
	var ended *Ended
	err := c.Ask(RunSpec, Job{r.Line, r.Argv, r.class == shell.ReadOnly}, &ended)
	if ended == nil {
		return nil, err
	}
	ran := &Ran{ExitCode: ended.Code, Class: r.class, Streams: tool.Bound(ended.Stdout.From(r.Line), ended.Stderr, c.MaxText())}
	ran.Truncated = ran.Truncated || ended.Truncated
	if r.class == shell.ReadOnly {
		ran.Effect = wire.EffectNone
	}
	if err == nil {
		err = hostcmd.Exited(*ended.Code)
	}
	return ran, err
}
