package hostcmd

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"github.com/syl-tools/syl/lib/sandbox"
	"github.com/syl-tools/syl/lib/sys/dirs"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

// Sandboxing is embedded in a request that starts a command.
type Sandboxing struct {
	Sandbox   bool   `json:"sandbox" syl:"rare" help:"Let it write only in the workspace, with no home folder, ungranted host or other processes"`
	Workspace string `json:"workspace" syl:"rare,path,operator" help:"The sandbox's writable folder; by default the current one"`
	Network   bool   `json:"network" syl:"rare,operator" help:"Give the sandbox the network"`
	// Box is the sandbox that the command goes in, if any. It has no JSON name, so a request cannot set it; Place does.
	Box *sandbox.Box `json:",omitempty"`
}

// Place is for Assess. It settles whether the command goes in a sandbox, and says so in its risk.
func (s *Sandboxing) Place(c *tool.Call, risk tool.Risk) (tool.Risk, error) {
	need, err := sandbox.Needed(c.FromModel())
	if s.Sandbox {
		need = sandbox.Required
	}
	switch {
	case err != nil:
		return risk, err
	case need == sandbox.Unwanted && (s.Workspace != "" || s.Network):
		return risk, wire.Errorf(wire.CodeInvalid, "workspace and network go with sandbox")
	case need == sandbox.Unwanted:
		return risk, nil
	}
	spec := c.SandboxSpec()
	spec.Workspace, spec.Network = cmp.Or(s.Workspace, spec.Workspace), s.Network
	box, err := sandbox.Open(c, spec)
	if need == sandbox.Preferred && wire.HasCode(err, wire.CodeUnavailable) {
		risk.Ask, risk.Reasons = true, append([]string{"it would run outside the sandbox: " + sandbox.WayOn(err)}, risk.Reasons...)
		return risk, nil
	}
	s.Box, risk.Sandboxed = box, true
	return risk, err
}

// Command prepares one for the sandbox. Base is the environment that it would get outside, and added is the
// request's own.
func (s *Sandboxing) Command(c *tool.Call, argv []string, cwd string, base, added []string) (sandbox.Command, error) {
	if cwd = sandbox.Resolved(cmp.Or(cwd, c.Dir())); s.Workspace != "" && cwd == sandbox.Resolved(c.Dir()) && !dirs.Within(cwd, s.Box.Workspace) {
		cwd = s.Box.Workspace
	}
	command := sandbox.Command{Argv: argv, Dir: cwd, Env: sandbox.Environ(base), Added: added}
	err := s.Box.Locate(c, &command)
	if missing, ok := errors.AsType[*wire.Error](err); !ok || missing.Code != wire.CodeNotFound {
		return command, err
	}
	if _, elsewhere := Locate(argv[0], cwd, command.Env); elsewhere != nil {
		return command, err
	}
	if info, _ := os.Stat(cwd); info != nil && !dirs.Within(cwd, s.Box.Workspace) && !filepath.IsAbs(argv[0]) {
		return command, wire.Errorf(wire.CodeDenied, "the working folder %s is outside the sandbox", cwd)
	}
	return command, wire.Errorf(wire.CodeNotFound, "%s is outside the sandbox", argv[0]).WithHint("the operator can add its folder to PATH or SYL_SANDBOX_READ")
}
