package vm

import (
	"github.com/syl-tools/syl/lib/tool"
)

// These requests embed a desktop's, whose Assess each replaces by name. Embedding OnVM as well could make the
// method ambiguous, and the request would then pass no gate.

// Assess is that of OnVM.
func (*TypeRequest) Assess(c *tool.Call) (tool.Risk, error) { return OnVM{}.Assess(c) }

// Assess is that of OnVM.
func (*KeyRequest) Assess(c *tool.Call) (tool.Risk, error) { return OnVM{}.Assess(c) }

// Assess is that of OnVM.
func (*ClickRequest) Assess(c *tool.Call) (tool.Risk, error) { return OnVM{}.Assess(c) }

// Assess is that of OnVM.
func (*MoveRequest) Assess(c *tool.Call) (tool.Risk, error) { return OnVM{}.Assess(c) }

// Assess is that of OnVM.
func (*DragRequest) Assess(c *tool.Call) (tool.Risk, error) { return OnVM{}.Assess(c) }

// Assess is that of OnVM.
func (*ScrollRequest) Assess(c *tool.Call) (tool.Risk, error) { return OnVM{}.Assess(c) }

// Assess is that of OnVM.
func (*ShotRequest) Assess(c *tool.Call) (tool.Risk, error) { return OnVM{}.Assess(c) }
