package ocr

import (
	"cmp"
	"image"
	"slices"
)

// Sizes are in units of the screen, so that they hold at any scale.
const (
	// edgeContrast is the step in brightness between neighbours that the outline of a letter makes.
	edgeContrast = 28
	// ruleLength is the length from which a straight edge is a border, and no part of a letter.
	ruleLength = 26
	minHeight  = 5
	maxHeight  = 120
	cornerSize = 12
)

// The marks of a pixel in an edge map.
const (
	edgeAcross = 1 << iota // it differs from the pixel below
	edgeUpright
	ruleAcross
	ruleUpright
)

func gray(picture *image.RGBA, within image.Rectangle) *image.Gray {
	g := image.NewGray(within)
	for y := range within.Dy() {
		from, to := picture.Pix[picture.PixOffset(within.Min.X, within.Min.Y+y):], g.Pix[y*g.Stride:][:g.Stride]
		for x := range to {
			p := from[4*x : 4*x+3]
			to[x] = byte((77*uint(p[0]) + 150*uint(p[1]) + 29*uint(p[2])) >> 8)
		}
	}
	return g
}

// segment returns the boxes of what looks like lines of text. Tesseract's own search for them is made
// for pages: on a screen it is slow, and passes over keypads, buttons and light text on dark.
func segment(g *image.Gray, scale float64) []image.Rectangle {
	size := func(units float64) int { return int(units * scale) }
	width, height := g.Rect.Dx(), g.Rect.Dy()
	edges := edgeMap(g)
	for y := range height {
		markRules(edges[y*width:(y+1)*width], 1, size(ruleLength), edgeAcross, ruleAcross)
	}
	for x := range width {
		markRules(edges[x:], width, size(ruleLength), edgeUpright, ruleUpright)
	}
	var blobs []image.Rectangle
	for i, marks := range edges {
		if !isInk(marks) {
			continue
		}
		box, touched := flood(edges, width, i)
		corner := touched == ruleAcross|ruleUpright && max(box.Dx(), box.Dy()) <= size(cornerSize)
		if !corner && box.Dy() <= size(maxHeight) {
			blobs = append(blobs, box)
		}
	}
	var boxes []image.Rectangle
	for _, line := range joinLines(blobs, size(minHeight)) {
		if line.Dy() >= size(minHeight) && line.Dx() > size(2) {
			boxes = append(boxes, line.Add(g.Rect.Min))
		}
	}
	return boxes
}

func isInk(marks byte) bool { return marks != 0 && marks < ruleAcross }

// edgeMap leaves the outermost pixels unmarked, so that every marked one has eight neighbours.
func edgeMap(g *image.Gray) []byte {
	width := g.Rect.Dx()
	edges := make([]byte, len(g.Pix))
	for y := 1; y < g.Rect.Dy()-1; y++ {
		line, below, marks := g.Pix[y*width:][:width], g.Pix[(y+1)*width:][:width], edges[y*width:][:width]
		for x := 1; x < width-1; x++ {
			p, right, under := line[x], line[x+1], below[x]
			if p != under && max(p, under)-min(p, under) >= edgeContrast {
				marks[x] = edgeAcross
			}
			if p != right && max(p, right)-min(p, right) >= edgeContrast {
				marks[x] |= edgeUpright
			}
		}
	}
	return edges
}

func markRules(edges []byte, step, length int, edge, rule byte) {
	run := 0
	for i := 0; i < len(edges); i += step {
		if edges[i]&edge != 0 {
			run++
			continue
		}
		for j := 1; run >= length && j <= run; j++ {
			edges[i-j*step] |= rule
		}
		run = 0
	}
}

// flood erases the ink connected to a pixel, and returns its bounds and the kinds of rule that it touched.
func flood(edges []byte, width, first int) (box image.Rectangle, touched byte) {
	edges[first] = 0
	for todo := []int{first}; len(todo) > 0; {
		i := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		box = box.Union(image.Rect(i%width, i/width, i%width+1, i/width+1))
		for _, next := range [...]int{i - width - 1, i - width, i - width + 1, i - 1, i + 1, i + width - 1, i + width, i + width + 1} {
			if touched |= edges[next] & (ruleAcross | ruleUpright); isInk(edges[next]) {
				edges[next], todo = 0, append(todo, next)
			}
		}
	}
	return box, touched
}

// joinLines strings blobs together from left to right.
func joinLines(blobs []image.Rectangle, small int) (lines []image.Rectangle) {
	slices.SortFunc(blobs, func(a, b image.Rectangle) int { return cmp.Or(a.Min.X-b.Min.X, a.Min.Y-b.Min.Y) })
	var open []image.Rectangle
	for _, blob := range blobs {
		kept := open[:0]
		left := blob.Min.X
		for _, line := range open {
			switch {
			case continues(line, blob, small):
				blob = blob.Union(line)
			case left-line.Max.X > 2*max(line.Dy(), 4*small):
				lines = append(lines, line)
			default:
				kept = append(kept, line)
			}
		}
		open = append(kept, blob) //nolint:gocritic // kept is open, filtered in place
	}
	return append(lines, open...)
}

func continues(line, blob image.Rectangle, small int) bool {
	low, high := min(line.Dy(), blob.Dy()), max(line.Dy(), blob.Dy())
	gap := max(line.Min.X, blob.Min.X) - min(line.Max.X, blob.Max.X)
	overlap := min(line.Max.Y, blob.Max.Y) - max(line.Min.Y, blob.Min.Y)
	if low < small { // a dot, an accent, a dash or a bar of "="
		return gap <= max(high*3/4, 1) && (overlap > 0 || (gap < 0 && -overlap <= small/2))
	}
	return gap <= min(high*9/10, low*3/2) && 2*overlap >= low && (high <= 3*low || gap < small)
}
