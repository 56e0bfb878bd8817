package input

import (
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop"
	"github.com/syl-tools/syl/tools/internal/desktop/scene"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// Drag checks both ends as Click checks its target. It moves with the button down in steps, since toolkits begin a drag
// only after some motion, and lets the app under the pointer accept the drop before it releases. Then it waits as Click
// does.
var Drag = desktop.NewOp(tool.Spec{
	Name: "drag", Kind: wire.Action, Input: []wire.Input{wire.InputDrag}, Summary: "Drag from one widget or pixel to another.",
}, drag)

// DragRequest drags.
type DragRequest struct {
	screen.DragRequest
	desktop.OnDesktop
}

// Assess judges both ends: a drop on the trash deletes.
func (r *DragRequest) Assess(c *tool.Call) (tool.Risk, error) {
	return assess(c, &r.OnDesktop, &Input{Targets: []screen.Target{r.Target, r.To()}, Button: r.Button, Keys: asChord(r.Modifiers)})
}

func drag(d *desktop.Session, c *tool.Call, r *DragRequest) (*screen.Outcome, error) {
	a, err := begin(d, c, r.Guarded)
	if err != nil {
		return nil, err
	}
	to, _, _, err := a.Locate(r.To())
	if err != nil {
		return nil, err
	}
	steps := max(4, int(time.Duration(r.Duration)/desktop.FrameTime))
	return a.withPointer(r.Target, gesture{modifiers: r.Modifiers, button: r.Button, times: 1, release: &to}, func() error {
		return a.pressOnTarget(r.Button, func() error {
			for i, from := 1, *a.At; i <= steps; i++ {
				share := float64(i) / float64(steps)
				next := scene.Point{X: from.X + (to.X-from.X)*share, Y: from.Y + (to.Y-from.Y)*share}
				if err := a.Pause(time.Duration(r.Duration) / time.Duration(steps)); err != nil {
					return err
				}
				if err := a.MovePointer(c, a.Start, next); err != nil {
					return err
				}
			}
			// The drop counts only once the app under it has accepted the drag.
			_, _, err := a.AwaitRest(0, 0)
			return err
		})
	})
}
