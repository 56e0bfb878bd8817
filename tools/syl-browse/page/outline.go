package page

import (
	"image"
	"strconv"
	"strings"

	"github.com/syl-tools/syl/tools/internal/ui"
)

// parseOutline reads the lines that walk.js made of one document. Whatever the page wrote goes through mask.
func parseOutline(text string, doc int, mask func(string) string) []ui.Element {
	outline := make([]ui.Element, 0, strings.Count(text, "\n"))
	for rest := range strings.Lines(text) {
		next := func() (field string) {
			field, rest, _ = strings.Cut(rest, "\t")
			return field
		}
		e := ui.Element{Depth: number(next()), Flags: ui.Flags(number(next()))}
		id, place := number(next()), next()
		if id != 0 {
			e.Node = ui.Node{Doc: doc, ID: id}
		}
		if place != "" {
			e.Place = parsePlace(place, doc)
		}
		e.Role, e.Name, e.States = next(), mask(next()), next()
		if states, options, ok := strings.Cut(e.States, "options="); ok {
			e.States = states + "options=" + mask(options)
		}
		e.Value = mask(strings.ReplaceAll(strings.TrimSuffix(rest, "\n"), "\r", "\n"))
		if e.Is(ui.Secret) {
			e.Value = ui.Mask
		}
		outline = append(outline, e)
	}
	return outline
}

// parsePlace reads what places.js wrote: the edges of a box, and then the id and the kind of each container.
func parsePlace(text string, doc int) *ui.Place {
	var n []int
	for field := range strings.FieldsSeq(text) {
		n = append(n, number(field))
	}
	if len(n) < 4 {
		return nil
	}
	place := &ui.Place{Box: image.Rect(n[0], n[1], n[2], n[3])}
	for n = n[4:]; len(n) >= 2; n = n[2:] {
		place.Inside = append(place.Inside, ui.Container{Node: ui.Node{Doc: doc, ID: n[0]}, Kind: n[1]})
	}
	return place
}

func number(field string) int {
	n, _ := strconv.Atoi(field) // the script wrote it, and 0 means none
	return n
}
