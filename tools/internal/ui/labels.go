package ui

import (
	"image"
	"slices"
)

// subject is an element whose labels are sought among the others of a container, by their places on the screen.
// Elements are given by their indexes in the outline.
type subject struct {
	outline []Element
	at      int
}

func (s subject) box(i int) image.Rectangle { return s.outline[i].Place.Box }

// isTwin reports whether another element has the same role and name.
func (s subject) isTwin(i int) bool {
	return i != s.at && s.outline[i].Name == s.outline[s.at].Name && s.outline[i].Role == s.outline[s.at].Role
}

// mayBeLabelledBy reports whether another element can say what the subject is for. A twin or another button cannot.
func (s subject) mayBeLabelledBy(i int) bool {
	other := &s.outline[i]
	return i != s.at && other.Name != "" && (!other.Is(Control) || other.Role == "link") && !s.isTwin(i)
}

// labels returns the last heading before the subject, and its texts on the same line. If the line has no text, it
// returns the heading and the closest text above, or failing that below.
func (s subject) labels(members []int) []int {
	const farthest = 400 // pixels
	var heading, line, twins, nearby []int
	for _, i := range members {
		onLine := sameLine(s.box(i), s.box(s.at))
		switch {
		case onLine && s.isTwin(i):
			twins = append(twins, i)
		case !s.mayBeLabelledBy(i):
		case onLine:
			line = append(line, i)
		case gap(s.box(i), s.box(s.at)) < farthest:
			nearby = append(nearby, i)
		}
		if i < s.at && s.outline[i].Role == "heading" && !onLine {
			heading = append(heading[:0], i)
		}
	}
	if len(line) > 0 {
		return append(heading, s.share(line, twins)...)
	}
	var above, below Best[int]
	for _, i := range nearby {
		closeness := farthest - gap(s.box(i), s.box(s.at))
		switch {
		case s.closerToTwin(i, twins):
		case s.box(i).Min.Y < s.box(s.at).Min.Y:
			above.Add(closeness, i)
		default:
			below.Add(closeness, i)
		}
	}
	if len(above.Matches) == 0 {
		return append(heading, below.Matches...)
	}
	return slices.Compact(append(heading, above.Matches...))
}

// share returns the subject's part of the texts on a line that may have twins too. If the line starts with a text
// and ends with none, each label is before its element, and in the reverse case after it. Otherwise distance decides.
func (s subject) share(line, twins []int) []int {
	// The subject's own stretch of the line ends at the twins on either side.
	next, _ := slices.BinarySearch(twins, s.at)
	from, to := -1, len(s.outline)
	first, last := s.at, s.at
	if next > 0 {
		from, first = twins[next-1], twins[0]
	}
	if next < len(twins) {
		to, last = twins[next], twins[len(twins)-1]
	}
	startsWithText, endsWithText := line[0] < first, line[len(line)-1] > last
	return slices.DeleteFunc(line, func(text int) bool {
		switch {
		case text < from || text > to:
			return true
		case startsWithText == endsWithText:
			return s.closerToTwin(text, twins)
		}
		return (text < s.at) != startsWithText
	})
}

func (s subject) closerToTwin(text int, twins []int) bool {
	const slack = 8 // pixels, about the width of a space or two
	distance := gap(s.box(text), s.box(s.at))
	return slices.ContainsFunc(twins, func(twin int) bool { return gap(s.box(text), s.box(twin))+slack < distance })
}

// sameLine reports whether either box has the other's middle within its height.
func sameLine(a, b image.Rectangle) bool {
	within := func(outer, inner image.Rectangle) bool {
		middle := (inner.Min.Y + inner.Max.Y) / 2
		return outer.Min.Y <= middle && middle < outer.Max.Y
	}
	return within(a, b) || within(b, a)
}

// gap is the empty way between two boxes, across and down.
func gap(a, b image.Rectangle) int {
	return max(0, a.Min.X-b.Max.X, b.Min.X-a.Max.X) + max(0, a.Min.Y-b.Max.Y, b.Min.Y-a.Max.Y)
}
