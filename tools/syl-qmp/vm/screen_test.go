package vm

import (
	"image"
	"image/draw"
	"testing"

	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

func TestOnlyTheCursorMayChangeAtATarget(t *testing.T) {
	target, bounds := image.Pt(100, 100), image.Rect(0, 0, 320, 200)
	cursor, letter := image.Rect(100, 106, 109, 108), image.Rect(100, 92, 109, 106)
	clock := letter.Add(image.Pt(60, 0))
	for drawn, wantStale := range map[image.Rectangle]bool{cursor: false, letter: true} {
		was, is := image.NewRGBA(bounds), image.NewRGBA(bounds)
		draw.Draw(is, drawn, image.White, image.Point{}, draw.Src)
		draw.Draw(is, clock, image.White, image.Point{}, draw.Src)
		err := screen.CheckTarget(target, target, 1, func(within image.Rectangle) (screen.Patches, error) {
			return changes(was, is, within), nil
		})
		if (err != nil) != wantStale {
			t.Errorf("with %v drawn beside a clock: %v", drawn, err)
		}
	}
}
