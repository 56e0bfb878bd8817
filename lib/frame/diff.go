package frame

import (
	"bytes"
	"image"
)

const (
	// contrast is how far a colour channel must move for a person to notice. Dithering, shadows and
	// fading highlights stay below it.
	contrast = 20
	// cell is the side of the squares in which changed pixels are gathered.
	cell = 8
)

// Change is one patch of pixels that differ visibly.
type Change struct {
	image.Rectangle
	Pixels int
}

// Caret reports whether the change has the shape of a text cursor, on a screen of that scale.
func (c Change) Caret(scale float64) bool {
	width, height := float64(c.Dx())/scale, float64(c.Dy())/scale
	return width <= 3 && height >= 8 && height <= 64
}

// Diff returns the patches within a rectangle where two pictures differ visibly. It goes by contrast and
// not by area, since the whole effect of a button may be one digit.
func Diff(before, after *image.RGBA, within image.Rectangle) []Change {
	within = within.Intersect(before.Rect).Intersect(after.Rect)
	if before == after || within.Empty() {
		return nil
	}
	// A margin of empty cells spares the search for neighbours any test of bounds.
	columns := within.Dx()/cell + 3
	var cells []Change
	for y := within.Min.Y; y < within.Max.Y; y++ {
		a, b := row(before, within, y), row(after, within, y)
		if bytes.Equal(a, b) {
			continue
		}
		if cells == nil {
			cells = make([]Change, columns*(within.Dy()/cell+3))
		}
		line := cells[((y-within.Min.Y)/cell+1)*columns+1:]
		for start := 0; start < len(a); start += 4 * cell {
			end := min(start+4*cell, len(a))
			if !bytes.Equal(a[start:end], b[start:end]) {
				line[start/(4*cell)].add(compare(a[start:end], b[start:end], within.Min.X+start/4, y))
			}
		}
	}
	return gather(cells, columns)
}

func (c *Change) add(more Change) {
	c.Rectangle, c.Pixels = c.Union(more.Rectangle), c.Pixels+more.Pixels
}

func compare(a, b []byte, left, y int) (c Change) {
	far := func(p, q byte) bool { return max(p, q)-min(p, q) >= contrast }
	for i := 0; i < len(a); i += 4 {
		if far(a[i], b[i]) || far(a[i+1], b[i+1]) || far(a[i+2], b[i+2]) {
			if c.Pixels++; c.Pixels == 1 {
				c.Min = image.Pt(left+i/4, y)
			}
			c.Max = image.Pt(left+i/4+1, y+1)
		}
	}
	return c
}

func gather(cells []Change, columns int) (changes []Change) {
	for first := range cells {
		if cells[first].Pixels == 0 {
			continue
		}
		var patch Change
		for todo := []int{first}; len(todo) > 0; {
			i := todo[len(todo)-1]
			todo = todo[:len(todo)-1]
			if cells[i].Pixels > 0 {
				patch.add(cells[i])
				cells[i] = Change{}
				todo = append(todo, i-columns-1, i-columns, i-columns+1, i-1, i+1, i+columns-1, i+columns, i+columns+1)
			}
		}
		changes = append(changes, patch)
	}
	return changes
}
