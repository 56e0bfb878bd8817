package guest

import (
	"context"
	"time"

	"github.com/syl-tools/syl/lib/tool"
)

// Backoff returns a pause that is longer each time, for asking about something that the guest sends no word of.
func Backoff(ctx context.Context) func() error {
	const longest = 100 * time.Millisecond
	next := time.Millisecond
	return func() error {
		pause := next
		next = min(next*3/2, longest)
		return tool.Pause(ctx, pause)
	}
}

// Await asks ever less often, until the answer is yes.
func Await(ctx context.Context, done func() (bool, error)) error {
	for pause := Backoff(ctx); ; {
		if yes, err := done(); yes || err != nil {
			return err
		}
		if err := pause(); err != nil {
			return err
		}
	}
}
