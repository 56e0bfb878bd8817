package backend

import (
	"context"
	"errors"
	"slices"

	"github.com/syl-tools/syl/tools/internal/ui/keys"
)

// Typist is a Keyboard that must make do with the desktop's own layout.
type Typist struct {
	// Layout returns the layout as it is now.
	Layout func(context.Context) (keys.Layout, error)
	// Send sends events without a pause. Releases must be sent even if the context has ended.
	Send func(context.Context, []keys.Event) error

	layout keys.Layout
}

var errNoKey = errors.New("the keyboard layout has no key for that")

// Prepare reads the layout, which holds until the next Prepare.
func (t *Typist) Prepare(ctx context.Context) (_ keys.Layout, err error) {
	t.layout, err = t.Layout(ctx)
	return t.layout, err
}

// Type sends nothing unless the layout has every character.
func (t *Typist) Type(ctx context.Context, text []rune) error {
	var events []keys.Event
	for _, r := range text {
		stroke, ok := t.layout.Stroke(r)
		if !ok {
			return errNoKey
		}
		events = slices.Concat(events, t.layout.Events(true, stroke), t.layout.Events(false, stroke))
	}
	return t.Send(ctx, events)
}

// Tap presses and releases a chord.
func (t *Typist) Tap(ctx context.Context, chord keys.Chord) error {
	strokes, ok := t.layout.Chord(chord)
	if !ok {
		return errNoKey
	}
	return t.Send(ctx, append(t.layout.Events(true, strokes...), t.layout.Events(false, strokes...)...))
}

// Keys presses or releases a chord.
func (t *Typist) Keys(ctx context.Context, chord keys.Chord, down bool) error {
	strokes, ok := t.layout.Chord(chord)
	if !ok {
		return errNoKey
	}
	return t.Send(ctx, t.layout.Events(down, strokes...))
}
