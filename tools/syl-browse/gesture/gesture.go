// Package gesture turns clicks, keys and text into the input events of Chromium's debugging protocol.
package gesture

import (
	"context"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

// Gesture sends its events to a tab back to back, so that all of them take one round trip.
type Gesture func(devtools.Session) []devtools.Ack

// Do sends a gesture, and waits until the browser has acknowledged all of it.
func (g Gesture) Do(ctx context.Context, s devtools.Session) error {
	return devtools.All(ctx, g(s)...)
}

// Join is one gesture after another.
func Join(gestures ...Gesture) Gesture {
	return func(s devtools.Session) (acks []devtools.Ack) {
		for _, g := range gestures {
			acks = append(acks, g(s)...)
		}
		return acks
	}
}

// single is a gesture of one command.
func single[P, R any](command cdp.Command[P, R], params P) Gesture {
	return func(s devtools.Session) []devtools.Ack { return []devtools.Ack{devtools.Send(s, command, params)} }
}

// Insert puts text where the focus is, as pasting would.
func Insert(text string) Gesture {
	return single(input.InsertText, input.InsertTextParams{Text: text})
}
