package ui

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

func shapeOf(l Element) shape {
	return shape{l.Depth, l.Role, digits.ReplaceAllLiteralString(l.Name+"\t"+l.States+"\t"+l.Value, "0")}
}

// TicksBetween compares two outlines between which nothing was done to the page.
func TicksBetween(earlier, later []Element) Ticks {
	if Same(earlier, later) {
		return nil
	}
	kept, stayed := match(keys(earlier), keys(later))
	gone, ticks := map[shape]Element{}, Ticks{}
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

func (t Ticks) has(l Element) bool { return len(t) > 0 && t[shapeOf(l)] }

// Same reports whether two outlines read alike but for the ticks, and for what the page was changing by itself.
func (t Ticks) Same(a, b []Element) bool {
	return slices.EqualFunc(steady(a), steady(b), func(x, y Element) bool { return alike(x, y) || (t.has(x) && shapeOf(x) == shapeOf(y)) }) &&
		!controlChanged(a, b)
}

var nonLetters = regexp.MustCompile(`\PL+`)

func restless(l Element) bool { return l.Is(Ticking | Churning) }

// steady leaves out the lines that churn, and all but the letters of those that tick.
func steady(lines []Element) []Element {
	if !slices.ContainsFunc(lines, restless) {
		return lines
	}
	kept := make([]Element, 0, len(lines))
	for _, l := range lines {
		if l.Is(Ticking) {
			l.Name, l.Value = nonLetters.ReplaceAllLiteralString(l.Name, ""), nonLetters.ReplaceAllLiteralString(l.Value, "")
		}
		// A spinner's blank frame has no line.
		if blank := l.Is(Ticking) && !l.Is(HasRef) && l.Name == ""; !blank && !l.Is(Churning) {
			kept = append(kept, l)
		}
	}
	return kept
}

// controlChanged reports whether a control amid restless text has another state or value.
func controlChanged(a, b []Element) bool {
	was := map[Node]Element{}
	for _, l := range a {
		if restless(l) && l.Is(Control) {
			was[l.Node] = l
		}
	}
	return len(was) > 0 && slices.ContainsFunc(b, func(l Element) bool {
		old, ok := was[l.Node]
		return ok && (old.States != l.States || old.Value != l.Value)
	})
}
