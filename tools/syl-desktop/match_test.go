package main_test

import (
	"slices"
	"testing"

	"github.com/syl-tools/syl/lib/tooltest"
	"github.com/syl-tools/syl/tools/internal/ui/uitest"
)

func TestMatching(t *testing.T) {
	d := start(t, "--size", "1920x600")
	argv := []string{"env", "LC_ALL=C.UTF-8", "zenity", "--question", "--switch", "--title", "Pick", "--text", "Which?"}
	for _, name := range slices.Backward(uitest.Buttons) { // zenity puts the last one first
		argv = append(argv, "--extra-button", name)
	}
	d.launch(argv...)
	d.Must("syl-ground", "wait", "--widget", uitest.Buttons[0])
	uitest.Match(t, func(query string) tooltest.Reply { return d.Run("syl-ground", "find", query, "--via", "a11y") })
}
