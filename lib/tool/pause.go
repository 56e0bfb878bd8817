package tool

import (
	"context"
	"time"
)

// Pause waits for a time or until ctx ends, and returns the cause if it has.
func Pause(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}
