package guest

import (
	"context"
	"time"
)

// Pause waits for a time, and returns the cause if ctx has ended.
func Pause(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

// Await asks about something that the guest sends no word of, ever less often, until the answer is yes.
func Await(ctx context.Context, done func() (bool, error)) error {
	for pause := time.Millisecond; ; pause = min(pause*3/2, 100*time.Millisecond) {
		if yes, err := done(); yes || err != nil {
			return err
		}
		if err := Pause(ctx, pause); err != nil {
			return err
		}
	}
}
