package live

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/client"
	"github.com/syl-tools/syl/lib/control"
	"github.com/syl-tools/syl/lib/wire"
)

// Input is one thing that a person did in a live view.
type Input struct {
	Kind wire.Input `json:"kind"`
	// Text is what was typed or pasted, a key such as ctrl+a, or a dialog's answer.
	Text string `json:"text"`
	// At and To are fractions of the picture, whose width was Aspect times its height.
	At      [2]float64 `json:"at"`
	To      [2]float64 `json:"to"`
	Aspect  float64    `json:"aspect"`
	Button  string     `json:"button"`
	Count   int        `json:"count"`
	Notches int        `json:"notches"`
}

// Control is a session in a person's hands. Nothing that goes through it is recorded.
type Control struct {
	tools         *Tools
	surface, name string

	mu sync.Mutex
	runner
	// handBack is nil once it has been called.
	handBack func() error
}

// TakeOver pre-empts whoever holds SURFACE:NAME, once any action under way has ended. The run's timeline says so.
func (t *Tools) TakeOver(ctx context.Context, session, run string) (*Control, error) {
	inherit, handBack, err := control.TakeOver(ctx, session, run)
	if err != nil {
		return nil, err
	}
	c := &Control{tools: t, runner: runner{env: append(t.env[:len(t.env):len(t.env)], inherit)}, handBack: handBack}
	c.surface, c.name = split(session)
	return c, nil
}

// HandBack ends the take-over, after any input that is under way.
func (c *Control) HandBack() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	handBack := c.handBack
	if handBack == nil {
		return nil
	}
	c.handBack = nil
	c.close()
	return handBack()
}

// Send delivers one input. It is tried again only if it is proven not to have been dispatched.
func (c *Control) Send(ctx context.Context, in Input) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.handBack == nil {
		return wire.Errorf(wire.CodeDenied, "the session has been handed back")
	}
	if c.surface == "desktop" && c.name == "real" { // a key would come back to the page, and be sent again
		return wire.Errorf(wire.CodeDenied, "this is your own desktop: work on it directly, and then hand back")
	}
	op := client.Choose(c.tools.all, c.surface, func(op wire.OpDescription) bool { return slices.Contains(op.Input, in.Kind) })
	if op == nil {
		return wire.Errorf(wire.CodeUnavailable, "a %s session takes no %.20s input", c.surface, in.Kind)
	}
	for _, req := range translate(op, in) {
		// A desktop's keys need an observation too, or they could go only to the window that was last clicked.
		result := c.act(ctx, op, req, in, op.Takes("expect_window"))
		if !result.WasDispatched() && (result.State == wire.Stale || result.Failure() == string(wire.CodeTainted)) {
			result = c.act(ctx, op, req, in, true)
		}
		if result.Error != nil {
			return result.Error
		}
	}
	return nil
}

// act looks first where it must: the person decided from a frame that was only watched, and so has no obs.
func (c *Control) act(ctx context.Context, op *client.Op, req request, in Input, look bool) wire.Result {
	points := in.Kind == wire.InputClick || in.Kind == wire.InputDrag || in.Kind == wire.InputScroll
	if viewer := c.tools.viewer(c.surface); viewer != nil && (look || points) {
		seen := c.do(ctx, viewer, request{Session: c.name})
		discard(seen)
		if seen.Error != nil {
			return seen
		}
		width, height := gjson.GetBytes(seen.Fields, "width").Num, gjson.GetBytes(seen.Fields, "height").Num
		pixel := func(fraction, side float64) *int { return new(int(max(0, min(fraction*side, side-1)))) }
		req.Obs = seen.Obs
		if points {
			if !(math.Abs(width/height/in.Aspect-1) < 0.01) {
				return client.Refusal(wire.Errorf(wire.CodeStale, "the screen has changed its shape; try again"))
			}
			req.X, req.Y = pixel(in.At[0], width), pixel(in.At[1], height)
		}
		if in.Kind == wire.InputDrag {
			req.ToX, req.ToY = pixel(in.To[0], width), pixel(in.To[1], height)
		}
	}
	req.Session = c.name
	if op.Takes("settle") {
		req.Settle = "0s" // the person sees for themselves
	}
	if op.Takes("gap") {
		req.Gap = "0s" // a person's keys have their own pauses
	}
	result := c.do(ctx, op, req)
	discard(result)
	return result
}

// translate puts an input in the fields that its op has for it. The requests lack only their places.
func translate(op *client.Op, in Input) []request {
	var req request
	switch {
	case in.Kind == wire.InputKey && op.Takes("keys"):
		req.Keys = []string{in.Text}
	case in.Kind == wire.InputKey:
		req.Key = in.Text
	case in.Kind == wire.InputText && op.Takes("key"):
		var presses []request
		for _, char := range in.Text {
			presses = append(presses, request{Key: string(char)})
		}
		return presses
	case in.Kind == wire.InputPaste && op.Takes("atoms"):
		req.Atoms = []atom{{in.Text}}
	case in.Kind == wire.InputText || in.Kind == wire.InputPaste:
		req.Text = in.Text
	case in.Kind == wire.InputClick:
		if op.Takes("button") {
			req.Button = in.Button
		}
		if op.Takes("count") {
			req.Count = in.Count
		}
	case in.Kind == wire.InputScroll:
		req = scroll(op, max(-100, min(in.Notches, 100)))
	case in.Kind == wire.InputDialog:
		req.Answer = in.Text
	}
	return []request{req}
}

func scroll(op *client.Op, notches int) request {
	const notchesToAScreen = 7
	switch {
	case op.Takes("dy"):
		return request{DY: notches}
	case notches < 0:
		return request{Direction: "up", Screens: float64(-notches) / notchesToAScreen}
	}
	return request{Direction: "down", Screens: float64(notches) / notchesToAScreen}
}
