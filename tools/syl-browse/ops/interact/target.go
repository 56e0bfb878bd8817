// Package interact has the ops that work a page as a person does, with the pointer, the keyboard and files.
// Each is an [action.Run], and so ends by waiting for its until text, or else for the page to settle.
package interact

import (
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/locate"
)

// oneElement is embedded in the request of an action on one field.
type oneElement struct{ someElement }

// Validate asks for the element.
func (t *oneElement) Validate() error { return t.Require() }

// someElement is oneElement for an action that can do without.
type someElement struct{ locate.Target }

// Assess gives the origin of the element's own frame.
func (t *someElement) Assess(c *tool.Call) (tool.Risk, error) {
	return locate.Assess(c, locate.ToFill, &t.Target)
}

// named is a target whose name is a flag, since the op's operand is something else.
type named struct {
	someElement
	Ref string `json:"ref,omitempty" syl:"log" help:"Focus this first"`
}

func (n *named) target() locate.Target {
	t := n.Target
	t.Ref = n.Ref
	return t
}

// Validate checks the target, if there is one.
func (n *named) Validate() error { return n.target().Validate() }

// Assess gives the origin of the element's own frame.
func (n *named) Assess(c *tool.Call) (tool.Risk, error) {
	n.Target = n.target()
	risk, err := n.someElement.Assess(c)
	n.Ref = n.Target.Ref
	return risk, err
}

var errPaste = &wire.Error{Code: wire.CodeDenied, Message: "a model pastes nothing in a session that has had a secret of the vault", Hint: "use fill"}
