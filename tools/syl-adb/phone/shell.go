package phone

import (
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/tools/internal/guest"
	"github.com/syl-tools/syl/tools/syl-adb/adb"
)

func runJob(c *tool.Call, job *guest.Job, run func(adb.Command) (int, error)) (ended *guest.Ended, err error) {
	once := func() error {
		ended = guest.Begin(c)
		code, err := run(adb.Command{Line: job.Line, Stdout: ended.Stdout, Stderr: ended.Stderr})
		if err == nil {
			ended.Code = &code
		}
		return err
	}
	if job.ReadOnly {
		err = retrying(c, once)
	} else {
		err = once()
	}
	return ended, err
}

// Run runs a job.
func (p *Phone) Run(c *tool.Call, job *guest.Job) (*guest.Ended, error) {
	ended, err := runJob(c, job, func(cmd adb.Command) (int, error) {
		cmd.Before = c.Dispatch
		return p.shells.Run(c, p.device(), cmd)
	})
	if !job.ReadOnly {
		c.Observe()
	}
	return ended, err
}

// ShellRequest is a command for the device's shell.
type ShellRequest struct {
	OnDevice
	guest.Command
}

// Validate wants one command that the server can carry.
func (r *ShellRequest) Validate() error { return r.Check(adb.MaxCommand) }

// Assess classifies the command. On somebody's phone, one that is not a plain read needs approval.
func (r *ShellRequest) Assess(c *tool.Call) (tool.Risk, error) {
	risk, err := r.OnDevice.Assess(c)
	risk = r.Classify(risk)
	risk.Ask = physical(risk) && (!risk.ReadOnly || risk.Sensitive)
	return risk, err
}

// Shell runs a command.
func Shell(c *tool.Call, r *ShellRequest) (*guest.Ran, error) { return r.Run(c) }
