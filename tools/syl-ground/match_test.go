package main_test

import (
	"image"
	"image/draw"
	"testing"

	"github.com/syl-tools/syl/lib/frame"
	"github.com/syl-tools/syl/lib/tooltest"
	"github.com/syl-tools/syl/tools/internal/lettering"
	"github.com/syl-tools/syl/tools/internal/ui/uitest"
)

// A virtual machine has only pixels, so this is how its buttons are found.
func TestMatchingInPixels(t *testing.T) {
	t.Parallel()
	b := tooltest.New(t)
	picture := image.NewRGBA(image.Rect(0, 0, 400, 50*len(uitest.Buttons)+20))
	draw.Draw(picture, picture.Rect, image.White, image.Point{}, draw.Src)
	for i, name := range uitest.Buttons {
		mask := lettering.Mask(name, 20)
		draw.DrawMask(picture, mask.Rect.Add(image.Pt(30, 20+50*i)), image.Black, image.Point{}, mask, image.Point{}, draw.Over)
	}
	b.Write("buttons.png", string(frame.PNG(picture)))
	uitest.Match(t, func(query string) tooltest.Reply { return b.Run("syl-ground", "find", query, "--image", "buttons.png") })
}
