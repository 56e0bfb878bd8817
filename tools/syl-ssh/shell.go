package main

import (
	"github.com/syl-tools/syl/lib/shell"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-ssh/held"
	"github.com/syl-tools/syl/tools/syl-ssh/route"
	"github.com/syl-tools/syl/tools/syl-ssh/visible"
)

type shellScreen struct {
	// Terminal is the pane's session in syl-tmux.
	Terminal string `json:"terminal"`
	Ready    bool   `json:"ready"`
	Text     string `json:"text"`
}

func showShell(view *visible.View, err error) (*shellScreen, error) {
	if view == nil {
		return nil, noShell(err)
	}
	return &shellScreen{view.Terminal, view.Ready, tool.Redact(view.Text)}, err
}

// noShell mends the hint of a missing session, which other ops open by themselves.
func noShell(err error) error {
	if wire.HasCode(err, wire.CodeNotFound) {
		return wire.AsError(err).WithHint("use shell_open")
	}
	return err
}

func shellOpen(c *tool.Call, r *onHost) (*shellScreen, error) {
	return showShell(held.OpenShell.Do(c, r.route, held.Launch{Dir: c.Dir(), Env: route.Environ()}))
}

func shellRead(c *tool.Call, r *onHost) (*shellScreen, error) {
	return showShell(held.ReadShell.Do(c, r.route, tool.None{}))
}

type typedRequest struct{ commandRequest }

// Assess asks more than run does: here a variable outlives its command, and the prompt or a later read may run it.
func (r *typedRequest) Assess(c *tool.Call) (tool.Risk, error) {
	risk, err := r.commandRequest.Assess(c)
	if risk.ReadOnly && !visible.LeavesNoState(r.Command) {
		r.verdict.Class = shell.Unknown
		return r.assessChange(c, shell.Unknown, r.Command, "it may change the shell that later commands run in; run needs no approval for it", "shell_close")
	}
	return risk, err
}

func shellRun(c *tool.Call, r *typedRequest) (*runResult, error) {
	if err := r.beforeWrite(c, held.IdentifyShell); err != nil {
		return r.result(), noShell(err)
	}
	view, err := held.RunInShell.Do(c, r.route, r.Command)
	if view == nil {
		return r.result(), noShell(err)
	}
	out := &held.Output{Stdout: tool.NewOutput(c.MaxText()), Stderr: tool.NewOutput(0)}
	out.Code = view.Code
	_, _ = out.Stdout.Write([]byte(view.Text))
	result, err := r.result().conclude(c, out, err)
	result.Truncated = result.Truncated || view.Cut
	return result, err
}

func shellClose(c *tool.Call, _ *closing) (*tool.Closed, error) {
	return nothingOpen(held.CloseShell.Do(c, nil, tool.None{}))
}
