package memory

import (
	"context"
	"crypto/sha256"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"slices"

	"github.com/syl-tools/syl/tools/internal/desktop/backend"
)

type screen struct{ *Desktop }

func (s screen) Grab(context.Context) ([]backend.Output, <-chan struct{}, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pixels == nil {
		s.pixels = image.NewRGBA(image.Rectangle{Max: s.size})
		s.paint(s.pixels.Rect, "background")
		for _, window := range slices.Backward(s.stack.Windows) {
			s.paint(window.Area, window.Title)
			for _, w := range window.Widgets {
				s.paint(w.Box.Add(window.Area.Min), w.Name, w.Text, w.Disabled, w == window.focus)
			}
		}
	}
	return []backend.Output{{Name: "memory", Area: s.pixels.Rect, Pixels: s.pixels}}, s.damage.Next(), nil
}

// paint fills an area with a colour that stands for what it shows.
func (s screen) paint(area image.Rectangle, shows ...any) {
	sum := sha256.Sum256(fmt.Append(nil, shows...))
	draw.Draw(s.pixels, area, image.NewUniform(color.RGBA{sum[0], sum[1], sum[2], 255}), image.Point{}, draw.Src)
}

type windows struct{ *Desktop }

func (d windows) List(context.Context) (all []backend.Window, _ error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for i, w := range d.stack.Windows {
		all = append(all, backend.Window{ID: w.id, PID: w.id, App: "app", Title: w.Title, Area: w.Area, Frame: w.Area, Visible: true, Focused: i == 0})
	}
	return all, nil
}

func (s *Stack) byID(id int) *Window {
	for _, w := range s.Windows {
		if w.id == id {
			return w
		}
	}
	return nil
}

// arrange changes a window, unless it has closed.
func (d windows) arrange(verb string, id int, change func(*Stack, *Window)) error {
	d.send(fmt.Sprint(verb, " window ", id), func(s *Stack) {
		if w := s.byID(id); w != nil {
			change(s, w)
		}
	})
	return nil
}

func (d windows) Activate(_ context.Context, id int) error {
	return d.arrange("activate", id, (*Stack).Raise)
}

func (d windows) Close(_ context.Context, id int) error {
	return d.arrange("close", id, (*Stack).remove)
}

func (d windows) Move(_ context.Context, which backend.Window, to image.Point) error {
	return d.arrange("move", which.ID, func(_ *Stack, w *Window) { w.Area = w.Area.Add(to.Sub(w.Area.Min)) })
}

func (d windows) Resize(_ context.Context, which backend.Window, size image.Point) error {
	return d.arrange("resize", which.ID, func(_ *Stack, w *Window) { w.Area = image.Rectangle{Max: size}.Add(which.Area.Min) })
}
