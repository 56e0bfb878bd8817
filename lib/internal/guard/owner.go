package guard

import (
	"github.com/syl-tools/syl/lib/internal/keeper"
	"github.com/syl-tools/syl/lib/internal/ops"
)

// This file keeps a model out of sessions that others have opened, such as the user's logged-in browser,
// unless a person lets it in.

// findOwner makes a request ask if it names someone else's session. Nobody is asked about the default session
// or one behind an open gate, which the operator has chosen, nor about one that is named after a host, which
// holds no state of whoever opened it.
func (g *guard) findOwner() error {
	_, named := g.Request.Value.Interface().(ops.SessionNamer)
	if !g.Caller.IsModel() || !g.hasSession() || named || len(g.Risk.Gates) > 0 || g.Request.OwnSession {
		return nil
	}
	session, open := keeper.Lookup(g.Request.Key())
	if !open || g.IsAdmitted(session) || !session.Keeper.Alive() {
		return nil
	}
	g.foreign = &session
	g.Risk.Ask = true
	g.Risk.Reasons = append([]string{"this task did not open " + session.String() + ", and could use it from now on"}, g.Risk.Reasons...)
	return nil
}

// admitApproved follows the policy, which has by then agreed to the use of someone else's session.
func (g *guard) admitApproved() error {
	if g.foreign == nil {
		return nil
	}
	return g.Admit(*g.foreign)
}
