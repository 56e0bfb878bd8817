package ui

import "slices"

// labelledRoles are those whose name is usually that of a label beside them.
var labelledRoles = []string{"textbox", "searchbox", "combobox", "listbox", "checkbox", "radio", "switch", "slider", "spinbutton"}

// saysNothing reports whether a line can be left out of what is printed: it is the label of the field next to it,
// or a bare list item around a single control.
func saysNothing(lines []Element, at int) bool {
	l := lines[at]
	if l.Role == "listitem" {
		bare := l.Name == "" && l.States == "" && !l.Is(Control|Focused)
		return bare && at+1 < len(lines) && lines[at+1].Depth > l.Depth && lines[at+1].Is(Control) && (at+2 == len(lines) || lines[at+2].Depth <= l.Depth)
	}
	labels := func(field int) bool {
		return field >= 0 && field < len(lines) && lines[field].Name == l.Name && lines[field].Depth == l.Depth && slices.Contains(labelledRoles, lines[field].Role)
	}
	return l.Role == "text" && !l.Is(HasRef) && (labels(at+1) || labels(at-1))
}

// terse returns the lines that say something. It does not change its argument.
func terse(lines []Element) []Element {
	first := 0
	for first < len(lines) && !saysNothing(lines, first) {
		first++
	}
	if first == len(lines) {
		return lines
	}
	kept := append(make([]Element, 0, len(lines)), lines[:first]...)
	for at := first; at < len(lines); at++ {
		if !saysNothing(lines, at) {
			kept = append(kept, lines[at])
		} else if lines[at].Role == "listitem" {
			at++
			kept = append(kept, lines[at])
			kept[len(kept)-1].Depth = lines[at-1].Depth
		}
	}
	return kept
}
