package screen

import (
	"context"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

// A program gets reactionTime to show anything, and restLimit to come to rest.
const reactionTime, restLimit = 300 * time.Millisecond, 3 * time.Second

// Rest looks at a screen, with a pause between looks, until it has changed and been quiet since, or has
// had its time to react. A quiet of zero does not wait, so that an unchanged screen then says nothing.
func Rest[Look any](ctx context.Context, before Look, quiet, pause time.Duration, look func() (Look, error), differ func(earlier, now Look) (bool, error)) (now Look, err error) {
	if quiet == 0 {
		return look()
	}
	began, last := time.Now(), before
	for due := began.Add(max(reactionTime, quiet)); ; {
		if err := tool.Pause(ctx, min(pause, time.Until(due))); err != nil {
			return now, err
		}
		asked := time.Now()
		if now, err = look(); err != nil {
			return now, err
		}
		moved, err := differ(last, now)
		if err != nil || (!moved && asked.After(due)) || time.Since(began) > restLimit+quiet {
			return now, err
		}
		if moved {
			last, due = now, time.Now().Add(quiet)
		}
	}
}

// Effect is that of an action after which the screen has or has not changed.
func Effect(changed bool, s tool.Settling) wire.Effect {
	switch {
	case changed:
		return wire.EffectChanged
	case s.Settle == 0:
		return wire.EffectUnknown
	}
	return wire.EffectNone
}
