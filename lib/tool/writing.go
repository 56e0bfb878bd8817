package tool

import (
	"strings"

	"github.com/syl-tools/syl/lib/sandbox"
	"github.com/syl-tools/syl/lib/sandbox/guarded"
	"github.com/syl-tools/syl/lib/wire"
)

// WriteRisk is that of writing a file at a path that came from a path field. A model whose commands have a
// sandbox may write what they may, and a person is asked about anything else.
func (c *Call) WriteRisk(path string) Risk {
	risk := Risk{OnHost: true, Class: "mutating"}
	if !c.Sandboxed() {
		return risk
	}
	var grants []sandbox.Grant
	if box := sandbox.Find(sandbox.TaskName(), c.SandboxSpec()); box != nil {
		grants, _ = box.Grants() // a sandbox that has ended has none
	}
	if err := sandbox.Fit(c.caller.Workspace); err != nil {
		risk.Ask, risk.Reasons = true, []string{sandbox.WayOn(err)}
	} else if why := c.whyGuarded(path, grants); why != "" {
		risk.Ask, risk.Reasons = true, []string{"it can later run outside the sandbox: " + why}
	} else {
		risk.Sandboxed = true
	}
	if risk.Ask {
		c.guardedPath = path
	}
	return risk
}

// Sandboxed reports whether the caller is a model whose task has a sandbox, and so is held to its rules.
func (c *Call) Sandboxed() bool {
	need, _ := sandbox.Needed(true) // a bad setting counts as on
	return c.FromModel() && need != sandbox.Unwanted
}

func (c *Call) whyGuarded(path string, grants []sandbox.Grant) string {
	rules := guarded.New(sandbox.Resolved(c.caller.Workspace))
	rules.Granted = func(path string) bool { return sandbox.GrantsPath(grants, path) }
	if refusal := rules.Write(path); refusal != nil {
		return refusal.Why
	}
	if below := strings.TrimPrefix(path, rules.Workspace); strings.Contains(below, "/.") && sandbox.Fit(rules.Workspace) != nil {
		return "the hidden folders of a home folder hold settings"
	}
	return ""
}

// BeginWrite checks a model's path once more, and keeps the task's commands from changing what it means
// until done is called.
func (c *Call) BeginWrite(path string) (done func(), err error) {
	done = func() {}
	if !c.Sandboxed() {
		return done, nil
	}
	var grants []sandbox.Grant
	if box := sandbox.Find(sandbox.TaskName(), c.SandboxSpec()); box != nil {
		if grants, done, err = box.Pause(); err != nil {
			return nil, err
		}
	}
	if now, err := realPath(path); err != nil || now != path {
		done()
		return nil, wire.Errorf(wire.CodeStale, "%s became a link after it was checked", path)
	}
	if why := c.whyGuarded(path, grants); why != "" && c.guardedPath != path {
		done()
		return nil, wire.Errorf(wire.CodeDenied, "%s was not written, because %s", path, why).WithHint("choose another name, or ask the user for it with sandbox_allow")
	}
	return done, nil
}
