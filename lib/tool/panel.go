package tool

import (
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
