package locate

import (
	"slices"
	"strings"

	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/syl-browse/page"
)

// maxSplit is the most lines whose pieces one search asks for.
const maxSplit = 200

// inEditor is the state of a piece of what an editor holds.
const inEditor = "in-editor"

// inValue reports whether a line is a field whose own text has the words, and the search is for a place in that text.
func (s *search) inValue(e ui.Element) bool {
	return (s.purpose == ToAct || s.purpose == ToSelect) && e.Role == "textbox" && ui.FitOf(e.Value, s.query.Name) != ui.NoFit
}

// withPieces returns the outline with each line that holds the words replaced by the pieces of it that do: a row's
// cell, an item of a clickable box, or the words themselves. Input for those then goes to the text.
func (s *search) withPieces(outline []ui.Element) ([]ui.Element, error) {
	lines := s.linesToSplit(outline)
	if len(lines) == 0 {
		return outline, nil
	}
	nodes := make([]ui.Node, len(lines))
	for i, at := range lines {
		nodes[i] = outline[at].Node
	}
	pieces, err := s.browser.Pages.Pieces(s.ctx, nodes, s.query.Name)
	if err != nil {
		return nil, err
	}
	around := ui.NewSurroundings(outline)
	var split []ui.Element
	from, taken := 0, map[ui.Node]bool{}
	for _, at := range lines {
		split = append(split, outline[from:at]...)
		split = append(split, s.split(outline[at], pieces[outline[at].Node], around.InRow(at), taken)...)
		from = at + 1
	}
	return append(split, outline[from:]...), nil
}

// linesToSplit returns the indexes of the lines that have the words but are not simply what was asked for. There are
// none if a control is.
func (s *search) linesToSplit(outline []ui.Element) []int {
	if ui.Fold(s.query.Name) == "" {
		return nil
	}
	if matches, fit := ui.Find(outline, s.query); fit >= ui.LooseFit && outline[matches[0]].Is(ui.Control) {
		return nil
	}
	// Among very many lines, those that have the words as a whole cell come first, and those near the wanted text.
	name, near := ui.Match(s.query.Name), ui.Match(s.query.Near)
	var likely, others []int
	for at, e := range outline {
		if e.Value != "" && s.inValue(e) {
			likely = append(likely, at)
			continue
		}
		if e.Node == (ui.Node{}) || e.Name == "" {
			continue
		}
		fit := name.Fit(e.Name)
		if fit < ui.PartFit || (fit >= ui.LooseFit && e.HasRole(s.query.Role)) {
			continue
		}
		// A line that only repeats, as by a tooltip, what a line inside it says has no pieces of its own.
		if (!e.Is(ui.Control) || e.Role == "generic") && slices.ContainsFunc(inside(outline, at), func(inner ui.Element) bool { return name.Fit(inner.Name) >= fit }) {
			continue
		}
		isCell := slices.ContainsFunc(strings.Split(e.Name, " | "), func(cell string) bool { return name.Fit(cell) >= ui.LooseFit })
		switch {
		case isCell && s.query.Near != "" && near.Fit(e.Name) >= ui.WordsFit:
			likely = slices.Insert(likely, 0, at)
		case isCell:
			likely = append(likely, at)
		default:
			others = append(others, at)
		}
	}
	lines := slices.Concat(likely, others)
	lines = lines[:min(len(lines), maxSplit)]
	slices.Sort(lines)
	return lines
}

// split returns a line, and after it the best of its pieces. The line itself can then no longer be found.
func (s *search) split(line ui.Element, pieces []page.Piece, inRow bool, taken map[ui.Node]bool) []ui.Element {
	if len(pieces) == 0 {
		return []ui.Element{line}
	}
	name, states := ui.Match(s.query.Name), ""
	if s.inValue(line) {
		line.Role, line.Name, states = "text", "", inEditor
		line.Flags &^= ui.Control
	}
	var best ui.Best[page.Piece]
	for _, piece := range pieces {
		if !taken[piece.Node] && (piece.Apart || !line.Is(ui.Control) || line.Role == "generic") {
			best.Add(int(name.Fit(piece.Text)), piece)
		}
	}
	if len(best.Matches) == 0 {
		return []ui.Element{line}
	}
	// A piece names a real control, or an element of the wanted role, as "Rename" does the item "Rename F2".
	if (line.Is(ui.Control) && line.Role != "generic") || (s.query.Role != "" && line.Role != "text" && line.HasRole(s.query.Role)) {
		line.Other = &ui.OtherNames{Part: best.Matches[0].Text}
		return []ui.Element{line}
	}
	whole := line
	whole.Node = ui.Node{}
	if line.Is(ui.Control) && !inRow {
		whole.Role = "listitem" // so that its pieces are near the rest of it
	}
	lines := []ui.Element{whole}
	for _, piece := range best.Matches {
		taken[piece.Node] = true
		e := ui.Element{Node: piece.Node, Depth: line.Depth + 1, Flags: line.Flags&^ui.Focused | ui.HasRef, Role: "text", Name: piece.Text, States: states, Place: line.Place}
		if cell := (ui.Element{Role: piece.Cell}); s.query.Role != "" && cell.HasRole(s.query.Role) {
			e.Role = piece.Cell
		}
		if states == inEditor {
			lines = append(lines, ui.Element{Depth: e.Depth, Role: "row", Name: piece.Above})
			e.Depth++
		}
		lines = append(lines, e)
	}
	return lines
}
