package ui

import (
	"fmt"
	"slices"
)

const (
	maxIndent = 12
	// gapRoom and noteRoom are kept free for the mark of a gap and for the last line.
	gapRoom, noteRoom = 24, 130
	widestRef         = "e1000000"
)

// Page returns one page of lines, counted from 1, and how many pages there are. The first page has what
// is in view; then comes what is below, and last what is above, nearest first. Each page is in document order.
func (p Printer) Page(lines []Element, page int) (text string, pages int) {
	lines = terse(lines)
	sizer := Printer{Budget: p.Budget, Ref: func(Element) string { return widestRef }}
	var scratch []byte
	var chosen []int
	pages, used, previous := 1, 0, -1
	for _, i := range viewportFirst(lines) {
		scratch = sizer.append(scratch[:0], lines[i])
		size := len(scratch) + min(lines[i].Depth, maxIndent) + 1
		if i != previous+1 && i != previous-1 {
			size += gapRoom
		}
		if used > 0 && used+size > p.Budget-noteRoom-2*gapRoom {
			pages, used = pages+1, 0
		}
		used, previous = used+size, i
		if pages == page {
			chosen = append(chosen, i)
		}
	}
	slices.Sort(chosen)
	var out []byte
	next := 0
	for _, i := range chosen {
		out = appendGap(out, i-next)
		out = append(out, "            "[:min(lines[i].Depth, maxIndent)]...)
		out, next = append(p.append(out, lines[i]), '\n'), i+1
	}
	out = appendGap(out, len(lines)-next)
	if pages > 1 {
		out = fmt.Appendf(out, "[page %d of %d, viewport first: %d of %d lines left out; snapshot takes page, ref or interactive]\n",
			page, pages, len(lines)-len(chosen), len(lines))
	}
	return string(out[:max(0, len(out)-1)]), pages
}

func appendGap(out []byte, lines int) []byte {
	if lines == 0 {
		return out
	}
	return fmt.Appendf(out, "… %d lines\n", lines)
}

func viewportFirst(lines []Element) []int {
	order := make([]int, 0, len(lines))
	for i, l := range lines {
		if l.Is(InView) {
			order = append(order, i)
		}
	}
	// The middle stands for the viewport, as fixed headers and footers are in view from either end.
	middle := 0
	if len(order) > 0 {
		middle = order[len(order)/2]
	}
	for n := range lines {
		i := middle + n
		if i >= len(lines) {
			i = len(lines) - 1 - n
		}
		if !lines[i].Is(InView) {
			order = append(order, i)
		}
	}
	return order
}
