package locate

import (
	"slices"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
)

// inColumn reads a name that is near nothing of the wanted kind as a column's header. If there are rows with the near text,
// their cells in that column become the matches.
func (s *search) inColumn(found *Found) error {
	rows, _ := ui.Find(found.outline, ui.Query{Role: "row", Near: s.query.Near})
	headers, fit := ui.Find(found.outline, ui.Query{Name: s.query.Name})
	if fit < ui.LooseFit {
		return nil
	}
	var cells []ui.Element
	around := ui.NewSurroundings(found.outline)
	for _, row := range rows[:min(len(rows), ui.MaxCandidates)] {
		for _, header := range headers[:min(len(headers), ui.MaxCandidates)] {
			cell, err := s.browser.Pages.CellUnder(s.ctx, found.outline[header].Node, found.outline[row].Node, s.purpose == ToFill)
			if err != nil {
				return err
			}
			if cell != nil && cell.HasRole(s.query.Role) {
				cell.Depth = 1
				cells = append(cells, ui.Element{Role: "row", Name: around.Text(row)}, *cell)
				break
			}
		}
	}
	if len(cells) > 0 {
		found.outline, found.doubt = cells, nil
		found.matches, _ = ui.Find(cells, ui.Query{})
	}
	if slices.ContainsFunc(cells, func(cell ui.Element) bool { return cell.Role == "button" }) {
		found.doubt = wire.Errorf(wire.CodeNotFound, "the button in that column has another name")
	}
	return nil
}
