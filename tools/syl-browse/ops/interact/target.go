// Package interact has the ops that work a page as a person does, with the pointer, the keyboard and files.
// Each is an [action.Run], and so ends by waiting for its until text, or else for the page to settle.
package interact

import (
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/browser"
)

// oneElement is embedded in the request of an action on one element.
type oneElement struct {
	Ref string `json:"ref" syl:"arg,required,log"`
}

// Assess gives the origin of the element's own frame.
func (t *oneElement) Assess(c *tool.Call) (tool.Risk, error) { return browser.Assess(c, t.Ref) }

var errPaste = &wire.Error{Code: wire.CodeDenied, Message: "a model pastes nothing in a session that has had a secret of the vault", Hint: "use fill"}
