package hostcmd

import (
	"os/exec"
	"time"

	"github.com/syl-tools/syl/lib/sys/proc"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

// stopGrace lets the tools under an interrupted command give their own results first.
const stopGrace = 2 * time.Second

// Attend dispatches a command that keeps the caller's terminal, and returns its exit code if it has one.
func Attend(c *tool.Call, cmd *exec.Cmd) (*int, error) {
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
		return &code, wire.Errorf(wire.CodeExitStatus, "the command exited with %d: an action of it is in doubt", code)
	}
	return &code, Exited(code)
}
