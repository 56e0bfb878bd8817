package guard

import (
	"os"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/internal/lease"
	"github.com/syl-tools/syl/lib/wire"
)

// checkPanel lets the panel do no more than watch, unless it has taken the session over.
func (g *guard) checkPanel() error {
	if !g.sequence.Panel {
		return nil
	}
	_, ours, err := lease.TakenOver(g.Request.Key().String())
	g.Caller.Watching = !ours
	if err == nil && !ours && (g.Spec.Kind != wire.Read || g.Spec.Opens) {
		return wire.Errorf(wire.CodeDenied, "the panel acts only on a session that it has taken over")
	}
	return err
}

// driveInPrivate shows a model nothing of a session while a person has it, who may be typing a secret. A read
// that was under way by then is made again after the hand-back.
func (g *guard) driveInPrivate() ([]byte, error) {
	if g.Acts || !g.Caller.IsModel() || !g.hasSession() || (g.Spec.Kind == wire.Control && !g.Spec.Image) {
		return g.drive()
	}
	name := g.Request.Key().String()
	for {
		if err := lease.CheckNotTaken(name); err != nil {
			return nil, err
		}
		fields, err := g.drive()
		if g.Spec.Kind != wire.Read || lease.CheckNotTaken(name) == nil {
			return fields, err
		}
		g.Obs = ""
		if g.Spec.Image {
			_ = os.Remove(gjson.GetBytes(fields, "image").Str) // it goes with its session at the latest
		}
		lease.AwaitHandBack(g, name)
	}
}
