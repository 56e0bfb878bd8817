package tab

import (
	"context"
	"time"

	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

const (
	// Forever is a limit of a wait that never comes.
	Forever = time.Duration(1 << 62)
	// MaxSettling is how long a page that never stops changing is waited for.
	MaxSettling = time.Second
	// pollEvery catches what no event announces, such as a value that a script has set.
	pollEvery = 100 * time.Millisecond
)

// await waits until done, which runs under the lock, is true, and reports whether it was within limit.
func (s *Set) await(ctx context.Context, limit time.Duration, done func() bool) (bool, error) {
	timer := time.NewTimer(limit)
	defer timer.Stop()
	for {
		s.mu.Lock()
		wake, ok := s.wake, done()
		s.mu.Unlock()
		if ok {
			return true, nil
		}
		select {
		case <-wake:
		case <-timer.C:
			return false, nil
		case <-s.conn.Lost():
			return false, devtools.ErrLost
		case <-ctx.Done():
			return false, context.Cause(ctx)
		}
	}
}

func (s *Set) awaitForever(ctx context.Context, done func() bool) error {
	_, err := s.await(ctx, Forever, done)
	return err
}

// AwaitChange waits up to limit for the current page to have changed after since.
func (s *Set) AwaitChange(ctx context.Context, since time.Time, limit time.Duration) error {
	_, err := s.await(ctx, limit, func() bool { return s.changed.After(since) })
	return err
}

// AwaitNextLook paces a loop of looks, of which the last began at since. It first rests for as long as
// that look took, so that a large page has time to run, and then waits briefly for a change.
func (s *Set) AwaitNextLook(ctx context.Context, since time.Time) error {
	took := time.Since(since)
	if took > pollEvery/10 {
		if _, err := s.await(ctx, min(took, pollEvery), func() bool { return false }); err != nil {
			return err
		}
	}
	return s.AwaitChange(ctx, since, pollEvery)
}
