package screen

import (
	"image"
	"slices"

	"github.com/syl-tools/syl/lib/frame"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
)

// TargetRadius is how far around a clicked pixel the screen must be as the caller saw it, in the screen's own
// units: on a dense screen each is several pixels.
const TargetRadius = 24

// The refusals of a strict action, which wants all of the screen as it was.
var (
	ErrStrictWithoutObs = wire.Errorf(wire.CodeInvalid, "strict needs the obs of a look to compare with")
	ErrNotAsSeen        = ui.Stale("the screen is no longer exactly as it was")
)

// Patch is a part of a screen that differs between two looks.
type Patch struct {
	Area image.Rectangle
	// Caret says that it has the shape of a text cursor.
	Caret bool
}

// Patches is all that differs between two looks.
type Patches []Patch

// Compare returns what differs within an area of two pictures, which have density pixels to a unit. If their sizes
// differ, all of the area does.
func Compare(was, is *image.RGBA, within image.Rectangle, density float64) (patches Patches) {
	if was.Rect != is.Rect {
		return Patches{{Area: within}}
	}
	for _, change := range frame.Diff(was, is, within) {
		patches = append(patches, Patch{change.Rectangle, change.Caret(density)})
	}
	return patches
}

// Bounds is the extent of the patches. It is empty for one caret alone, which is a blink.
func (p Patches) Bounds() (all image.Rectangle) {
	if len(p) == 1 && p[0].Caret {
		return all
	}
	for _, patch := range p {
		all = all.Union(patch.Area)
	}
	return all
}

// CheckTarget refuses a pixel of the caller's picture as stale if anything but a caret has changed around it. At is
// its place on the screen, where changes says what differs within an area.
func CheckTarget(pixel, at image.Point, density float64, changes func(within image.Rectangle) (Patches, error)) error {
	radius := int(TargetRadius * density)
	around := image.Rectangle{at, at.Add(image.Pt(1, 1))}.Inset(-radius)
	// The wider area keeps a caret whole, so that it is known by its shape.
	patches, err := changes(around.Inset(-2 * radius))
	if slices.ContainsFunc(patches, func(p Patch) bool { return !p.Caret && p.Area.Overlaps(around) }) {
		return ui.Stale("what is at %d,%d has changed", pixel.X, pixel.Y)
	}
	return err
}
