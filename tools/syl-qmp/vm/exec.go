package vm

import (
	"context"
	"fmt"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/guest"
)

// maxCommand is a little under what Linux allows one argument.
const maxCommand = 120 << 10

// ExecRequest is a command for the guest agent.
type ExecRequest struct {
	OnVM
	guest.Command
}

// Validate wants one command.
func (r *ExecRequest) Validate() error { return r.Check(maxCommand) }

// Assess classifies the command.
func (r *ExecRequest) Assess(c *tool.Call) (tool.Risk, error) {
	risk, err := r.OnVM.Assess(c)
	return r.Classify(risk), err
}

// Exec runs a command.
func Exec(c *tool.Call, r *ExecRequest) (*guest.Ran, error) { return r.Run(c) }

// reachAgent comes before any dispatch, so that an agent which is not there puts nothing in doubt.
func (v *VM) reachAgent(c *tool.Call) error {
	if err := v.running(c); err != nil {
		return err
	}
	return v.Greet(c)
}

type process struct {
	PID int `json:"pid"`
}

// ending is what the agent knows of a process.
type ending struct {
	Exited           bool
	Exitcode, Signal int
	Stdout           []byte `json:"out-data"`
	Stderr           []byte `json:"err-data"`
	StdoutCut        bool   `json:"out-truncated"`
	StderrCut        bool   `json:"err-truncated"`
}

func (e ending) code() int {
	if e.Signal != 0 {
		return 128 + e.Signal
	}
	return e.Exitcode
}

// spawn runs a program to its end. The agent gives its output only then, and cannot stop it.
func (v *VM) spawn(ctx context.Context, argv []string) (end ending, err error) {
	var started process
	if err := v.Agent(ctx, "guest-exec", struct {
		Path    string   `json:"path"`
		Args    []string `json:"arg"`
		Capture bool     `json:"capture-output"`
	}{argv[0], argv[1:], true}, &started); err != nil {
		return end, settled(err)
	}
	return v.awaitEnd(ctx, started)
}

func (v *VM) awaitEnd(ctx context.Context, started process) (end ending, err error) {
	err = guest.Await(ctx, func() (bool, error) {
		err := v.Agent(ctx, "guest-exec-status", started, &end)
		return end.Exited, err
	})
	if wire.HasCode(err, wire.CodeRefused) { // an agent that was restarted has forgotten it, which proves nothing
		err = wire.Errorf(wire.CodeConnectionLost, "%v", err)
	}
	if err != nil {
		return end, fmt.Errorf("it may still be running, as the guest's process %d: %w", started.PID, err)
	}
	return end, nil
}

// Run runs a job: a line in the guest's sh, and an argv without a shell, as a Windows guest needs.
func (v *VM) Run(c *tool.Call, job *guest.Job) (*guest.Ended, error) {
	if err := v.reachAgent(c); err != nil {
		return nil, err
	}
	if job.Argv == nil {
		job.Argv = []string{"/bin/sh", "-c", "--", job.Line}
	}
	if err := c.Dispatch(); err != nil {
		return nil, err
	}
	end, err := v.spawn(c, job.Argv)
	if !job.ReadOnly {
		c.Observe()
	}
	ended := guest.Begin(c)
	if err == nil {
		_, _ = ended.Stdout.Write(end.Stdout) // an Output takes everything
		_, _ = ended.Stderr.Write(end.Stderr)
		ended.Code, ended.Truncated = new(end.code()), end.StdoutCut || end.StderrCut
	}
	return ended, err
}
