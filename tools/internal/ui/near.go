package ui

import (
	"image"
	"slices"
	"strings"
)

// Place is where an element is: on the screen, and among its app's containers, most of which no outline lists.
type Place struct {
	Box image.Rectangle
	// Inside has the containers around the element, the outermost first.
	Inside []Container
}

// Container is something that holds elements. Those that are built alike, as the cards of a grid are, share a Kind.
type Container struct {
	Node Node
	Kind int
}

// Surroundings finds the texts that a person would say an element is near. They are those of its row, if the
// outline shows one. Otherwise they are those of its card, or else the ones beside it or just above it on the screen.
type Surroundings struct {
	outline []Element
	// holds has the named elements in each container, and kinds counts such containers by parent and kind.
	holds map[Node][]int
	kinds map[siblings]int
}

type siblings struct {
	parent Node
	kind   int
}

// NewSurroundings reads an outline. Elements outside rows are near nothing unless they have a Place.
func NewSurroundings(outline []Element) *Surroundings {
	s := &Surroundings{outline: outline, holds: map[Node][]int{}, kinds: map[siblings]int{}}
	for i, e := range outline {
		if e.Place == nil || e.Name == "" {
			continue
		}
		for level := range e.Place.Inside {
			container, kind := e.container(level)
			if len(s.holds[container]) == 0 {
				s.kinds[kind]++
			}
			s.holds[container] = append(s.holds[container], i)
		}
	}
	return s
}

func (e Element) container(level int) (Node, siblings) {
	own := e.Place.Inside[level]
	kind := siblings{kind: own.Kind}
	if level > 0 {
		kind.parent = e.Place.Inside[level-1].Node
	}
	return own.Node, kind
}

// Row returns the row, item or article that the element at an index is in, with all that it holds, or nil.
func Row(outline []Element, at int) []Element {
	depth := outline[at].Depth
	for i := at - 1; i >= 0 && depth > 0; i-- {
		if outline[i].Depth >= depth {
			continue
		}
		depth = outline[i].Depth
		if slices.Contains([]string{"row", "listitem", "article"}, outline[i].Role) {
			return outline[i:end(outline, i)]
		}
	}
	return nil
}

// Text is what is near the element at an index.
func (s *Surroundings) Text(at int) string { return joined(s.of(at)) }

// fit is how well the best cell or text near an element answers a query, which may also run across several.
func (s *Surroundings) fit(at int, query Matcher) Fit {
	texts := s.of(at)
	fit := min(query.Fit(joined(texts)), WordsFit)
	if fit < WordsFit {
		return fit
	}
	for _, e := range texts {
		for cell := range strings.SplitSeq(e.Name, " | ") {
			fit = max(fit, min(query.Fit(cell), LooseFit))
		}
	}
	return fit
}

func (s *Surroundings) of(at int) []Element {
	if row := Row(s.outline, at); row != nil {
		return row
	}
	e := s.outline[at]
	if e.Place == nil {
		return nil
	}
	// The first container with other text gives the neighbours. A larger one may still be the element's own card.
	var neighbours []Element
	for level := len(e.Place.Inside) - 1; level >= 0; level-- {
		container, kind := e.container(level)
		others, twins := s.split(container, at)
		if !slices.ContainsFunc(others, isText) {
			continue
		}
		if len(twins) == 0 && s.kinds[kind] > 1 {
			return others
		}
		if neighbours == nil {
			neighbours = beside(e, others, twins)
		}
		if len(twins) > 0 {
			break
		}
	}
	return neighbours
}

// isText reports whether an element can say what a control is for. Another button cannot.
func isText(e Element) bool { return !e.Is(Control) || e.Role == "link" }

// split sorts what else a container holds into the twins of an element, which have its role and name, and the others.
func (s *Surroundings) split(container Node, at int) (others, twins []Element) {
	for _, i := range s.holds[container] {
		switch e := s.outline[i]; {
		case i == at:
		case e.Role == s.outline[at].Role && e.Name == s.outline[at].Name:
			twins = append(twins, e)
		default:
			others = append(others, e)
		}
	}
	return others, twins
}

// beside returns the texts on an element's line, but for those that are clearly closer to a twin. Without any, it
// returns the closest text above the element, or failing that below it.
func beside(e Element, others, twins []Element) (texts []Element) {
	const slack = 8 // pixels, about the width of a space or two
	box := e.Place.Box
	twins = slices.DeleteFunc(twins, func(twin Element) bool { return !sameLine(twin.Place.Box, box) })
	var above, below Best[Element]
	for _, text := range others {
		place := text.Place.Box
		distance := gap(place, box)
		closerTwin := func(twin Element) bool { return gap(place, twin.Place.Box)+slack < distance }
		switch {
		case !isText(text) || slices.ContainsFunc(twins, closerTwin):
		case sameLine(place, box):
			texts = append(texts, text)
		case place.Min.Y < box.Min.Y:
			above.Add(farthest-distance, text)
		default:
			below.Add(farthest-distance, text)
		}
	}
	switch {
	case len(texts) > 0:
		return texts
	case len(above.Matches) > 0:
		return above.Matches
	}
	return below.Matches
}

// farthest is the greatest gap, in pixels, across which a text above or below an element is still near it.
const farthest = 400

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
