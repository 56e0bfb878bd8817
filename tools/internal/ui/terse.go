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
	return l.Role == "text" && !l.Is(HasRef) && (isLabel(lines, at, at+1) || isLabel(lines, at, at-1))
}

// ShowsLabel reports whether the field at an index has its name drawn next to it.
func ShowsLabel(lines []Element, field int) bool {
	return isLabel(lines, field-1, field) || isLabel(lines, field+1, field)
}

func isLabel(lines []Element, text, field int) bool {
	if min(text, field) < 0 || max(text, field) >= len(lines) {
		return false
	}
	t, f := &lines[text], &lines[field]
	return t.Role == "text" && t.Name == f.Name && t.Depth == f.Depth && slices.Contains(labelledRoles, f.Role)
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
