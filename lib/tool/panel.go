package tool

import (
	"os"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/internal/lease"
	"github.com/syl-tools/syl/lib/wire"
)

// callerPanel is the --caller of a person who watches a session, or has taken it over. It is no model.
// Neither is recorded: the frames would flood the ledger, and the input may be a password.
const callerPanel = "panel"

// Watching reports whether the request only shows a session to an onlooker, who must leave no trace: it
// gets no obs, clears no taint, and keeps no idle session open. A driver keeps nothing of such a look.
func (c *Call) Watching() bool { return c.caller.Watching }

// checkPanel lets the panel do no more than watch, unless it has taken the session over.
func (g *guard) checkPanel() error {
	if !g.front.panel {
		return nil
	}
	_, ours, err := lease.TakenOver(g.request.key().String())
	if g.caller.Watching = !ours; err == nil && !ours && (g.spec.Kind != wire.Read || g.spec.Opens) {
		return wire.Errorf(wire.CodeDenied, "the panel acts only on a session that it has taken over")
	}
	return err
}

// driveInPrivate shows a model nothing of a session while a person has it, who may be typing a secret. A read
// that was under way by then is made again after the hand-back.
func (g *guard) driveInPrivate() ([]byte, error) {
	if g.acts || !g.FromModel() || !g.hasSession() || (g.spec.Kind == wire.Control && !g.spec.Image) {
		return g.drive()
	}
	name := g.request.key().String()
	for {
		if err := lease.CheckNotTaken(name); err != nil {
			return nil, err
		}
		fields, err := g.drive()
		if g.spec.Kind != wire.Read || lease.CheckNotTaken(name) == nil {
			return fields, err
		}
		if g.obs = ""; g.spec.Image {
			_ = os.Remove(gjson.GetBytes(fields, "image").Str) // it goes with its session at the latest
		}
		lease.AwaitHandBack(g, name)
	}
}
