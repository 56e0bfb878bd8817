package client

import (
	"context"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/internal/config"
	"github.com/syl-tools/syl/lib/wire"
)

// An external session is one that its tool holds without a keeper, as a tool in another language does. Front ends
// learn of it from the op that Lists, and end it by the op that Closes.

// externalWait bounds each such request.
const externalWait = 10 * time.Second

// Lister returns the op that lists the tool's external sessions, or nil if it has none.
func (t *Tool) Lister() *Op {
	return Choose([]*Tool{t}, t.Surface, func(op wire.OpDescription) bool { return op.Lists })
}

// sessionRequest is a request with no fields of its op's own.
type sessionRequest struct {
	Op      string `json:"op"`
	Session string `json:"session,omitempty"`
}

// Sessions returns the names that a tool's Lister gives.
func (p *Process) Sessions(ctx context.Context, lister *Op) (names []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, externalWait)
	defer cancel()
	result := p.Do(ctx, wire.Read, sessionRequest{Op: lister.Name}, nil)
	if result.State != wire.Confirmed {
		return nil, wire.Errorf(wire.CodeUnavailable, "%s did not list its sessions: %s", p.name, StatusOf(Show(result).Text))
	}
	for _, name := range gjson.GetBytes(result.Fields, "sessions.#.session").Array() {
		if config.CheckName("session", name.Str) == nil {
			names = append(names, name.Str)
		}
	}
	return names, nil
}

// wouldOpenExternal reports whether a request would open an external session. One that is open already is
// someone else's to close.
func (p *Process) wouldOpenExternal(ctx context.Context, op *Op, session string) bool {
	lister := op.Tool.Lister()
	if !op.Opens || lister == nil {
		return false
	}
	open, err := p.Sessions(ctx, lister)
	return err == nil && !slices.Contains(open, session)
}

// externalLeft returns those of some external sessions that are open, or cannot be shown not to be. With end, it
// closes them first.
func externalLeft(tools []*Tool, env []string, sessions []Kept, end bool) []Kept {
	ctx := context.Background() // they are closed after a signal too
	return slices.DeleteFunc(slices.Clone(sessions), func(s Kept) bool {
		lister := Choose(tools, s.Surface, func(op wire.OpDescription) bool { return op.Lists })
		if lister == nil {
			return false
		}
		p, err := Start(lister.Tool.Path, nil, slices.Clone(env))
		if err != nil {
			return false
		}
		defer p.Close()
		gone := func() bool {
			open, err := p.Sessions(ctx, lister)
			return err == nil && !slices.Contains(open, s.Session)
		}
		closer := Choose([]*Tool{lister.Tool}, s.Surface, func(op wire.OpDescription) bool { return op.Closes })
		if end && closer != nil && !gone() {
			limited, cancel := context.WithTimeout(ctx, externalWait)
			defer cancel()
			p.Do(limited, closer.Kind, sessionRequest{closer.Name, s.Session}, nil)
		}
		return gone()
	})
}
