package hostcmd

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/syl-tools/syl/lib/sandbox"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

// Sandboxing is embedded in a request that starts a command.
type Sandboxing struct {
	Sandbox   bool   `json:"sandbox" syl:"rare" help:"Let it write only in the workspace, with no network, home folder or other processes"`
	Workspace string `json:"workspace" syl:"rare,path,operator" help:"The sandbox's writable folder; by default the current one"`
	Network   bool   `json:"network" syl:"rare,operator" help:"Give the sandbox the network"`
}

// sandboxWorks is true once this process has seen one start.
var sandboxWorks atomic.Bool

// Place is for Assess. It settles whether the command goes in a sandbox, and says so in its risk.
func (s *Sandboxing) Place(c *tool.Call, risk tool.Risk) (tool.Risk, error) {
	need, err := sandbox.Needed(c.FromAgent())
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
	s.Workspace = cmp.Or(s.Workspace, c.Dir())
	box, err := sandbox.New(s.Workspace, s.Network)
	if err == nil && need == sandbox.Preferred && !sandboxWorks.Load() {
		err = box.Try(c)
		sandboxWorks.Store(err == nil)
	}
	if need == sandbox.Preferred && wire.HasCode(err, wire.CodeUnavailable) {
		risk.Ask, risk.Reasons = true, append([]string{"it would run outside the sandbox: " + err.Error()}, risk.Reasons...)
		return risk, nil
	}
	s.Sandbox, risk.Sandboxed = true, true
	return risk, err
}

// Launch prepares a command for the sandbox. Base is the environment that it would get outside, and added
// is the request's own. A starter, if there is one, is run in its place, followed by its path and argv.
func (s *Sandboxing) Launch(c *tool.Call, argv []string, cwd string, base, added []string, starter ...string) (*sandbox.Launch, error) {
	box, err := sandbox.New(s.Workspace, s.Network)
	if err != nil {
		return nil, err
	}
	if below, _ := filepath.Rel(s.Workspace, c.Dir()); cwd == "" && filepath.IsLocal(below) {
		cwd = c.Dir()
	}
	cwd, env := cmp.Or(cwd, s.Workspace), append(box.Environ(base), added...)
	path, err := Locate(argv[0], cwd, env)
	if missing, ok := errors.AsType[*wire.Error](err); (err == nil && !box.Shows(path)) || (ok && missing.Hint == "" && onPath(argv[0], base)) {
		err = wire.Errorf(wire.CodeNotFound, "%s is outside the sandbox", argv[0]).WithHint("the operator can add its folder to SYL_SANDBOX_READ")
	}
	if err != nil {
		return nil, err
	}
	if len(starter) == 0 {
		return box.Launch(argv, env, cwd)
	}
	return box.Launch(slices.Concat(starter, []string{path}, argv), env, cwd, starter[0])
}

func onPath(name string, env []string) bool {
	_, err := Locate(name, "/", env)
	return err == nil && filepath.Base(name) == name
}
