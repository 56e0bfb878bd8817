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
	// rows has the innermost row around each element, or nil.
	rows []*group
	// holds has what is in each container, and kinds counts such containers by parent and kind.
	holds map[Node]*group
	kinds map[siblings]int
}

// group is named elements in reading order. All that are in one row or card share its group.
type group struct{ members []*Element }

type siblings struct {
	parent Node
	kind   int
}

// NewSurroundings reads an outline. Elements outside rows are near nothing unless they have a Place.
func NewSurroundings(outline []Element) *Surroundings {
	s := &Surroundings{outline: outline, rows: make([]*group, len(outline)), holds: map[Node]*group{}, kinds: map[siblings]int{}}
	for i := range outline {
		e := &outline[i]
		if slices.Contains([]string{"row", "listitem", "article"}, e.Role) {
			s.addRow(i)
		}
		if e.Place == nil || e.Name == "" {
			continue
		}
		for level := range e.Place.Inside {
			container, kind := e.container(level)
			if s.holds[container] == nil {
				s.holds[container] = &group{}
				s.kinds[kind]++
			}
			s.holds[container].members = append(s.holds[container].members, e)
		}
	}
	return s
}

func (s *Surroundings) addRow(at int) {
	row, after := &group{}, end(s.outline, at)
	for i := at; i < after; i++ {
		if i > at {
			s.rows[i] = row
		}
		if s.outline[i].Name != "" {
			row.members = append(row.members, &s.outline[i])
		}
	}
}

func (e *Element) container(level int) (Node, siblings) {
	own := e.Place.Inside[level]
	kind := siblings{kind: own.Kind}
	if level > 0 {
		kind.parent = e.Place.Inside[level-1].Node
	}
	return own.Node, kind
}

// InRow reports whether the element at an index is in a row, item or article, and so needs no Place.
func (s *Surroundings) InRow(at int) bool { return s.rows[at] != nil }

// Text is what is near the element at an index.
func (s *Surroundings) Text(at int) string { return s.of(at).text() }

func (g *group) text() string {
	names := make([]string, len(g.members))
	for i, e := range g.members {
		names[i] = e.Name
	}
	return strings.Join(names, " ")
}

// fit is how well the group's best cell or text answers a query, which may also run across several.
func (g *group) fit(query Matcher) Fit {
	fit := min(query.Fit(g.text()), WordsFit)
	if fit < WordsFit {
		return fit
	}
	for _, e := range g.members {
		for cell := range strings.SplitSeq(e.Name, " | ") {
			fit = max(fit, min(query.Fit(cell), LooseFit))
		}
	}
	return fit
}

// fitter returns a function that says how well what is near an element answers a query. It reads each row or card once.
func (s *Surroundings) fitter(query Matcher) func(at int) Fit {
	known := map[*group]Fit{}
	return func(at int) Fit {
		g := s.of(at)
		if _, read := known[g]; !read {
			known[g] = g.fit(query)
		}
		return known[g]
	}
}

func (s *Surroundings) of(at int) *group {
	if s.InRow(at) {
		return s.rows[at]
	}
	e := &s.outline[at]
	neighbours := &group{}
	if e.Place == nil {
		return neighbours
	}
	// The first container with other text gives the neighbours. A larger one may still be the element's own card.
	for level := len(e.Place.Inside) - 1; level >= 0; level-- {
		container, kind := e.container(level)
		held := s.holds[container]
		if held == nil || !slices.ContainsFunc(held.members, e.mayBeLabelledBy) {
			continue
		}
		hasTwin := slices.ContainsFunc(held.members, e.isTwin)
		if !hasTwin && s.kinds[kind] > 1 {
			return held
		}
		if neighbours.members == nil {
			neighbours.members = beside(e, held.members)
		}
		if hasTwin {
			break
		}
	}
	return neighbours
}

// isTwin reports whether another element has the same role and name.
func (e *Element) isTwin(other *Element) bool {
	return other != e && other.Name == e.Name && other.Role == e.Role
}

// mayBeLabelledBy reports whether another element can say what this one is for. A twin or another button cannot.
func (e *Element) mayBeLabelledBy(other *Element) bool {
	return other != e && (!other.Is(Control) || other.Role == "link") && !e.isTwin(other)
}

// beside returns the texts on an element's line, but for those that are clearly closer to a twin. Without any, it
// returns the closest text above the element, or failing that below it.
func beside(e *Element, others []*Element) (texts []*Element) {
	const slack = 8 // pixels, about the width of a space or two
	box := e.Place.Box
	var twins []*Element
	for _, other := range others {
		if sameLine(other.Place.Box, box) && e.isTwin(other) {
			twins = append(twins, other)
		}
	}
	var above, below Best[*Element]
	for _, text := range others {
		place := text.Place.Box
		distance, onLine := gap(place, box), sameLine(place, box)
		closerTwin := func(twin *Element) bool { return gap(place, twin.Place.Box)+slack < distance }
		switch {
		case !onLine && distance >= farthest:
		case !e.mayBeLabelledBy(text) || slices.ContainsFunc(twins, closerTwin):
		case onLine:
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
