package pane

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/syl-tools/syl/lib/wire"
)

// key is what a key sends. tmux is not given key names, since it types one that it does not know as
// text; except for the plain arrows, whose bytes depend on a mode that it tracks.
type key struct {
	bytes string
	arrow string
}

const (
	enter     = "\r"
	lineFeed  = "\n"
	escape    = "\x1b"
	interrupt = "\x03"
)

// The modifiers, as xterm adds them up.
const (
	shift = 1 << iota
	alt
	ctrl
)

func modifierNamed(name string) int {
	switch name {
	case "s", "shift":
		return shift
	case "m", "a", "alt", "meta":
		return alt
	case "c", "ctrl", "control":
		return ctrl
	}
	return 0
}

// characterKeys send one character. functionKeys send a sequence with that number and final letter.
var (
	characterKeys = map[string]string{
		"enter": enter, "return": enter, "tab": "\t", "escape": escape, "esc": escape, "space": " ",
		"backspace": "\x7f", "bspace": "\x7f", "comma": ",",
	}
	functionKeys = map[string]string{
		"up": "A", "down": "B", "right": "C", "left": "D", "home": "H", "end": "F",
		"insert": "2~", "ic": "2~", "delete": "3~", "del": "3~", "dc": "3~",
		"pageup": "5~", "pgup": "5~", "ppage": "5~", "pagedown": "6~", "pgdn": "6~", "npage": "6~",
		"f1": "P", "f2": "Q", "f3": "R", "f4": "S", "f5": "15~", "f6": "17~", "f7": "18~", "f8": "19~",
		"f9": "20~", "f10": "21~", "f11": "23~", "f12": "24~",
	}
)

// parseKey reads a name such as Enter, C-c, ctrl+shift+Up or x. The error leaves the name out: it may
// be a password that was put in the wrong field.
func parseKey(name string) (key, error) {
	if name != " " {
		name = strings.TrimSpace(name)
	}
	modifiers := 0
	if len(name) == 2 && name[0] == '^' {
		name, modifiers = name[1:], ctrl
	}
	for {
		i := strings.IndexAny(name, "-+")
		if i < 1 || i == len(name)-1 || modifierNamed(strings.ToLower(name[:i])) == 0 {
			break
		}
		name, modifiers = name[i+1:], modifiers|modifierNamed(strings.ToLower(name[:i]))
	}
	lower := strings.TrimPrefix(strings.ToLower(name), "arrow")
	switch {
	case lower == "btab" || (lower == "tab" && modifiers == shift):
		return key{bytes: "\x1b[Z"}, nil
	case functionKeys[lower] != "":
		return functionKey(lower, modifiers), nil
	case characterKeys[lower] != "":
		name = characterKeys[lower]
	case utf8.RuneCountInString(name) != 1:
		return key{}, wire.Errorf(wire.CodeInvalid, "is not a key").WithHint(
			"keys are one character, Enter, Tab, Escape, Space, Backspace, Delete, Insert, Up, Down, Left, Right, " +
				"Home, End, PageUp, PageDown, F1 to F12 or Comma, after any of C-, M- and S-; words go in text")
	}
	return characterKey(name, modifiers)
}

func functionKey(name string, modifiers int) key {
	code := functionKeys[name]
	number, final := code[:len(code)-1], code[len(code)-1:]
	switch {
	case modifiers != 0 && number == "":
		return key{bytes: fmt.Sprintf("\x1b[1;%d%s", modifiers+1, final)}
	case modifiers != 0:
		return key{bytes: fmt.Sprintf("\x1b[%s;%d~", number, modifiers+1)}
	case final <= "D":
		return key{arrow: name}
	case name == "home":
		return key{bytes: "\x1b[1~"}
	case name == "end":
		return key{bytes: "\x1b[4~"}
	case number == "":
		return key{bytes: "\x1bO" + final}
	}
	return key{bytes: "\x1b[" + code}
}

func characterKey(text string, modifiers int) (key, error) {
	r, _ := utf8.DecodeRuneInString(text)
	upper := unicode.ToUpper(r)
	switch modifiers &^ alt {
	case 0:
	case shift:
		if r = upper; !unicode.IsLetter(r) {
			r = -1
		}
	case ctrl:
		switch {
		case upper >= '@' && upper <= '_':
			r = upper - '@'
		case r == ' ':
			r = 0
		case r == '/':
			r = 0x1f
		default:
			r = -1
		}
	default:
		r = -1
	}
	if r < 0 {
		return key{}, wire.Errorf(wire.CodeInvalid, "is a combination that a terminal has no code for")
	}
	if modifiers&alt != 0 {
		return key{bytes: escape + string(r)}, nil
	}
	return key{bytes: string(r)}, nil
}
