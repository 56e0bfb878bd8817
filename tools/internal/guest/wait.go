package guest

import (
	"context"
	"time"

	"github.com/syl-tools/syl/lib/tool"
)

// Await asks about something that the guest sends no word of, ever less often, until the answer is yes.
func Await(ctx context.Context, done func() (bool, error)) error {
	for pause := time.Millisecond; ; pause = min(pause*3/2, 100*time.Millisecond) {
		if yes, err := done(); yes || err != nil {
			return err
		}
		if err := tool.Pause(ctx, pause); err != nil {
			return err
		}
	}
}
