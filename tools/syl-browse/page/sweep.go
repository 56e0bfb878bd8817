package page

import (
	"context"
	"strings"
	"time"

	"github.com/syl-tools/syl/tools/internal/ui"
)

// restoreWait is how long a list gets to scroll back, even after the call has ended.
const restoreWait = time.Second

// Sweep scrolls through the virtual lists of one document, which draw only the rows near the view. virtual.js does it.
type Sweep struct{ doc *Document }

// Sweeps returns one for each document that has virtual lists among the scrolled boxes of an outline. With main, that
// document's own scrolling counts too.
func (r *Registry) Sweeps(ctx context.Context, outline []ui.Element, main *Document) (sweeps []Sweep, err error) {
	var boxes []ui.Node
	if main != nil {
		boxes = append(boxes, ui.Node{Doc: main.ID})
	}
	for _, e := range outline {
		if e.Is(ui.HasRef) && strings.Contains(e.States, "scroll=") {
			boxes = append(boxes, e.Node)
		}
	}
	err = r.byDocument(boxes, func(d *Document, ids []int) error {
		var lists int
		err := d.Call("beginSweep", ids, d == main).Into(ctx, &lists)
		if lists > 0 {
			sweeps = append(sweeps, Sweep{d})
		}
		return err
	})
	return sweeps, err
}

// To scrolls on to the next rows that may hold a text, and reports whether there were any.
func (s Sweep) To(ctx context.Context, text string) (bool, error) {
	outcome, err := s.run(ctx, "sweepTo", text)
	return outcome == "stopped", err
}

// Read takes at least that many characters from each list, or all that it has, for [Element.Markdown] to show in its place.
func (s Sweep) Read(ctx context.Context, most int) error {
	_, err := s.run(ctx, "sweepReading", most)
	return err
}

// run calls the script in short turns, so that the sweep ends with the call. A list is then scrolled back.
func (s Sweep) run(ctx context.Context, method string, arg any) (outcome string, err error) {
	for outcome = "more"; outcome == "more" && err == nil; {
		err = s.doc.Call(method, arg).Into(ctx, &outcome)
	}
	if err != nil {
		late, cancel := context.WithTimeout(context.WithoutCancel(ctx), restoreWait)
		defer cancel()
		_ = s.doc.Call("endSweep").Into(late, nil) // the first error says more
	}
	return outcome, err
}
