// Package keys reads the names of keys for every surface, and lays them out on a keyboard for those that press
// real keys.
package keys

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"
)

// ErrUnknown refuses what is no key. It does not repeat the text, which may be a password in the wrong field.
var ErrUnknown = errors.New("that is not a key: write one character, or a name such as Enter, Escape, Tab, ArrowDown, PageDown or F5, after any of ctrl+ alt+ shift+ super+")

// Written is a chord as someone wrote it: one key, and the modifiers that are held around it.
type Written struct {
	// Held has control, shift, alt, super and meta, in the order of pressing. Meta is Alt to a terminal, and Super elsewhere.
	Held []string
	// Char is the key's character, if it has one. Otherwise Name is its name on the web in lower case, such as
	// "arrowup". A surface refuses a name that it has no key for.
	Char rune
	Name string
}

var modifiers = []string{"control", "shift", "alt", "super", "meta"}

// shortModifiers are those of tmux and Emacs, which a dash follows.
var shortModifiers = map[string]string{"c-": "control", "s-": "shift", "m-": "meta", "a-": "alt"}

// aliases has other names for keys: those of people, X11 and tmux.
var aliases = map[string]string{
	"ctrl": "control", "controll": "control", "shiftl": "shift", "option": "alt", "altl": "alt", "win": "super", "cmd": "super", "superl": "super",
	"return": "enter", "esc": "escape", "bspace": "backspace", "del": "delete", "dc": "delete", "ins": "insert", "ic": "insert",
	"pgup": "pageup", "prior": "pageup", "ppage": "pageup", "pgdn": "pagedown", "next": "pagedown", "npage": "pagedown",
	"up": "arrowup", "down": "arrowdown", "left": "arrowleft", "right": "arrowright", "print": "printscreen", "menu": "contextmenu",
	"space": " ", "plus": "+", "minus": "-", "equal": "=", "comma": ",", "period": ".", "slash": "/", "backslash": `\`,
	"semicolon": ";", "apostrophe": "'", "grave": "`", "bracketleft": "[", "bracketright": "]",
}

var withoutSeparators = strings.NewReplacer("_", "", "-", "", " ", "")

// canonical gives one spelling to a key's names, whatever their letter case and separators.
func canonical(name string) string {
	name = strings.ToLower(withoutSeparators.Replace(name))
	if alias, ok := aliases[name]; ok {
		return alias
	}
	return name
}

// Read takes a key as people and other tools write it: Enter, a, ctrl+shift+Up, Control+K, C-c, ^C or BTab.
func Read(text string) (s Written) {
	if len(text) == 2 && text[0] == '^' {
		return Written{Held: []string{"control"}, Char: rune(text[1])}
	}
	if utf8.RuneCountInString(text) > 1 {
		text = strings.TrimSpace(text)
	}
	for {
		modifier, rest := cutModifier(text)
		if modifier == "" {
			break
		}
		s.Held, text = append(s.Held, modifier), rest
	}
	name := canonical(text)
	_, aliased := aliases[strings.ToLower(withoutSeparators.Replace(text))]
	switch {
	case utf8.RuneCountInString(text) == 1:
		s.Char, _ = utf8.DecodeRuneInString(text)
	case aliased && len(name) == 1:
		s.Char = rune(name[0])
	case name == "btab":
		s.Held, s.Name = append(s.Held, "shift"), "tab"
	default:
		s.Name = name
	}
	return s
}

// cutModifier returns the modifier that a text starts with and what follows it, or "" if there is none.
func cutModifier(text string) (modifier, rest string) {
	at := strings.IndexAny(text, "+-")
	if at < 1 || at == len(text)-1 {
		return "", text
	}
	rest = strings.TrimSpace(text[at+1:])
	if name := canonical(text[:at]); slices.Contains(modifiers, name) {
		return name, rest
	}
	return shortModifiers[strings.ToLower(text[:at+1])], rest
}
