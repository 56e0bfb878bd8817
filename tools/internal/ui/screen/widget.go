package screen

import (
	"fmt"
	"image"
	"strings"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
)

// Widget is a widget, or a text that was found in the pixels. Without X and Y it cannot be clicked now.
type Widget struct {
	Ref    string   `json:"ref,omitempty"`
	Role   string   `json:"role,omitempty"`
	Name   string   `json:"name,omitempty"`
	Value  string   `json:"value,omitempty"`
	States []string `json:"states,omitempty"`
	X      *int     `json:"x,omitempty"`
	Y      *int     `json:"y,omitempty"`
	Box    Box      `json:"box,omitempty"`
	Window int      `json:"window,omitempty"`
	Depth  int      `json:"depth,omitempty"`
}

// Element is the widget as an outline has it.
func (w Widget) Element() ui.Element {
	return ui.Element{Role: w.Role, Name: w.Name, States: strings.Join(w.States, " "), Value: w.Value}
}

func (w Widget) String() string {
	const textLimit = 200
	line := w.Element().Line(w.Ref, textLimit)
	if w.X != nil {
		line += fmt.Sprintf(" @%d,%d", *w.X, *w.Y)
	}
	return strings.TrimSpace(line)
}

// At returns a nameless thing that is clicked in the middle of a box.
func At(box image.Rectangle) Widget {
	middle := Middle(box)
	return Widget{X: &middle.X, Y: &middle.Y, Box: BoxOf(box)}
}

// Found is the one match, or with the error ambiguous the candidates.
type Found struct {
	Widget
	Via        string   `json:"via,omitempty"`
	Text       string   `json:"text,omitempty"`
	Candidates []Widget `json:"candidates,omitempty"`
}

// Choose returns the one match of a query, or else the one at an index, counted from 1. Via says how they were found.
func Choose(matches []Widget, q ui.Query, index int, via string) (*Found, error) {
	what := strings.TrimSpace(fmt.Sprintf("%s %.80q", q.Role, q.Name))
	switch {
	case len(matches) == 0:
		return nil, wire.Errorf(wire.CodeNotFound, "found no %s by %s", what, via)
	case index > len(matches):
		return nil, wire.Errorf(wire.CodeNotFound, "there are only %d matches of %s", len(matches), what)
	case index > 0 || len(matches) == 1:
		return &Found{Widget: matches[max(0, index-1)], Via: via}, nil
	}
	found := &Found{Via: via, Candidates: matches[:min(len(matches), ui.MaxCandidates)]}
	for i, candidate := range found.Candidates {
		found.Text += fmt.Sprintf("%d. %s\n", i+1, candidate)
	}
	return found, wire.Errorf(wire.CodeAmbiguous, "%d things match %s", len(matches), what).WithHint("choose with index or role")
}
