// Package uitest is the one table of matching cases, which each surface's tests run against its own find.
package uitest

import (
	"slices"
	"testing"

	"github.com/syl-tools/syl/lib/tooltest"
	"github.com/syl-tools/syl/tools/internal/ui"
)

// Buttons are the names of the buttons that a surface must show, in this order.
var Buttons = []string{
	"Won’t fix", "Say “hello”", "Don't save", "Save", "Save as", "Autosave", "OPEN", "Open", "Two  spaces", "Marianne Ann", "Lee Ann",
	"Bookmarks", "Print…", "Sign–in", "Name:", "Unsubscribe",
}

// cases give the buttons that each query matches. With several it must be ambiguous, and with none not found.
var cases = map[string][]string{
	"Won't fix":    {"Won’t fix"},
	`say "hello"`:  {"Say “hello”"},
	"Don’t Save":   {"Don't save"},
	"save":         {"Save"},
	" SAVE   as ":  {"Save as"},
	"autos":        {"Autosave"},
	"two spaces":   {"Two  spaces"},
	"Print...":     {"Print…"},
	"print":        {"Print…"},
	"sign-in":      {"Sign–in"},
	"Name":         {"Name:"},
	"Marianne":     {"Marianne Ann"},
	"Open":         {"OPEN", "Open"},
	"Ann":          {"Marianne Ann", "Lee Ann"},
	"Subscribe":    nil,
	"OK":           nil,
	"Save as copy": nil,
}

// Match runs the cases against a screen that shows the Buttons. Find must return the reply of the surface's find op.
func Match(t *testing.T, find func(query string) tooltest.Reply) {
	t.Helper()
	for query, want := range cases {
		reply := find(query)
		outcome, names := "confirmed", "[name]"
		if len(want) == 0 {
			outcome = "failed/not_found"
		} else if len(want) > 1 {
			outcome, names = "failed/ambiguous", "candidates.#.name"
		}
		var got []string
		for _, name := range reply.Get(names).Array() {
			got = append(got, name.Str)
		}
		// A surface may change a name's spaces, and OCR its marks.
		sameButton := func(a, b string) bool { return ui.FitOf(a, b) >= ui.LooseFit }
		if reply.Outcome() != outcome || !slices.EqualFunc(got, want, sameButton) {
			t.Errorf("%q should match %q: %s", query, want, reply.Line)
		}
	}
}
