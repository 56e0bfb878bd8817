package phone

import (
	"github.com/syl-tools/syl/lib/tool"
)

// These requests embed a desktop's, whose Assess each replaces by name. Embedding OnDevice as well could make the
// method ambiguous, and the request would then pass no gate.

// Assess is that of OnDevice.
func (*TypeRequest) Assess(c *tool.Call) (tool.Risk, error) { return OnDevice{}.Assess(c) }

// Assess is that of OnDevice.
func (*KeyRequest) Assess(c *tool.Call) (tool.Risk, error) { return OnDevice{}.Assess(c) }

// Assess is that of OnDevice.
func (*ShotRequest) Assess(c *tool.Call) (tool.Risk, error) { return OnDevice{}.Assess(c) }

// Assess is that of OnDevice.
func (*ClickRequest) Assess(c *tool.Call) (tool.Risk, error) { return OnDevice{}.Assess(c) }

// Assess is that of OnDevice.
func (*LongPressRequest) Assess(c *tool.Call) (tool.Risk, error) { return OnDevice{}.Assess(c) }

// Assess is that of OnDevice.
func (*DragRequest) Assess(c *tool.Call) (tool.Risk, error) { return OnDevice{}.Assess(c) }

// Assess is that of OnDevice.
func (*ScrollRequest) Assess(c *tool.Call) (tool.Risk, error) { return OnDevice{}.Assess(c) }
