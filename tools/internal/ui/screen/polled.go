package screen

import (
	"context"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
)

// Polled is a screen that sends no word of a change, as a guest's does, so it is looked at again and again.
type Polled[Look any] struct {
	Look func() (Look, error)
	// Pause is the time between two looks at a screen that is coming to rest.
	Pause time.Duration
	// Differ reports whether anything that counts has changed between two looks.
	Differ func(earlier, now Look) (bool, error)
}

// Rest returns a look once the screen has changed and been quiet since, or has had its time to react. A quiet of
// zero does not wait, so an unchanged screen then says nothing.
func (p Polled[Look]) Rest(ctx context.Context, before Look, quiet time.Duration) (Look, error) {
	const reactionTime, restLimit = 300 * time.Millisecond, 3 * time.Second
	if quiet == 0 {
		return p.Look()
	}
	next := func(last Look, due time.Time) (Look, bool, error) {
		if err := tool.Pause(ctx, min(p.Pause, time.Until(due))); err != nil {
			return last, false, err
		}
		late := time.Now().After(due)
		now, err := p.Look()
		return now, late, err
	}
	pace := ui.Pace{Patience: max(reactionTime, quiet), WorkLimit: restLimit + quiet, Quiet: quiet, RestLimit: restLimit + quiet}
	now, _, err := ui.Watch[Look]{Next: next, Differ: p.Differ}.Rest(before, pace)
	return now, err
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
