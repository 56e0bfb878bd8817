package keys_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/syl-tools/syl/tools/internal/ui/keys"
)

// compiled returns the groups of a keymap as the X11 compiler writes it.
func compiled(t *testing.T, symbols string) []keys.Layout {
	t.Helper()
	cmd := exec.Command("xkbcomp", "-w0", "-xkb", "-", "-")
	cmd.Stdin = strings.NewReader(`xkb_keymap{xkb_keycodes{include "evdev+aliases(qwerty)"};xkb_types{include "complete"};` +
		`xkb_compat{include "complete"};xkb_symbols{include "pc+` + symbols + `"};};`)
	text, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	groups, err := keys.ParseKeymap(string(text))
	if err != nil {
		t.Fatal(err)
	}
	return groups
}

// pressed is what goes down for a character or a chord: codes, and keysyms in hexadecimal.
func pressed(l keys.Layout, what string) string {
	stroke, ok := l.Stroke([]rune(what)[0])
	strokes := []keys.Stroke{stroke}
	if chord, _ := keys.Parse(what); len([]rune(what)) > 1 {
		strokes, ok = l.Chord(chord)
	}
	if !ok {
		return "none"
	}
	var words []string
	for _, e := range l.Events(true, strokes...) {
		if words = append(words, fmt.Sprint(e.Code)); e.Keysym != 0 {
			words[len(words)-1] = fmt.Sprintf("%#x", e.Keysym)
		}
	}
	return strings.Join(words, " ")
}

func TestLayouts(t *testing.T) {
	t.Parallel()
	german := compiled(t, "de+us:2")
	locked := german[0]
	locked.CapsLock = true
	for name, c := range map[string]struct {
		layout keys.Layout
		want   map[string]string
	}{
		"German": {german[0], map[string]string{
			"z": "21", "Y": "42 44", "ö": "39", "@": "100 16", "€": "100 18", "/": "42 8", "\n": "28", "^": "none", "é": "none",
			"ctrl+z": "29 21", "ctrl+plus": "29 27", "ctrl+/": "29 42 8", "ctrl+shift+z": "29 42 21", "shift+Tab": "42 15",
		}},
		"its second group":   {german[1], map[string]string{"z": "44", "ö": "none", "^": "42 7"}},
		"either, by keysym":  {keys.Common(german, true), map[string]string{"z": "0x7a", "ö": "none", "ctrl+z": "29 0x7a"}},
		"either, by code":    {keys.Common(german, false), map[string]string{"a": "30", "z": "none", "ctrl+z": "none", "ctrl+v": "29 47"}},
		"Caps Lock":          {locked, map[string]string{"a": "none", "shift+a": "none", " ": "57", "ctrl+v": "29 47"}},
		"French":             {compiled(t, "fr")[0], map[string]string{"a": "16", "1": "42 2", "é": "3"}},
		"Ctrl on Caps Lock":  {compiled(t, "us+ctrl(swapcaps)")[0], map[string]string{"ctrl+v": "58 47", "Escape": "1"}},
		"Escape there":       {compiled(t, "us+capslock(swapescape)")[0], map[string]string{"ctrl+v": "29 47", "Escape": "58"}},
		"Alt for Super":      {compiled(t, "us+altwin(swap_alt_win)")[0], map[string]string{"alt+l": "125 38", "super+l": "56 38"}},
		"Russian":            {compiled(t, "ru")[0], map[string]string{"Ж": "42 39", "v": "none", "ctrl+v": "29 47"}},
		"German, or Russian": {keys.Common(compiled(t, "de+ru:2"), true), map[string]string{"ctrl+v": "29 47", "ctrl+z": "none"}},
	} {
		for what, want := range c.want {
			if got := pressed(c.layout, what); got != want {
				t.Errorf("%s: %q is %s, not %s", name, what, got, want)
			}
		}
	}
	if _, err := keys.ParseKeymap("xkb_keymap {};"); err == nil {
		t.Error("a keymap without keys was taken")
	}
}
