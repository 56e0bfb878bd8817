// Package lettering draws short labels, in a font that is built in.
package lettering

import (
	"image"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

var typeface = sync.OnceValue(func() *opentype.Font {
	parsed, err := opentype.Parse(gomedium.TTF)
	if err != nil {
		panic(err)
	}
	return parsed
})

// Mask returns the ink of a text, cut to its bounds, with its corner at the origin. Size is in pixels.
func Mask(text string, size float64) *image.Alpha {
	face, _ := opentype.NewFace(typeface(), &opentype.FaceOptions{Size: size, DPI: 72, Hinting: font.HintingFull}) // it never fails
	defer face.Close()
	bounds, _ := font.BoundString(face, text)
	left, top := bounds.Min.X.Floor(), bounds.Min.Y.Floor()
	mask := image.NewAlpha(image.Rect(0, 0, bounds.Max.X.Ceil()-left, bounds.Max.Y.Ceil()-top))
	(&font.Drawer{Dst: mask, Src: image.Opaque, Face: face, Dot: fixed.P(-left, -top)}).DrawString(text)
	return mask
}
