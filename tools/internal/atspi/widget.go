package atspi

import (
	"context"
	"errors"
	"image"
	"slices"
	"strconv"
)

// ErrRefused is an app's answer that it did not do what was asked.
var ErrRefused = errors.New("the app refused")

// Can reports whether a widget has an interface, such as "EditableText".
func (b *Bus) Can(ctx context.Context, id ID, name string) (bool, error) {
	var interfaces []string
	err := b.call(ctx, id, prefix+"Accessible.GetInterfaces").Store(&interfaces)
	return slices.Contains(interfaces, prefix+name), err
}

// States returns a widget's states as they are now.
func (b *Bus) States(ctx context.Context, id ID) (States, error) {
	var words []uint32
	err := b.call(ctx, id, prefix+"Accessible.GetState").Store(&words)
	return asStates(words), err
}

// Unchanged reports whether widgets of a walk still have their names and boxes, and are as shown and enabled
// as they were. They are asked in order, so the answer is freshest for the last.
func (b *Bus) Unchanged(ctx context.Context, nodes []*Node) bool {
	const usable = Showing | Visible | Enabled | Sensitive
	type facts struct {
		name   string
		box    image.Rectangle
		states States
	}
	q, now := b.batch(ctx), make([]facts, len(nodes))
	for i, n := range nodes {
		q.ask(n.ID, properties+"Get", func(body []any) { now[i].name = as[string](body[0]) }, prefix+"Accessible", "Name")
		q.askBox(n, func(box image.Rectangle) { now[i].box = box })
		q.ask(n.ID, prefix+"Accessible.GetState", func(body []any) { now[i].states = asStates(body[0]) & usable })
	}
	return q.wait() == nil && slices.EqualFunc(nodes, now, func(n *Node, is facts) bool { return is == facts{n.Name, n.stated, n.States & usable} })
}

// Text returns a widget's text, or else its number. It is not ok if it has neither.
func (b *Bus) Text(ctx context.Context, id ID) (text string, ok bool, err error) {
	var interfaces []string
	if err := b.call(ctx, id, prefix+"Accessible.GetInterfaces").Store(&interfaces); err != nil {
		return "", false, err
	}
	switch {
	case slices.Contains(interfaces, prefix+"Text"):
		// GTK 4 does not take -1 for the end.
		var count int32
		if err = b.call(ctx, id, properties+"Get", prefix+"Text", "CharacterCount").Store(&count); err == nil && count > 0 {
			err = b.call(ctx, id, prefix+"Text.GetText", int32(0), count).Store(&text)
		}
		return text, true, err
	case slices.Contains(interfaces, prefix+"Value"):
		var number float64
		err = b.call(ctx, id, properties+"Get", prefix+"Value", "CurrentValue").Store(&number)
		return strconv.FormatFloat(number, 'g', -1, 64), true, err
	}
	return "", false, nil
}

// Actions returns the names of a widget's own actions, the default one first.
func (b *Bus) Actions(ctx context.Context, id ID) ([]string, error) {
	var names []string
	q := b.batch(ctx)
	q.ask(id, properties+"Get", func(body []any) {
		names = make([]string, max(0, min(as[int32](body[0]), maxChildren)))
		for i := range names {
			q.ask(id, prefix+"Action.GetName", func(body []any) { names[i] = as[string](body[0]) }, int32(i))
		}
	}, prefix+"Action", "NActions")
	err := q.wait()
	return names, err
}

// Do performs one of a widget's Actions.
func (b *Bus) Do(ctx context.Context, id ID, action int) error {
	return b.request(ctx, id, "Action.DoAction", int32(action))
}

// SetText replaces the text of a widget that Can "EditableText".
func (b *Bus) SetText(ctx context.Context, id ID, text string) error {
	return b.request(ctx, id, "EditableText.SetTextContents", text)
}

func (b *Bus) request(ctx context.Context, id ID, method string, args ...any) error {
	var done bool
	if err := b.call(ctx, id, prefix+method, args...).Store(&done); err != nil || done {
		return err
	}
	return ErrRefused
}
