package scene

import (
	"context"
	"image"
	"slices"
	"time"

	"github.com/syl-tools/syl/lib/frame"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// Look is the desktop at one moment.
type Look struct {
	Outputs []backend.Output
	Windows Windows
	// Damaged is closed once the pixels may be out of date.
	Damaged <-chan struct{}
	// HumanInput is, on the real desktop, when a person had last done anything as the look was Taken.
	Taken, HumanInput time.Time
}

// Layout is the bounds of all outputs.
func (l *Look) Layout() (all image.Rectangle) {
	for _, o := range l.Outputs {
		all = all.Union(o.Area)
	}
	return all
}

// Shows reports whether a place is on an output.
func (l *Look) Shows(p image.Point) bool {
	return slices.ContainsFunc(l.Outputs, func(o backend.Output) bool { return p.In(o.Area) })
}

// OutputOf returns the output that shows the middle of a window, or else the first.
func (l *Look) OutputOf(w backend.Window) backend.Output {
	return l.Outputs[max(0, slices.IndexFunc(l.Outputs, func(o backend.Output) bool { return w.ID != 0 && screen.Middle(w.Area).In(o.Area) }))]
}

// Change is a patch of the screen that differs.
type Change struct {
	Area  image.Rectangle
	Caret bool
}

// ChangesSince returns the patches of an area that differ from an earlier look. If the outputs have changed, all of it does.
func (l *Look) ChangesSince(before *Look, within image.Rectangle) (changes []Change) {
	if !slices.EqualFunc(l.Outputs, before.Outputs, func(a, b backend.Output) bool { return WholeOutput(a) == WholeOutput(b) }) {
		return []Change{{Area: within}}
	}
	for i, o := range l.Outputs {
		t := TransformOf(o)
		for _, patch := range frame.Diff(before.Outputs[i].Pixels, o.Pixels, t.Map(within, Units)) {
			area := Units.Map(patch.Rectangle, t)
			area.Max = image.Pt(max(area.Max.X, area.Min.X+1), max(area.Max.Y, area.Min.Y+1))
			changes = append(changes, Change{area, patch.Caret(t.Scale)})
		}
	}
	return changes
}

// BoundsOf returns the extent of some changes, and nothing for one caret alone: that is a blink.
func BoundsOf(changes []Change) (all image.Rectangle) {
	if len(changes) == 1 && changes[0].Caret {
		return all
	}
	for _, c := range changes {
		all = all.Union(c.Area)
	}
	return all
}

// PollInterval is how often a wait looks without damage: a title, a tree and the clipboard can change unseen.
const PollInterval = 100 * time.Millisecond

// AwaitChange returns when it is time to look again.
func (l *Look) AwaitChange(ctx context.Context) {
	select {
	case <-l.Damaged:
	case <-time.After(PollInterval):
	case <-ctx.Done():
	}
}
