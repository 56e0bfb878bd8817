package ui

import (
	"strconv"
	"strings"
	"testing"
)

func TestDiffIsShort(t *testing.T) {
	line := func(depth, id int, role, name, value string) Element {
		return Element{Node: Node{Doc: 1, ID: id}, Depth: depth, Flags: HasRef, Role: role, Name: name, Value: value}
	}
	list := line(0, 1, "list", "", "")
	item := func(id int, name string) []Element {
		box := line(2, id+1, "checkbox", "Done", "")
		box.Flags |= Control
		return []Element{line(1, id, "listitem", "", ""), box, {Depth: 2, Role: "text", Name: name}}
	}
	text := strings.Repeat("é", 200)
	for name, c := range map[string]struct {
		before, after []Element
		want          string
	}{
		"a row that is gone":  {append([]Element{list}, item(10, "Milk")...), []Element{list}, `- text "Milk" and 2 more`},
		"a list that is gone": {append([]Element{list}, item(10, "Milk")...), nil, `- list [e1] and 3 more`},
		"a new row":           {[]Element{list}, append([]Element{list}, item(10, "Milk")...), "+ listitem [e10]\n + checkbox \"Done\" [e11]\n + text \"Milk\""},
		"many that are gone":  {numbered(1, 7), nil, "- link \"line 1\" [e1]\n- link \"line 2\" [e2]\n- link \"line 3\" [e3]\n- link \"line 4\" [e4]\n- link \"line 5\" [e5]\n- and 2 more lines"},
		"a long value": {
			[]Element{line(0, 1, "textbox", "", text+"one"+text)}, []Element{line(0, 1, "textbox", "", text+"two"+text)},
			`~ textbox [e1] value="…` + text[:40] + "two" + text[:40] + `…"`,
		},
		"the end of a long value": {[]Element{line(0, 1, "textbox", "", text+"x")}, []Element{line(0, 1, "textbox", "", text)}, `~ textbox [e1] value="…` + text[:40] + `"`},
	} {
		printer := Printer{Ref: func(e Element) string { return "e" + strconv.Itoa(e.Node.ID) }, Budget: 4000}
		if got := printer.Diff(c.before, c.after); got != c.want {
			t.Errorf("%s: got\n%s\nand not\n%s", name, got, c.want)
		}
	}
}
