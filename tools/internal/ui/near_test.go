package ui_test

import (
	"fmt"
	"image"
	"runtime"
	"testing"

	"github.com/syl-tools/syl/tools/internal/ui"
)

// people is an outline with a name and a button on each of many lines, which all have the same parent.
func people(parentRole string, lines int) []ui.Element {
	outline := []ui.Element{{Role: parentRole}}
	inside := []ui.Container{{Node: ui.Node{ID: 1}, Kind: 1}}
	for i := range lines {
		at := func(left int) *ui.Place {
			return &ui.Place{Box: image.Rect(left, 20*i, left+90, 20*i+18), Inside: inside}
		}
		outline = append(outline,
			ui.Element{Depth: 1, Role: "text", Name: fmt.Sprint("Person ", i), Place: at(0)},
			ui.Element{Depth: 1, Role: "button", Name: "Edit", Node: ui.Node{ID: i + 2}, Flags: ui.Control, Place: at(100)})
	}
	return outline
}

// The bytes allocated stand for the time, which depends on the machine.
func TestNearDoesNotCopyALargePageForEachMatch(t *testing.T) {
	const lines = 2000
	for parentRole, want := range map[string]int{"main": 1, "article": 1, "listitem": lines} {
		outline := people(parentRole, lines)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		matches, _ := ui.Find(outline, ui.Query{Name: "Edit", Near: "Person 1234"})
		runtime.ReadMemStats(&after)
		if len(matches) != want {
			t.Errorf("in %s there are %d matches, not %d", parentRole, len(matches), want)
		}
		if perLine := (after.TotalAlloc - before.TotalAlloc) / lines; perLine > 2<<10 {
			t.Errorf("in %s the search allocated %d bytes for each line", parentRole, perLine)
		}
	}
}
