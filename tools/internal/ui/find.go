package ui

// MaxCandidates is the most matches that an ambiguous result lists.
const MaxCandidates = 20

// Query describes an element in words. Role and Near narrow the search if they are given.
type Query struct {
	Name, Role string
	// Near is a text of the element's row, card or label.
	Near string
	// Exact wants the whole name, with any punctuation at its ends.
	Exact bool
}

// rank orders matches, by its fields in turn.
type rank struct {
	// fit stops at LooseFit, so that a control beats a text whose only merit is its punctuation: "Name:" means
	// the field "Name", and not its label "Name:".
	fit Fit
	// stated is false for a name that the surface has only guessed.
	reachable, stated, control bool
	near                       Fit
	exact                      bool
}

// number is higher for the better rank.
func (r rank) number() int {
	with := func(n int, holds bool) int {
		if holds {
			return 2*n + 1
		}
		return 2 * n
	}
	n := with(with(with(int(r.fit), r.reachable), r.stated), r.control)
	return with(n*int(ExactFit+1)+int(r.near), r.exact)
}

// Find returns the indexes of the elements that fit a query best, and how well. Several are equally good: the
// caller must not pick one. An element without a node cannot be found.
func Find(outline []Element, q Query) (matches []int, fit Fit) {
	name, near := Match(q.Name), Match(q.Near)
	var nearFit func(at int) Fit
	if near.folded != "" {
		nearFit = NewSurroundings(outline).fitter(near)
	}
	var best Best[int]
	for i, e := range outline {
		if e.Node == (Node{}) {
			continue
		}
		own := name.fitElement(e)
		if own == NoFit || (q.Exact && own < ExactFit) || !e.HasRole(q.Role) {
			continue
		}
		r := rank{fit: min(own, LooseFit), reachable: e.Is(Reachable), stated: name.folded == "" || !e.Has("guessed"), control: e.Is(Control), exact: own == ExactFit}
		if nearFit != nil {
			r.near = nearFit(i)
			if r.near < WordsFit {
				continue
			}
		}
		best.Add(r.number(), i)
		fit = max(fit, r.fit)
	}
	return best.Matches, fit
}

// fitElement goes by the name first. An id must match whole, and a description or a value counts for less.
func (m Matcher) fitElement(e Element) Fit {
	if m.folded == "" {
		return ExactFit
	}
	fit := max(m.Fit(e.Name), min(m.Fit(e.Value), PartFit))
	if e.Other == nil {
		return fit
	}
	if m.Fit(e.Other.ID) == ExactFit || m.Fit(e.Other.Part) >= LooseFit {
		fit = max(fit, LooseFit)
	}
	return max(fit, min(m.Fit(e.Other.Description), WordsFit))
}
