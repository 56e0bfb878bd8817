package ui

import (
	"strconv"
	"testing"
)

func TestLinesThatSayNothingAreLeftOut(t *testing.T) {
	line := func(depth, id int, flags Flags, role, name string) Element {
		return Element{Node: Node{Doc: 1, ID: id}, Depth: depth, Flags: flags, Role: role, Name: name}
	}
	const control = HasRef | Control
	lines := []Element{
		line(0, 0, 0, "text", "Name"), line(0, 1, control, "textbox", "Name"),
		line(0, 2, control, "checkbox", "News"), line(0, 0, 0, "text", "News"),
		line(0, 0, 0, "text", "Delete"), line(0, 3, control, "button", "Delete"),
		line(0, 4, HasRef, "listitem", ""), line(1, 5, control, "link", "Home"),
		line(0, 6, HasRef, "listitem", ""), line(1, 7, control, "link", "Mail"), line(1, 0, 0, "text", "3"),
	}
	printer := Printer{Ref: func(e Element) string { return "e" + strconv.Itoa(e.Node.ID) }, Budget: 4000}
	const want = `textbox "Name" [e1]
checkbox "News" [e2]
text "Delete"
button "Delete" [e3]
link "Home" [e5]
listitem [e6]
 link "Mail" [e7]
 text "3"`
	if got, _ := printer.Page(lines, 1); got != want {
		t.Errorf("the page is\n%s", got)
	}
	if got := printer.Diff(nil, lines[:2]); got != `+ textbox "Name" [e1]` {
		t.Errorf("a new field is\n%s", got)
	}
	if got := printer.Diff(lines[1:2], lines[:2]); got != `+ text "Name"` {
		t.Errorf("a label that comes alone is\n%s", got)
	}
}
