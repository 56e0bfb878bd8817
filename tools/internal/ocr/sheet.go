package ocr

import (
	"fmt"
	"image"
	"image/draw"
	"math"
	"slices"

	"github.com/syl-tools/syl/tools/internal/lettering"
)

const (
	// lineHeight is what lines are scaled to: about what tesseract's network reads.
	lineHeight = 32
	margin     = 14
	maxWidth   = 30000 // tesseract takes no side over 32767
	// lead goes before a line too short for tesseract to take it for text, and is dropped from the answer.
	lead = "Item"
)

// strip is one line of a screen, as black on white.
type strip struct {
	key  key
	ink  *image.Gray
	zoom float64
	// at is where it stands on its sheet.
	at    image.Rectangle
	words []Word
}

// cutOut returns a line's pixels with its background white and its text black, whatever they were.
func cutOut(g *image.Gray, box image.Rectangle) *image.Gray {
	var counts [256]int
	darkest, lightest := 255, 0
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x, p := range g.Pix[g.PixOffset(box.Min.X, y):][:box.Dx()] {
			darkest, lightest = min(darkest, int(p)), max(lightest, int(p))
			if x == 0 || x == box.Dx()-1 || y == box.Min.Y || y == box.Max.Y-1 {
				counts[p]++
			}
		}
	}
	ground, text := slices.Index(counts[:], slices.Max(counts[:])), darkest
	if lightest-ground > ground-darkest {
		text = lightest
	}
	ink := image.NewGray(image.Rectangle{Max: box.Size()})
	for y := range box.Dy() {
		for x, p := range g.Pix[g.PixOffset(box.Min.X, box.Min.Y+y):][:box.Dx()] {
			ink.Pix[y*ink.Stride+x] = byte(max(0, min(255, 255*float64(int(p)-text)/(float64(ground-text)+1e-6)+0.5)))
		}
	}
	return ink
}

// sheet sets the strips one under another, and returns them as a PGM file.
func sheet(strips []*strip) []byte {
	leading := lettering.Mask(lead, lineHeight)
	size := image.Pt(0, margin)
	for _, s := range strips {
		own := s.ink.Rect.Size()
		s.zoom = min(3, lineHeight/float64(own.Y), maxWidth/float64(own.X))
		corner := image.Pt(margin, size.Y)
		if own.X < 2*own.Y {
			corner.X += leading.Rect.Dx() + margin
		}
		s.at = image.Rect(0, 0, int(float64(own.X)*s.zoom), int(float64(own.Y)*s.zoom)).Add(corner)
		s.at = s.at.Add(image.Pt(0, (lineHeight-s.at.Dy())/2))
		size = image.Pt(max(size.X, s.at.Max.X+margin), size.Y+lineHeight+margin)
	}
	page := image.NewGray(image.Rectangle{Max: size})
	for i := range page.Pix {
		page.Pix[i] = 255
	}
	for _, s := range strips {
		enlarge(page, s)
		if s.at.Min.X > margin {
			corner := image.Pt(margin, (s.at.Min.Y+s.at.Max.Y-leading.Rect.Dy())/2)
			draw.DrawMask(page, leading.Rect.Add(corner), image.Black, image.Point{}, leading, image.Point{}, draw.Over)
		}
	}
	return append(fmt.Appendf(nil, "P5 %d %d 255\n", size.X, size.Y), page.Pix...)
}

// enlarge is bilinear scaling for grey pictures, for which x/image has only its slow general path.
func enlarge(page *image.Gray, s *strip) {
	place := func(i, size int) (before, after int, share float64) {
		exact := max(0, min(float64(size-1), (float64(i)+0.5)/s.zoom-0.5))
		return int(exact), min(int(exact)+1, size-1), exact - math.Floor(exact)
	}
	mix := func(a, b byte, share float64) float64 { return float64(a) + (float64(b)-float64(a))*share }
	for y := range s.at.Dy() {
		top, bottom, down := place(y, s.ink.Rect.Dy())
		upper, lower := s.ink.Pix[top*s.ink.Stride:], s.ink.Pix[bottom*s.ink.Stride:]
		to := page.Pix[page.PixOffset(s.at.Min.X, s.at.Min.Y+y):]
		for x := range s.at.Dx() {
			left, right, across := place(x, s.ink.Rect.Dx())
			a, b := mix(upper[left], upper[right], across), mix(lower[left], lower[right], across)
			to[x] = byte(a + (b-a)*down + 0.5)
		}
	}
}
