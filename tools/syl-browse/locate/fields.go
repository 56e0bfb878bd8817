package locate

import (
	"slices"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
)

var (
	textRoles   = []string{"textbox", "searchbox", "combobox", "listbox", "slider", "spinbutton"}
	toggleRoles = []string{"checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"}
)

func isField(e ui.Element) bool {
	return slices.Contains(textRoles, e.Role) || slices.Contains(toggleRoles, e.Role) || e.Has("type=file")
}

// matchFields fills found if the query means a field: by the field's whole name, by a label that the page has not
// tied to it, or by some words of the name of a field that takes text.
func (s *search) matchFields(found *Found, outline []ui.Element) bool {
	fields := slices.Clone(outline)
	for i, e := range fields {
		if !isField(e) {
			fields[i].Node = ui.Node{} // it can still be what a field is near
		}
	}
	matches, fit := ui.Find(fields, s.query)
	if fit < ui.LooseFit {
		label := ui.Query{Name: s.query.Name, Near: s.query.Near}
		others, otherFit := ui.Find(outline, label)
		switch {
		case otherFit >= ui.LooseFit && s.query.Near == "" && slices.ContainsFunc(others, func(at int) bool { return canLabel(outline[at]) }):
			matches, _ = ui.Find(fields, ui.Query{Role: s.query.Role, Near: s.query.Name})
			// A field that shows a label of its own is not that text's.
			if free := slices.DeleteFunc(slices.Clone(matches), func(at int) bool { return ui.ShowsLabel(outline, at) }); len(free) > 0 {
				matches = free
			} else if len(matches) > 0 {
				found.doubt = wire.Errorf(wire.CodeNotFound, "the fields near that text have other labels")
			}
		case otherFit >= ui.LooseFit && s.query.Role == "", fit < ui.WordsFit:
			return false
		case slices.ContainsFunc(matches, func(at int) bool { return !slices.Contains(textRoles, outline[at].Role) }):
			return false
		}
	}
	found.outline, found.matches = outline, matches
	return len(matches) > 0
}

func canLabel(e ui.Element) bool {
	return e.Role == "text" || e.Role == "listitem" || e.Role == "treeitem" || e.Role == "generic"
}
