package layout

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// keysyms names the characters that X11 does not call by themselves.
const keysyms = `!exclam "quotedbl #numbersign $dollar %percent &ampersand 'apostrophe (parenleft )parenright *asterisk +plus ,comma -minus
.period /slash :colon ;semicolon <less =equal >greater ?question @at [bracketleft \backslash ]bracketright ^asciicircum _underscore
{braceleft |bar }braceright ~asciitilde £sterling €EuroSign ¬notsign §section ²twosuperior ³threesuperior ßssharp °degree µmu üudiaeresis
ÜUdiaeresis öodiaeresis ÖOdiaeresis äadiaeresis ÄAdiaeresis éeacute èegrave çccedilla àagrave ùugrave ` + "`grave"

// QEMU's keymaps are made from those of XKB.
func TestLayoutsAreThoseOfQEMUsKeymaps(t *testing.T) {
	names := map[rune]string{' ': "space", '\t': "Tab", '\n': "Return"}
	for pair := range strings.FieldsSeq(keysyms) {
		names[[]rune(pair)[0]] = string([]rune(pair)[1:])
	}
	for name, keymap := range map[string]struct{ file, lacks string }{"us": {"en-us", ""}, "gb": {"en-gb", ""}, "de": {"de", "^`"}, "fr": {"fr", "`~"}} {
		text, err := os.ReadFile("/usr/share/qemu/keymaps/" + keymap.file)
		if err != nil {
			t.Fatal(err)
		}
		l, _ := Named(name)
		for char, chord := range l.chords {
			line := names[char]
			if line == "" {
				line = string(char)
			}
			line += " 0x" + strconv.FormatInt(int64(0x100+chord[len(chord)-1]), 16)[1:] + map[int]string{shift: " shift", altGr: " altgr"}[chord[0]]
			if !strings.Contains(string(text), "\n"+line+"\n") {
				t.Errorf("%s has no line %q", keymap.file, line)
			}
		}
		for char := ' '; char <= '~'; char++ {
			if _, err := l.Type(string(char)); (err != nil) != strings.ContainsRune(keymap.lacks, char) {
				t.Errorf("%s, %q: %v", name, char, err)
			}
		}
	}
}

func TestACharacterMeansItsKeyInTheLayout(t *testing.T) {
	german, _ := Named(" DE")
	for name, want := range map[string]Chord{
		"ctrl+z": {0x1d, 0x15}, "Z": {shift, 0x15}, "ctrl+shift+z": {0x1d, shift, 0x15}, "ctrl++": {0x1d, 0x1b}, "/": {shift, 0x08}, "shift+/": {shift, 0x08},
		"@": {altGr, 0x10}, "ä": {0x28}, "ctrl+alt+Delete": {0x1d, 0x38, 0xd3}, "ctrl+alt+F2": {0x1d, 0x38, 0x3c}, "é": nil, "Entre": nil,
	} {
		if got, err := german.Press(name); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s is %x, %v; want %x", name, got, err, want)
		}
	}
}
