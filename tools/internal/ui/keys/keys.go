package keys

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Key is one key.
type Key struct {
	// Code is its evdev code on a US keyboard, or 0 for a character that is not there.
	Code int
	// Char and Shifted are what a character key gives. Any other key has the XKB name Symbol.
	Char, Shifted rune
	Symbol        string
	// Mask is a modifier's bit in the X11 and XKB state.
	Mask uint32
}

// Chord is keys that are down together, in the order of pressing.
type Chord []Key

// The modifiers.
var (
	Shift = Key{Code: 42, Symbol: "Shift_L", Mask: 1}
	Ctrl  = Key{Code: 29, Symbol: "Control_L", Mask: 4}
	Alt   = Key{Code: 56, Symbol: "Alt_L", Mask: 8}
	Super = Key{Code: 125, Symbol: "Super_L", Mask: 64}
)

// Characters is the character keys of a US keyboard.
var Characters = slices.Concat(
	characterRow(16, "qwertyuiop[]", "QWERTYUIOP{}"), characterRow(30, "asdfghjkl;'`", `ASDFGHJKL:"~`),
	characterRow(43, `\zxcvbnm,./`, "|ZXCVBNM<>?"), characterRow(2, "1234567890-=", "!@#$%^&*()_+"),
)

// Named is the other keys.
var Named = slices.Concat(
	[]Key{Shift, Ctrl, Alt, Super},
	namedRow(1, "Escape"), namedRow(14, "BackSpace Tab"), namedRow(28, "Return"), namedRow(57, "space"),
	namedRow(59, "F1 F2 F3 F4 F5 F6 F7 F8 F9 F10"), namedRow(87, "F11 F12"), namedRow(96, "KP_Enter"), namedRow(99, "Print"),
	namedRow(102, "Home Up Prior Left Right End Down Next Insert Delete"), namedRow(119, "Pause"), namedRow(127, "Menu"),
)

func characterRow(first int, plain, shifted string) (row []Key) {
	for i := range plain {
		row = append(row, Key{Code: first + i, Char: rune(plain[i]), Shifted: rune(shifted[i])})
	}
	return row
}

func namedRow(first int, symbols string) (row []Key) {
	for i, symbol := range strings.Fields(symbols) {
		row = append(row, Key{Code: first + i, Symbol: symbol})
	}
	return row
}

// named returns the key with a name, as [Read] spells it.
func named(name string) (Key, bool) {
	if name == "meta" {
		name = "super"
	}
	i := slices.IndexFunc(Named, func(key Key) bool { return canonical(key.Symbol) == name })
	if i < 0 {
		return Key{}, false
	}
	return Named[i], true
}

// ForChar returns the key that gives a character on a US keyboard.
func ForChar(r rune) (key Key, shift, ok bool) {
	if i := strings.IndexRune(" \t\n", r); i >= 0 {
		key, ok = named([]string{" ", "tab", "enter"}[i])
		return key, false, ok
	}
	for _, key := range Characters {
		if key.Char == r || key.Shifted == r {
			return key, key.Shifted == r, true
		}
	}
	return Key{Char: r}, false, false
}

// Parse reads a chord as the keys of a US keyboard. Letter case means nothing beside a modifier: ctrl+S is ctrl+s.
func Parse(text string) (Chord, error) {
	written := Read(text)
	var chord Chord
	add := func(key Key) {
		if !slices.Contains(chord, key) {
			chord = append(chord, key)
		}
	}
	for _, name := range written.Held {
		modifier, _ := named(name)
		add(modifier)
	}
	key, known := named(written.Name)
	if char := written.Char; char != 0 {
		if len(written.Held) > 0 {
			char = unicode.ToLower(char)
		}
		var shift bool
		if key, shift, _ = ForChar(char); shift {
			add(Shift)
		}
		known = unicode.IsGraphic(char)
	}
	if !known {
		return nil, ErrUnknown
	}
	add(key)
	return chord, nil
}

// SwitchesConsole reports whether the chord is Ctrl+Alt with a function key, which leaves the desktop.
func (c Chord) SwitchesConsole() bool {
	return slices.Contains(c, Ctrl) && slices.Contains(c, Alt) &&
		slices.ContainsFunc(c, func(key Key) bool { return strings.HasPrefix(key.Symbol, "F") })
}

// Typable returns text with its line ends as "\n", or an error for a character that no key gives.
func Typable(text string) ([]rune, error) {
	runes := []rune(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
	for i, r := range runes {
		if (unicode.IsControl(r) && r != '\n' && r != '\t') || unicode.Is(unicode.Noncharacter_Code_Point, r) {
			return nil, fmt.Errorf("character %d of the text is %U, which cannot be typed: press keys with the key op", i+1, r)
		}
	}
	return runes, nil
}
