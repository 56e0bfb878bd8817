package control

import (
	"context"
	"strings"

	"github.com/syl-tools/syl/lib/internal/config"
	"github.com/syl-tools/syl/lib/internal/lease"
	"github.com/syl-tools/syl/lib/internal/ledger"
	"github.com/syl-tools/syl/lib/sys/proc"
	"github.com/syl-tools/syl/lib/wire"
)

// PersonPrefix goes before SURFACE:NAME in the [Holder] of a session that a person has taken over.
const PersonPrefix = lease.PersonPrefix

// TakeOver gives a session, SURFACE:NAME, to a person until handBack or this process's death, pre-empting
// whoever holds it. A tool that is started with "--caller panel" and the variable inherit acts for that
// person, and records nothing. The ledger gets only the two ends, in run or else in this process's run.
func TakeOver(ctx context.Context, session, run string) (inherit string, handBack func() error, err error) {
	if run == "" {
		run, err = ledger.Run()
	} else {
		err = config.CheckName("run", run)
	}
	if err != nil {
		return "", nil, err
	}
	token, tokens := lease.NewToken()
	release, err := lease.TakeOver(ctx, session, "a person, in syl-panel", token)
	if err != nil {
		return "", nil, err
	}
	surface, name, _ := strings.Cut(session, ":")
	note := func(op string) error {
		return ledger.Append(run, Entry{
			Kind: ledger.Outcome, Owner: proc.Self(), Tool: "panel", Op: op, Surface: surface, Session: name, State: wire.Confirmed,
		}, false)
	}
	if err := note("take_over"); err != nil {
		release()
		return "", nil, err
	}
	return lease.TokenVar + "=" + tokens, func() error {
		defer release()
		return note("hand_back")
	}, nil
}

// CheckNotTaken returns the refusal for a session, SURFACE:NAME, that a person has. It is for a tool that
// shows another tool's session.
func CheckNotTaken(session string) error { return lease.CheckNotTaken(session) }

// AwaitHandBack returns once no person has the session, or ctx has ended.
func AwaitHandBack(ctx context.Context, session string) { lease.AwaitHandBack(ctx, session) }

// Interrupt does to the holder of a lease, such as task:ID, what Ctrl-C would.
func Interrupt(name string) error {
	if err := config.CheckName("lease", name); err != nil {
		return err
	}
	return lease.Interrupt(name)
}
