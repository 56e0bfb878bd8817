package scene

import (
	"image"
	"image/color"
	"image/draw"
	"testing"

	"github.com/syl-tools/syl/tools/internal/desktop/backend"
)

func TestAWindowsOwnEdgesAreNoPopup(t *testing.T) {
	screen, window := image.Rect(0, 0, 600, 400), image.Rect(100, 100, 400, 300)
	for name, c := range map[string]struct {
		drawn image.Rectangle
		size  image.Point
	}{
		"as high as the window, and not drawn yet": {size: image.Pt(120, 199)},
		"as wide as the window, and not drawn yet": {size: image.Pt(301, 80)},
		"as large as the window":                   {size: window.Size()},
		"as high as the window, and lower":         {image.Rect(200, 140, 320, 340), image.Pt(120, 200)},
		"as high as the window, and level with it": {image.Rect(200, 100, 320, 300), image.Pt(120, 200)},
		"in the window's corner":                   {image.Rect(100, 100, 220, 180), image.Pt(120, 80)},
	} {
		pixels := image.NewRGBA(screen)
		draw.Draw(pixels, window, image.White, image.Point{}, draw.Src)
		draw.Draw(pixels, c.drawn, image.NewUniform(color.Gray{Y: 128}), image.Point{}, draw.Src)
		s := &Scene{pixels: func() (*Look, error) { return &Look{Outputs: []backend.Output{{Area: screen, Pixels: pixels}}}, nil }}
		if got := s.outline(screen, c.size, window); got.Empty() != c.drawn.Empty() || !got.Inset(2).In(c.drawn) {
			t.Errorf("%s: found at %v", name, got)
		}
	}
}
