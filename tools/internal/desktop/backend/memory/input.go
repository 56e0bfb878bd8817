package memory

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"maps"
	"slices"
	"strings"

	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/ui/keys"
)

func direction(down bool) string {
	if down {
		return "down"
	}
	return "up"
}

type pointer struct{ *Desktop }

func (p pointer) Move(_ context.Context, x, y float64, _ image.Rectangle) error {
	to := image.Pt(int(x), int(y))
	p.send(fmt.Sprintf("move %d,%d", to.X, to.Y), func(*Stack) { p.pointer = to })
	return nil
}

// Button clicks when the left one comes up.
func (p pointer) Button(_ context.Context, code int, down bool) error {
	for name, known := range backend.Buttons {
		if known == code {
			p.send(direction(down)+" "+name, func(s *Stack) {
				if name == "left" && !down {
					s.click(p.pointer)
				}
			})
			return nil
		}
	}
	return fmt.Errorf("there is no button %d", code)
}

func (s *Stack) click(at image.Point) {
	top := slices.IndexFunc(s.Windows, func(w *Window) bool { return at.In(w.Area) })
	if top < 0 {
		return
	}
	window := s.Windows[top]
	s.Raise(window)
	for _, w := range window.Widgets {
		if at.Sub(window.Area.Min).In(w.Box) && !w.Disabled {
			window.focus = w
			w.press(s)
		}
	}
}

func (w *Widget) press(s *Stack) {
	if w.OnPress != nil {
		w.OnPress(s)
	}
}

func (p pointer) Scroll(_ context.Context, dx, dy int) error {
	p.send(fmt.Sprintf("scroll %d,%d", dx, dy), nil)
	return nil
}

type keyboard struct{ *Desktop }

// Type appends to the field that has the focus, if one has.
func (k keyboard) Type(_ context.Context, text []rune) error {
	k.send("type "+string(text), func(s *Stack) {
		if len(s.Windows) == 0 {
			return
		}
		if field := s.Windows[0].focus; field != nil && field.editable() {
			field.Text += string(text)
		}
	})
	return nil
}

func (k keyboard) Tap(_ context.Context, chord keys.Chord) error {
	k.send("tap "+spell(chord), nil)
	return nil
}

func (k keyboard) Keys(_ context.Context, chord keys.Chord, down bool) error {
	k.send(direction(down)+" "+spell(chord), nil)
	return nil
}

// spell writes a chord as "Control_L+s".
func spell(chord keys.Chord) string {
	var names []string
	for _, key := range chord {
		names = append(names, cmp.Or(key.Symbol, string(key.Char)))
	}
	return strings.Join(names, "+")
}

type clipboard struct{ *Desktop }

func (c clipboard) Types(context.Context) ([]string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Sorted(maps.Keys(c.clipboard)), nil
}

func (c clipboard) Read(_ context.Context, mediaType string) ([]byte, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.clipboard[mediaType], nil
}

// Write's channel is never closed, as no app here pastes.
func (c clipboard) Write(_ context.Context, content map[string][]byte) (<-chan struct{}, error) {
	c.send("write clipboard", func(*Stack) { c.clipboard = content })
	return make(chan struct{}), nil
}
