package tool

import (
	"os"
	"path/filepath"

	"github.com/syl-tools/syl/lib/internal/keeper"
)

// This file keeps a model out of sessions that others have opened, such as the user's logged-in browser,
// unless a person lets it in. A session's folder has a file for each run that may use it.

func admission(session keeper.Record, run string) string {
	return filepath.Join(session.Dir(), "run-"+run)
}

// admit lets the caller's run use a session from now on, if the caller is a model.
func (c *Call) admit(session keeper.Record) error {
	if !c.FromModel() {
		return nil
	}
	return unrecorded(os.WriteFile(admission(session, c.caller.Run), nil, 0o600))
}

// findOwner makes a request ask if it names someone else's session. The operator has chosen the default
// session, and one behind an open gate. One that is named after a host holds nothing of its opener's.
func (g *guard) findOwner() error {
	_, named := g.request.value.Interface().(SessionNamer)
	if !g.FromModel() || !g.hasSession() || named || len(g.risk.Gates) > 0 || g.request.ownSession {
		return nil
	}
	session, open := keeper.Lookup(g.request.key())
	if !open || exists(admission(session, g.caller.Run)) || !session.Keeper.Alive() {
		return nil
	}
	g.foreign = &session
	g.risk.Ask = true
	g.risk.Reasons = append([]string{"this task did not open " + session.String() + ", and could use it from now on"}, g.risk.Reasons...)
	return nil
}

// admitApproved follows the policy, which has by then agreed to the use of someone else's session.
func (g *guard) admitApproved() error {
	if g.foreign == nil {
		return nil
	}
	return g.admit(*g.foreign)
}
