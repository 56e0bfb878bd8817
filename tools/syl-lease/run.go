package main

import (
	"os"
	"os/exec"
	"time"

	"github.com/syl-tools/syl/lib/control"
	"github.com/syl-tools/syl/lib/proc"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/hostcmd"
)

// stopGrace lets the tools under an interrupted holder give their own results first.
const stopGrace = 2 * time.Second

type runRequest struct {
	Name string   `json:"name" syl:"arg,required,log" help:"The lease: SURFACE:SESSION, or any name of your own"`
	Wait bool     `json:"wait" help:"Queue for a lease that is taken, rather than fail as busy"`
	Argv []string `json:"argv" syl:"required" help:"The command. It keeps this process's environment and terminal"`
}

type runResult struct {
	Lease    string `json:"lease"`
	ExitCode int    `json:"exit_code"`
}

func (r *runRequest) Validate() error { return hostcmd.Validate(nil, r.Argv) }

func (r *runRequest) Assess(*tool.Call) (tool.Risk, error) {
	return hostcmd.Risk(hostcmd.Line(nil, r.Argv)), nil
}

func run(c *tool.Call, r *runRequest) (*runResult, error) {
	path, err := hostcmd.Locate(r.Argv[0], c.Dir(), os.Environ())
	if err != nil {
		return nil, err
	}
	inherit, release, err := control.Hold(c, r.Name, r.Argv[0], r.Wait)
	if err != nil {
		return nil, err
	}
	defer release()
	cmd := &exec.Cmd{Path: path, Args: r.Argv, Env: append(os.Environ(), inherit), Stderr: os.Stderr}
	cmd.Stdin, cmd.Stdout = c.Stdio()
	if err := c.Dispatch(); err != nil {
		return nil, err
	}
	child, err := proc.StartAttached(cmd)
	if err != nil {
		return nil, tool.Proven(err)
	}
	code, err := child.Wait(c)
	if err != nil {
		c.Cleanup(child.Stop(stopGrace))
		return nil, err
	}
	c.Cleanup(child.Disown())
	if code == wire.ExitIndeterminate { // a child's doubt is its parent's
		return &runResult{r.Name, code}, wire.Errorf(wire.CodeExitStatus, "the command exited with %d: an action of it is in doubt", code)
	}
	return &runResult{r.Name, code}, hostcmd.Exited(code)
}
