package tab

import (
	"context"
	"slices"
	"time"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/network"
)

// CodeUnanswered is the code of an action whose write has no answer.
const CodeUnanswered wire.Code = "unanswered"

// AwaitWrites waits up to limit for the answers to the writes that are pending now, and reports whether there were any.
func (w *Watch) AwaitWrites(ctx context.Context, limit time.Duration) (waited bool, err error) {
	var writes network.Traffic
	w.set.locked(func() {
		writes = w.requests().UnansweredWrites()
		waited = writes.Pending()
	})
	_, err = w.set.await(ctx, limit, func() bool { return !writes.Pending() })
	return waited, err
}

// WriteInDoubt is the error for a write that has no answer, or nil. Later views then list it among OpenWrites.
func (w *Watch) WriteInDoubt() error {
	s := w.set
	s.mu.Lock()
	defer s.mu.Unlock()
	writes := w.requests().UnansweredWrites()
	if len(writes) == 0 {
		return nil
	}
	s.doubted = writes
	return wire.Errorf(CodeUnanswered, "the input was delivered, and its request has no answer: %s", writes[0].Line(s.options.Secrets.Mask))
}

// RacedWrite reports whether a write in doubt was answered while the view was taken, so that the view may
// be from before or after that.
func (v *View) RacedWrite() bool {
	s := v.Tab.set
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.doubted, func(r *network.Request) bool { return r.AnsweredAfter(v.Taken) })
}

// OpenWrites has a note for each write in doubt that had no answer yet when the view was taken.
func (v *View) OpenWrites() (notes []string) {
	s := v.Tab.set
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.doubted {
		tabOpen := slices.ContainsFunc(s.tabs, func(t *Tab) bool { return t.ID == r.Tab })
		if tabOpen && (r.Pending() || r.AnsweredAfter(v.Taken)) {
			notes = append(notes, "request "+r.Line(s.options.Secrets.Mask)+": its outcome cannot be seen yet; wait with idle, or close")
		}
	}
	return notes
}
