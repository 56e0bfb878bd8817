package main

import (
	"cmp"
	"slices"

	"github.com/syl-tools/syl/lib/sandbox"
	"github.com/syl-tools/syl/lib/sys/proc"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/hostcmd"
)

func runInSandbox(c *tool.Call, r *request) (*result, error) {
	command, err := r.Command(c, r.argv(), r.Cwd, proc.Environ(), r.Env)
	if err != nil {
		return nil, err
	}
	command.Terminal, command.Watched = r.PTY, r.NameHidden
	streams, err := connect(r, c.MaxText())
	if err != nil {
		return nil, err
	}
	defer streams.close()
	if err := c.Dispatch(); err != nil {
		return nil, err
	}
	job, err := r.Box.Start(c, command, streams.theirs[:]...)
	if wire.HasCode(err, sandbox.CodeNotStarted) {
		return nil, tool.Proven(wire.Errorf(wire.CodeUnavailable, "%s", wire.AsError(err).Message))
	} else if err != nil {
		return nil, err
	}
	streams.started()
	out := &result{}
	code, err := job.Wait(c)
	if err != nil {
		err = stop(c, job.Stop, err)
	} else {
		out.ExitCode, err = &code, hostcmd.Exited(code)
	}
	refusals, background := job.Close()
	out.Streams = streams.collect()
	if background > 0 {
		out.Background = keepBackground(c, r.Box, streams, background)
	}
	if err == nil && c.FromModel() { // many programs look up their own host's name, and do well without it
		refusals = slices.DeleteFunc(refusals, func(r sandbox.Refusal) bool { return r.Kind == sandbox.Direct })
	}
	out.Refused = sandbox.Explain(refusals, c.FromModel())
	return out, cmp.Or(err, tool.Proven(sandbox.Undone(refusals)))
}

// keepBackground has the sandbox read on from where this result stops, and says what becomes of the processes.
func keepBackground(c *tool.Call, box *sandbox.Box, streams *streams, count int) string {
	if c.Alone() && !sandbox.InTask() {
		return processes(count) + " that it left running will end with the sandbox, as syl-run exits"
	}
	note := processes(count) + " left running until the task ends"
	if open := streams.stillOpen(); len(open) > 0 {
		log, err := box.Drain(open...)
		if c.Cleanup(err); err == nil {
			note += "; later output goes to " + log
		}
	}
	return note
}
