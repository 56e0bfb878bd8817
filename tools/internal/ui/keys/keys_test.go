package keys_test

import (
	"slices"
	"testing"

	"github.com/syl-tools/syl/tools/internal/ui/keys"
)

func TestParse(t *testing.T) {
	// The codes are those of linux/input-event-codes.h.
	for text, want := range map[string][]int{
		"a": {30}, "A": {42, 30}, "Ctrl+S": {29, 31}, "ctrl + shift + t": {29, 42, 20}, "ctrl++": {29, 42, 13}, "+": {42, 13},
		"ENTER": {28}, "page_down": {109}, "ArrowLeft": {105}, "F12": {88}, "cmd+space": {125, 57}, "é": {0}, "shift": {42}, "ctrl+minus": {29, 12},
		"": nil, "ctrl+": nil, "a+b": nil, "Entre": nil, "F13": nil, "\x1b": nil,
	} {
		chord, err := keys.Parse(text)
		var got []int
		for _, key := range chord {
			got = append(got, key.Code)
		}
		if !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%q is %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestSwitchesConsole(t *testing.T) {
	for text, want := range map[string]bool{"ctrl+alt+F1": true, "Alt+Shift+Control+f12": true, "ctrl+alt+f": false, "alt+F4": false} {
		if chord, _ := keys.Parse(text); chord.SwitchesConsole() != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}

func TestTypable(t *testing.T) {
	if got, err := keys.Typable("a\r\nb\rc\t✓"); err != nil || string(got) != "a\nb\nc\t✓" {
		t.Errorf("got %q, %v", string(got), err)
	}
	if _, err := keys.Typable("a\x00"); err == nil {
		t.Error("a NUL is taken")
	}
}
