package tool

import (
	"github.com/syl-tools/syl/lib/internal/keeper"
	"github.com/syl-tools/syl/lib/sandbox"
)

// FromModel reports whether a front end sent the request for a model.
func (c *Call) FromModel() bool { return c.call.Caller.IsModel() }

// Dir is the caller's working folder.
func (c *Call) Dir() string { return c.call.Caller.Dir }

// StateRoot is the caller's folder of records, which in a keeper need not be this process's.
func (c *Call) StateRoot() string { return c.call.Caller.StateDir }

// ConfigDir is the caller's folder of the files that users write.
func (c *Call) ConfigDir() string { return c.call.Caller.ConfigDir }

// Run is the name of the caller's run.
func (c *Call) Run() string { return c.call.Caller.Run }

// Watching reports whether the request only shows a session in the panel, which must leave no trace: it
// gets no obs, clears no taint, and keeps no idle session open. A driver keeps nothing of such a look.
func (c *Call) Watching() bool { return c.call.Caller.Watching }

// FromAgent reports whether syl-agent sent the request. No client stands between it and the model.
func (c *Call) FromAgent() bool { return c.call.Caller.Kind == keeper.CallerAgent }

// SandboxSpec names the caller's sandbox in its usual workspace.
func (c *Call) SandboxSpec() sandbox.Spec { return c.call.Paths.SandboxSpec() }
