// Package ui is what every surface with a screen shares: the element, how words are matched to one, and the
// outline in which elements are listed, paged and compared. A surface supplies only its tree.
package ui

import (
	"slices"
	"strings"
)

// Node names an element for as long as it lives: its document or window, and its id there. Zero is no element.
type Node struct{ Doc, ID int }

// Flags say what is true of an element. The browser's walk.js has the same bits.
type Flags uint8

// The flags of an element.
const (
	InView Flags = 1 << iota
	// Control is an element that is there to be worked, and not only read.
	Control
	Focused
	HasRef
	Secret
	// Ticking says that the element's numbers and signs were changing by themselves before the latest action,
	// and Churning that its words were.
	Ticking
	Churning
	// Reachable says that a click would reach the element now, on a surface that can tell.
	Reachable
)

// Mask stands for a password.
const Mask = "••••"

// Element is one control, container or run of text. An outline is a slice of them in reading order.
type Element struct {
	Node  Node
	Depth int
	Flags Flags
	// States has words with spaces between them.
	Role, Name, States, Value string
	// Other is nil on a surface that has no more names.
	Other *OtherNames
	// Place is nil unless the surface was asked for it.
	Place *Place
}

// OtherNames can be matched too. Description is a tooltip or the like, and ID the name that the app's code uses.
// Part is a part of the name that stands by itself on the screen, as a menu item's caption does beside its shortcut.
type OtherNames struct{ Description, ID, Part string }

// Is reports whether the element has a flag.
func (e Element) Is(flag Flags) bool { return e.Flags&flag != 0 }

// Has reports whether the element has a state, such as "checked".
func (e Element) Has(state string) bool {
	states, _, _ := strings.Cut(e.States, "options=")
	return strings.Contains(" "+states+" ", " "+state+" ")
}

// end returns the index after the last element inside the one at an index.
func end(outline []Element, at int) int {
	next := at + 1
	for next < len(outline) && outline[next].Depth > outline[at].Depth {
		next++
	}
	return next
}

// Under returns the element of a node and those inside it, or nil if the outline has no such node.
func Under(outline []Element, node Node) []Element {
	at := slices.IndexFunc(outline, func(e Element) bool { return e.Node == node })
	if at < 0 {
		return nil
	}
	scope := slices.Clone(outline[at:end(outline, at)])
	for i := range scope {
		scope[i].Depth -= outline[at].Depth
	}
	return scope
}

// Controls returns the elements that can be acted on, without indents.
func Controls(outline []Element) []Element {
	var controls []Element
	for _, e := range outline {
		if e.Is(Control) {
			e.Depth = 0
			controls = append(controls, e)
		}
	}
	return controls
}
