package action

import (
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/syl-browse/page"
	"github.com/syl-tools/syl/tools/syl-browse/tab"
)

// NoteTimers asks, just after a field was given text, whether that set a timer going. The action then waits for what
// the timer shows.
func (a *Action) NoteTimers(e page.Element) error {
	a.Expect.GaveText = true
	return Delivered(e.Call("putOffBy").Into(a.Ctx, &a.Expect.Late))
}

// news counts the lines that have come or gone since the input, apart from the states and values of those that stayed.
type news struct {
	lines, options int
}

// isList tells suggestions or a filtered list from a spinner or a button that clears the field.
func (n news) isList() bool { return n.options > 0 || n.lines > 2 }

func (a *Action) newsIn(v *tab.View) (n news) {
	type line struct{ role, name string }
	before, after := ui.Apart(a.Before.Lines, v.Lines)
	balance := map[line]int{}
	for _, e := range before {
		if !e.Is(ui.Ticking | ui.Churning) {
			balance[line{e.Role, e.Name}]--
		}
	}
	for _, e := range after {
		if !e.Is(ui.Ticking | ui.Churning) {
			balance[line{e.Role, e.Name}]++
		}
	}
	for l, count := range balance {
		n.lines += max(count, -count)
		if l.role == "option" && count > 0 {
			n.options += count
		}
	}
	return n
}
