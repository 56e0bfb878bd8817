package page

import (
	"image"
	"slices"
	"strconv"
	"strings"

	"github.com/syl-tools/syl/tools/internal/ui"
)

// keptOutline is a document's last outline, from which the script has the next one made.
type keptOutline struct {
	lines ui.Spliced
	// version is the script's number for it, or 0 if none of it may be used again.
	version     int
	maskVersion int
}

// versionFor is the version that the script may refer to, while the mask has a version.
func (k keptOutline) versionFor(maskVersion int) int {
	if maskVersion != k.maskVersion {
		return 0
	}
	return k.version
}

// ownOutline is the outline of one document, without those of its frames.
type ownOutline struct {
	lines ui.Spliced
	// fresh are the lines that were not kept. They include all that are in view, have the focus or are frames.
	fresh  []ui.Element
	frames []frameLine
}

type frameLine struct {
	ui.Element
	index int
}

// keptMark starts a line that gives the index and the count of some lines of the last outline.
const keptMark = "="

func hasKeptLines(text string) bool {
	return strings.HasPrefix(text, keptMark) || strings.Contains(text, "\n"+keptMark)
}

// parseOutline reads what outline.js wrote of one document. Whatever the page wrote goes through mask.
func parseOutline(text string, last ui.Spliced, doc int, mask func(string) string) ownOutline {
	own := ownOutline{fresh: make([]ui.Element, 0, strings.Count(text, "\n"))}
	added := 0
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		if kept, ok := strings.CutPrefix(line, keptMark); ok {
			own.lines.Add(own.fresh[added:])
			added = len(own.fresh)
			from, count, _ := strings.Cut(kept, "\t")
			own.lines.Take(last, number(from), number(from)+number(count))
			continue
		}
		e := parseLine(line, doc, mask)
		if e.Role == "iframe" {
			own.frames = append(own.frames, frameLine{e, own.lines.Len() + len(own.fresh) - added})
		}
		own.fresh = append(own.fresh, e)
	}
	own.lines.Add(own.fresh[added:])
	own.lines.Compact()
	return own
}

func parseLine(rest string, doc int, mask func(string) string) ui.Element {
	next := func() (field string) {
		field, rest, _ = strings.Cut(rest, "\t")
		return field
	}
	e := ui.Element{Depth: number(next()), Flags: ui.Flags(number(next())), Node: ui.Node{Doc: doc, ID: number(next())}}
	e.Role, e.Name, e.States = next(), mask(next()), next()
	if states, options, ok := strings.Cut(e.States, "options="); ok {
		e.States = states + "options=" + mask(options)
	}
	e.Value = mask(strings.ReplaceAll(rest, "\r", "\n"))
	if e.Is(ui.Secret) {
		e.Value = ui.Mask
	}
	return e
}

// withPlaces returns an outline whose lines have the places that outline.js wrote, each after its line's index.
func withPlaces(outline ui.Spliced, places string, doc int) (placed ui.Spliced) {
	if places == "" {
		return outline
	}
	lines := slices.Clone(outline.All())
	for line := range strings.Lines(places) {
		index, place, _ := strings.Cut(line, "\t")
		if i := number(index); i < len(lines) {
			lines[i].Place = parsePlace(place, doc)
		}
	}
	placed.Add(lines)
	return placed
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
