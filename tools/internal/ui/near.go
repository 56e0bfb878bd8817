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
// outline shows one. Otherwise they are those of its card, or else the ones beside it or just above it on the screen,
// and the heading of its section.
type Surroundings struct {
	outline []Element
	// rows has the innermost row around each element, and frames the frame element around it, by their indexes.
	rows   map[int]*group
	frames map[int]int
	// holds has the texts and controls in each container, and kinds counts such containers by parent and kind.
	holds map[Node]*group
	kinds map[siblings]int
}

// group is the indexes of some elements, in reading order. All that are in one row or card share its group.
type group struct{ members []int }

type siblings struct {
	parent Node
	kind   int
}

// NewSurroundings reads an outline. Elements outside rows are near nothing unless they have a Place.
func NewSurroundings(outline []Element) *Surroundings {
	s := &Surroundings{outline: outline, rows: map[int]*group{}, frames: map[int]int{}, holds: map[Node]*group{}, kinds: map[siblings]int{}}
	for i, e := range outline {
		switch e.Role {
		case "row", "listitem", "treeitem": // it takes its elements from any row around it, as a file does from its folder
			row := &group{}
			for inner, after := i, end(outline, i); inner < after; inner++ {
				s.rows[inner] = row
			}
		case "iframe":
			for inner, after := i+1, end(outline, i); inner < after; inner++ {
				s.frames[inner] = i
			}
		}
		if row := s.rows[i]; row != nil {
			row.members = append(row.members, i)
		}
		if e.Place != nil && (e.Name != "" || e.Is(Control)) {
			s.addToContainers(i)
		}
	}
	return s
}

func (s *Surroundings) addToContainers(at int) {
	place := s.outline[at].Place
	for level, container := range place.Inside {
		held := s.holds[container.Node]
		if held == nil {
			held = &group{}
			s.holds[container.Node] = held
			s.kinds[place.siblings(level)]++
		}
		held.members = append(held.members, at)
	}
}

// siblings names the containers that have the same parent and kind as the one at a level.
func (p *Place) siblings(level int) siblings {
	own := p.Inside[level]
	if level == 0 {
		return siblings{Node{Doc: own.Node.Doc}, own.Kind}
	}
	return siblings{p.Inside[level-1].Node, own.Kind}
}

// InRow reports whether the element at an index is in a row or a list item, and so needs no Place.
func (s *Surroundings) InRow(at int) bool { return s.rows[at] != nil }

// Text is what is near the element at an index.
func (s *Surroundings) Text(at int) string { return s.text(s.of(at)) }

func (s *Surroundings) text(g *group) string {
	var names []string
	for _, i := range g.members {
		if name := s.outline[i].Name; name != "" {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

// fit is how well a group's best cell or text answers a query, which may also run across several.
func (s *Surroundings) fit(g *group, query Matcher) Fit {
	fit := min(query.Fit(s.text(g)), WordsFit)
	if fit < WordsFit {
		return fit
	}
	for _, i := range g.members {
		for cell := range strings.SplitSeq(s.outline[i].Name, " | ") {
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
			known[g] = s.fit(g, query)
		}
		return known[g]
	}
}

func (s *Surroundings) of(at int) *group {
	if s.InRow(at) {
		return s.rows[at]
	}
	place, neighbours := s.outline[at].Place, &group{}
	if place == nil {
		return neighbours
	}
	subject := subject{s.outline, at}
	// The first container with other text gives the neighbours. A larger one may still be the element's own card.
	for level, container := range slices.Backward(place.Inside) {
		held := s.holds[container.Node]
		if held == nil || !slices.ContainsFunc(held.members, subject.mayBeLabelledBy) {
			continue
		}
		hasTwin := slices.ContainsFunc(held.members, subject.isTwin)
		if !hasTwin && s.kinds[place.siblings(level)] > 1 {
			return held
		}
		if len(neighbours.members) == 0 {
			neighbours.members = subject.labels(held.members)
		}
		if hasTwin {
			break
		}
	}
	if frame, framed := s.frames[at]; framed && len(neighbours.members) == 0 {
		return s.of(frame)
	}
	return neighbours
}
