package live

import (
	"context"
	"math"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/client"
	"github.com/syl-tools/syl/lib/control"
	"github.com/syl-tools/syl/lib/wire"
)

// Input is one thing that a person did in a live view.
type Input struct {
	// Kind is click, drag, scroll, text, paste, key or dialog.
	Kind string `json:"kind"`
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
	if c.handBack = nil; handBack == nil {
		return nil
	}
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
	op, requests := c.translate(in)
	if op == nil {
		return wire.Errorf(wire.CodeUnavailable, "a %s session takes no %.20s input", c.surface, in.Kind)
	}
	for _, req := range requests {
		// A desktop's keys need an observation too, or they could go only to the window that was last clicked.
		result := c.act(ctx, op, req, in, takes(op, "expect_window"))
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
	points := in.Kind == "click" || in.Kind == "drag" || in.Kind == "scroll"
	if viewer, _ := c.tools.viewer(c.surface); viewer != nil && (look || points) {
		seen := c.do(ctx, viewer, request{Session: c.name})
		if discard(seen); seen.Error != nil {
			return seen
		}
		width, height := gjson.GetBytes(seen.Fields, "width").Num, gjson.GetBytes(seen.Fields, "height").Num
		pixel := func(fraction, side float64) *int { return new(int(max(0, min(fraction*side, side-1)))) }
		if req.Obs = seen.Obs; points {
			if !(math.Abs(width/height/in.Aspect-1) < 0.01) {
				return client.Refusal(wire.Errorf(wire.CodeStale, "the screen has changed its shape; try again"))
			}
			req.X, req.Y = pixel(in.At[0], width), pixel(in.At[1], height)
		}
		if in.Kind == "drag" {
			req.ToX, req.ToY = pixel(in.To[0], width), pixel(in.To[1], height)
		}
	}
	if req.Session = c.name; takes(op, "settle") {
		req.Settle = "0s" // the person sees for themselves
	}
	result := c.do(ctx, op, req)
	discard(result)
	return result
}

// translate returns the op for an input, or nil, and its requests without their places.
func (c *Control) translate(in Input) (*client.Op, []request) {
	action := func(names ...string) *client.Op { return c.tools.find(c.surface, wire.Action, names...) }
	keyboard := action("key", "send", "press")
	var op *client.Op
	var req request
	switch typed := in.Kind == "text" || in.Kind == "paste"; {
	case in.Kind == "key" && takes(keyboard, "keys"):
		op, req.Keys = keyboard, []string{in.Text}
	case in.Kind == "key":
		op, req.Key = keyboard, in.Text
	case in.Kind == "text" && takes(keyboard, "key"): // a page's type goes to the end of a field, not to the caret
		var requests []request
		for _, char := range in.Text {
			requests = append(requests, request{Key: string(char)})
		}
		return keyboard, requests
	case in.Kind == "paste" && takes(keyboard, "atoms"):
		op, req.Atoms = keyboard, []atom{{in.Text}}
	case typed:
		op, req.Text = action("type", "send"), in.Text
	case in.Kind == "click":
		if op = action("click"); takes(op, "button") {
			req.Button = in.Button
		}
		if takes(op, "count") {
			req.Count = in.Count
		}
	case in.Kind == "scroll":
		op, req = scroll(action("scroll"), max(-100, min(in.Notches, 100)))
	case in.Kind == "drag":
		op = action("swipe", "drag")
	case in.Kind == "dialog":
		op, req.Answer = action("dialog"), in.Text
	}
	if takes(op, "gap") {
		req.Gap = "0s" // a person's keys have their own pauses
	}
	return op, []request{req}
}

func scroll(op *client.Op, notches int) (*client.Op, request) {
	const notchesToAScreen = 7
	switch {
	case takes(op, "dy"):
		return op, request{DY: notches}
	case notches < 0:
		return op, request{Direction: "up", Screens: float64(-notches) / notchesToAScreen}
	}
	return op, request{Direction: "down", Screens: float64(notches) / notchesToAScreen}
}
