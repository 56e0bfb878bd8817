package scene

import (
	"context"
	"image"
	"slices"
	"time"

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

// ChangesSince returns the patches of an area that differ from an earlier look. If the outputs have changed, all of it does.
func (l *Look) ChangesSince(before *Look, within image.Rectangle) (changes screen.Patches) {
	if !slices.EqualFunc(l.Outputs, before.Outputs, func(a, b backend.Output) bool { return WholeOutput(a) == WholeOutput(b) }) {
		return screen.Patches{{Area: within}}
	}
	for i, o := range l.Outputs {
		t := TransformOf(o)
		for _, patch := range screen.Compare(before.Outputs[i].Pixels, o.Pixels, t.Map(within, screen.Units), t.Scale) {
			area := screen.Units.Map(patch.Area, t)
			area.Max = image.Pt(max(area.Max.X, area.Min.X+1), max(area.Max.Y, area.Min.Y+1))
			changes = append(changes, screen.Patch{Area: area, Caret: patch.Caret})
		}
	}
	return changes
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
