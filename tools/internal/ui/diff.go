package ui

import (
	"fmt"
	"slices"
	"sort"

	"github.com/syl-tools/syl/lib/wire"
)

// maxRemoved bounds the lines that say what is gone, which is worth less than what is new.
const maxRemoved = 12

// key is what must be equal in two lines for nothing to have changed. Scrolling and focus are not in it.
// Text has no node of its own, so it is known by the element that it is in.
type key struct {
	node                      Node
	role, name, states, value string
}

func keys(lines []Element) []key {
	all := make([]key, len(lines))
	var parents []Node
	for i, l := range lines {
		parents = parents[:min(len(parents), l.Depth)]
		for len(parents) <= l.Depth {
			parents = append(parents, Node{})
		}
		node := l.Node
		if !l.Is(HasRef) {
			node = (Node{})
			if l.Depth > 0 {
				node = parents[l.Depth-1]
			}
		}
		parents[l.Depth], all[i] = node, key{node, l.Role, l.Name, l.States, l.Value}
	}
	return all
}

// Same reports whether two outlines read alike. Elements that were only replaced by their likes do.
func Same(a, b []Element) bool { return slices.EqualFunc(a, b, alike) }

func alike(x, y Element) bool {
	return x.Role == y.Role && x.Name == y.Name && x.States == y.States && x.Value == y.Value
}

// Diff returns what is gone (-), then what is new (+) or has changed or moved (~).
func (p Printer) Diff(before, after []Element) string {
	kept, stayed := match(keys(before), keys(after))
	return p.diff(before, after, kept, stayed)
}

// Changes is Diff, at a cost that follows what the outlines do not share.
func (p Printer) Changes(earlier, later Spliced) string {
	before, after := Apart(earlier, later)
	kept, stayed := match(keys(before), keys(after))
	for i, l := range after {
		if l == leftOut && !stayed[i] { // more lines have moved across it than were left around it
			return p.Diff(earlier.All(), later.All())
		}
	}
	return p.diff(before, after, kept, stayed)
}

func (p Printer) diff(before, after []Element, kept, stayed []bool) string {
	was, is := nodes(before, kept), nodes(after, stayed)
	var out []byte
	left, removed := 0, 0
	add := func(mark string, l Element) {
		line := append(p.append([]byte(mark), l), '\n')
		if left > 0 || len(out)+len(line) > p.Budget-noteRoom {
			left++
		} else {
			out = append(out, line...)
		}
	}
	for i, l := range before {
		if kept[i] || is[l.Node] {
			continue
		}
		if removed++; removed <= maxRemoved {
			l.Name, l.States, l.Value, l.Flags = wire.Shorten(l.Name, 80), "", "", l.Flags&HasRef
			add("- ", l)
		}
	}
	if removed > maxRemoved {
		out = fmt.Appendf(out, "- and %d more lines\n", removed-maxRemoved)
	}
	for i, l := range after {
		switch {
		case stayed[i]:
		case was[l.Node]:
			add("~ ", l)
		default:
			add("+ ", l)
		}
	}
	if left > 0 {
		out = fmt.Appendf(out, "[%d more lines changed: take a snapshot]\n", left)
	}
	return string(out[:max(0, len(out)-1)])
}

// nodes returns the elements of the lines that have no match.
func nodes(lines []Element, matched []bool) map[Node]bool {
	set := map[Node]bool{}
	for i, l := range lines {
		if !matched[i] && l.Is(HasRef) {
			set[l.Node] = true
		}
	}
	return set
}

// match marks the lines that the two sides share in the same order. Nearly all keys are unique, so the
// longest rising run of their places does what a general diff would, in n log n.
func match(a, b []key) (inA, inB []bool) {
	inA, inB = make([]bool, len(a)), make([]bool, len(b))
	start, endA, endB := 0, len(a), len(b)
	for ; start < endA && start < endB && a[start] == b[start]; start++ {
		inA[start], inB[start] = true, true
	}
	for ; start < endA && start < endB && a[endA-1] == b[endB-1]; endA, endB = endA-1, endB-1 {
		inA[endA-1], inB[endB-1] = true, true
	}
	places := map[key][]int{}
	for i := start; i < endA; i++ {
		places[a[i]] = append(places[a[i]], i)
	}
	type link struct {
		i, j     int
		previous *link
	}
	var tails []*link
	for j := start; j < endB; j++ {
		queue := places[b[j]]
		if len(queue) == 0 {
			continue
		}
		places[b[j]] = queue[1:]
		l := &link{i: queue[0], j: j}
		at := sort.Search(len(tails), func(n int) bool { return tails[n].i > l.i })
		if at > 0 {
			l.previous = tails[at-1]
		}
		if at == len(tails) {
			tails = append(tails, nil)
		}
		tails[at] = l
	}
	if len(tails) > 0 {
		for l := tails[len(tails)-1]; l != nil; l = l.previous {
			inA[l.i], inB[l.j] = true, true
		}
	}
	return inA, inB
}
