package outline

import (
	"regexp"
	"slices"
)

// Ticks are the lines whose numbers change of themselves, as a clock's do. More of the same proves
// nothing about an action.
type Ticks map[shape]bool

// shape is a line without its numbers.
type shape struct {
	depth      int
	role, text string
}

var digits = regexp.MustCompile(`[0-9]+`)

func shapeOf(l Line) shape {
	return shape{l.Depth, l.Role, digits.ReplaceAllLiteralString(l.Name+"\t"+l.States+"\t"+l.Value, "0")}
}

// TicksBetween compares two outlines between which nothing was done to the page.
func TicksBetween(earlier, later []Line) Ticks {
	if Same(earlier, later) {
		return nil
	}
	kept, stayed := match(keys(earlier), keys(later))
	gone, ticks := map[shape]Line{}, Ticks{}
	for i, l := range earlier {
		if !kept[i] {
			gone[shapeOf(l)] = l
		}
	}
	for i, l := range later {
		if stayed[i] {
			continue
		}
		if was, ok := gone[shapeOf(l)]; ok && !alike(was, l) {
			ticks[shapeOf(l)] = true
		}
	}
	return ticks
}

func (t Ticks) has(l Line) bool { return len(t) > 0 && t[shapeOf(l)] }

// Same reports whether two outlines read alike but for the ticks.
func (t Ticks) Same(a, b []Line) bool {
	return slices.EqualFunc(a, b, func(x, y Line) bool { return alike(x, y) || (t.has(x) && shapeOf(x) == shapeOf(y)) })
}
