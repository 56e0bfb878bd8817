package state

import (
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

// Close checks nothing. It waits for a named profile to be saved, and in the user's browser closes only syl's tabs.
var Close = tool.Local(tool.Spec{Name: "close", Kind: wire.Control, Closes: true, Core: true, Summary: "End the browser."}, tool.Close[tool.None])
