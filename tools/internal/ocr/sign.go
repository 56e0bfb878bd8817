package ocr

import "image"

const signConfidence = 90

// sign knows a lone minus or division sign by its rows of ink. Tesseract reads nothing for the one, and
// a plus for the other.
func sign(ink *image.Gray) string {
	var bands []image.Rectangle
	for y := range ink.Rect.Dy() {
		var row image.Rectangle
		for x, p := range ink.Pix[y*ink.Stride:][:ink.Rect.Dx()] {
			if p < 150 {
				row = row.Union(image.Rect(x, y, x+1, y+1))
			}
		}
		if last := len(bands) - 1; last >= 0 && bands[last].Max.Y == y {
			bands[last] = bands[last].Union(row)
		} else if !row.Empty() {
			bands = append(bands, row)
		}
	}
	bar := func(b image.Rectangle) bool { return b.Dx() >= 3*b.Dy() }
	switch {
	case len(bands) == 1 && bar(bands[0]) && bands[0].Dy() < minHeight-1:
		return "-"
	case len(bands) == 3 && bar(bands[1]) && 2*max(bands[0].Dx(), bands[2].Dx()) < bands[1].Dx() && ink.Rect.Dx() < 2*ink.Rect.Dy():
		return "÷"
	}
	return ""
}
