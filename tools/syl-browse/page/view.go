package page

import (
	"slices"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
)

// View is a page at one moment, with its passwords masked.
type View struct {
	// Doc is the main document.
	Doc        *Document
	Taken      time.Time
	URL, Title string
	// Viewport is the part of the main document that is on the screen.
	Viewport   Rect
	PixelRatio float64
	// Lines has the outline of each frame in its place, and Frames counts those.
	Lines ui.Spliced
	// Outline returns all of Lines. On a large page the first call costs milliseconds.
	Outline func() []ui.Element
	Frames  int
	// FrameLoading is when the latest of the frames that are not yet parsed began to load.
	FrameLoading time.Time
	// Fading says that some of the lines are fading out, and will soon be gone.
	Fading bool
	// TitleTicks says that the title changes by itself.
	TitleTicks bool
	// Mutations counts the changes of the DOM so far, apart from those that the page makes by itself.
	Mutations int
	// CaretMoves differs between two views if the caret or the selection does.
	CaretMoves int

	// walked are the lines that were not kept from an earlier look, with those of frames last.
	walked []ui.Element
	// showsSecret says that a password of the vault is in sight.
	showsSecret bool
}

// Kept reports whether some of the lines are from an earlier look.
func (v *View) Kept() bool { return len(v.walked) < v.Lines.Len() }

// Focused returns the element that has the focus, if one has.
func (v *View) Focused() (ui.Element, bool) {
	// A frame has the focus along with the element inside it, which comes later.
	for _, e := range slices.Backward(v.walked) {
		if e.Is(ui.Focused) {
			return e, true
		}
	}
	return ui.Element{}, false
}

// RoleInView returns the role of an element that is in view. It may give "" for any other.
func (v *View) RoleInView(node ui.Node) string {
	if i := slices.IndexFunc(v.walked, func(e ui.Element) bool { return e.Node == node }); i >= 0 {
		return v.walked[i].Role
	}
	return ""
}

// CheckPicture refuses a model a picture of a view that shows what the vault put into a password field.
func (v *View) CheckPicture(c *tool.Call) error {
	if c.FromModel() && v.showsSecret {
		return wire.Errorf(wire.CodeDenied, "the page shows a secret of the vault, and pictures are not masked").WithHint("use snapshot or read")
	}
	return nil
}

// TitleLine is the title as an outline of one line, to be compared as the others are.
func (v *View) TitleLine() []ui.Element { return []ui.Element{{Role: "title", Name: v.Title}} }

// ticksKept lets a clock be known to an action that follows another too soon to see it tick.
const ticksKept = 5 * time.Second

// TicksSince returns the lines that have lately changed by themselves. Earlier is a view since which
// nothing was done to the page, or nil.
func (v *View) TicksSince(earlier *View) ui.Ticks {
	d := v.Doc
	var ticks ui.Ticks
	if earlier != nil && earlier.Doc == d {
		before, after := ui.Apart(earlier.Lines, v.Lines)
		ticks = ui.TicksBetween(append(earlier.TitleLine(), before...), append(v.TitleLine(), after...))
	}
	d.page.registry.mu.Lock()
	defer d.page.registry.mu.Unlock()
	if len(ticks) > 0 {
		d.ticks, d.ticked = ticks, time.Now()
	}
	if time.Since(d.ticked) >= ticksKept {
		return nil
	}
	return d.ticks
}
