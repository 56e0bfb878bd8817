// Package layout says which keys a guest's keyboard layout needs for a character, as QEMU numbers them.
package layout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/syl-tools/syl/tools/internal/ui/keys"
)

// Chord is the numbers of keys that are down together, in the order of pressing. A number is the PC's
// scan code, with 0x80 for the prefix E0.
type Chord []int

const shift, altGr = 0x2a, 0xb8

// extended has the numbers of the named keys whose evdev code is not their scan code.
var extended = map[string]int{
	"KP_Enter": 0x9c, "Print": 0xb7, "Pause": 0xc6, "Home": 0xc7, "Up": 0xc8, "Prior": 0xc9, "Left": 0xcb, "Right": 0xcd,
	"End": 0xcf, "Down": 0xd0, "Next": 0xd1, "Insert": 0xd2, "Delete": 0xd3, "Super_L": 0xdb, "Menu": 0xdd,
}

// row is keys with numbers in sequence, and what they give alone, with Shift and with AltGr. A space is
// nothing. A key that is dead on Linux or on Windows is left out, as what it gives depends on the next.
type row struct {
	first               int
	plain, shifted, alt string
}

var layouts = map[string][]row{
	"us": {
		{0x02, "1234567890-=", "!@#$%^&*()_+", ""}, {0x10, "qwertyuiop[]", "QWERTYUIOP{}", ""},
		{0x1e, "asdfghjkl;'`", `ASDFGHJKL:"~`, ""}, {0x2b, `\zxcvbnm,./`, "|ZXCVBNM<>?", ""},
	},
	"gb": {
		{0x02, "1234567890-=", `!"£$%^&*()_+`, "   €"}, {0x10, "qwertyuiop[]", "QWERTYUIOP{}", ""},
		{0x1e, "asdfghjkl;'`", "ASDFGHJKL:@¬", ""}, {0x2b, "#zxcvbnm,./", "~ZXCVBNM<>?", ""}, {0x56, `\`, "|", ""},
	},
	"de": {
		{0x02, "1234567890ß", `!"§$%&/()=?`, ` ²³   {[]}\`}, {0x10, "qwertzuiopü+", "QWERTZUIOPÜ*", "@ €        ~"},
		{0x1e, "asdfghjklöä", "ASDFGHJKLÖÄ°", ""}, {0x2b, "#yxcvbnm,.-", "'YXCVBNM;:_", "       µ"}, {0x56, "<", ">", "|"},
	},
	"fr": {
		{0x02, `&é"'(-è_çà)=`, "1234567890°+", `  #{[| \^@]}`}, {0x10, "azertyuiop $", "AZERTYUIOP £", "  €"},
		{0x1e, "qsdfghjklmù²", "QSDFGHJKLM%", ""}, {0x2b, "*wxcvbn,;:!", "µWXCVBN?./§", ""}, {0x56, "<", ">", ""},
	},
}

// Layout is a guest's keyboard layout.
type Layout struct {
	name   string
	chords map[rune]Chord
}

// Named returns a layout.
func Named(name string) (Layout, error) {
	l := Layout{strings.ToLower(strings.TrimSpace(name)), map[rune]Chord{}}
	if layouts[l.name] == nil {
		return l, fmt.Errorf("the layout is %.20q, not us, gb, de or fr", name)
	}
	for _, r := range layouts[l.name] {
		for level, chars := range []string{r.plain, r.shifted, r.alt} {
			for i, char := range []rune(chars) {
				l.chords[char] = []Chord{{r.first + i}, {shift, r.first + i}, {altGr, r.first + i}}[level]
			}
		}
	}
	l.chords[' '], l.chords['\t'], l.chords['\n'] = Chord{0x39}, Chord{0x0f}, Chord{0x1c}
	return l, nil
}

// Type returns the chords that type a text, or an error if there is a character that none gives.
func (l Layout) Type(text string) ([]Chord, error) {
	chars, err := keys.Typable(text)
	chords := make([]Chord, len(chars))
	for i, char := range chars {
		if chords[i] = l.chords[char]; chords[i] == nil {
			return nil, fmt.Errorf("character %d of the text is %q, which the layout %s cannot type", i+1, char, l.name)
		}
	}
	return chords, err
}

// CapsLock is the chord of that key.
var CapsLock = Chord{0x3a}

// IsCapsLock reports whether a name is that key's, which only a guest's keyboard has.
func IsCapsLock(name string) bool {
	return strings.EqualFold(strings.ReplaceAll(name, "_", ""), "CapsLock")
}

// Press returns the chord of a name such as ctrl+z. A character means the key that gives it in this layout.
func (l Layout) Press(name string) (chord Chord, err error) {
	if IsCapsLock(name) {
		return CapsLock, nil
	}
	parsed, err := keys.Parse(name)
	// Parse adds Shift where a US keyboard needs it.
	if last := len(parsed) - 1; last > 0 && parsed[last].Shifted != 0 && parsed[last-1] == keys.Shift && !strings.Contains(strings.ToLower(name), "shift") {
		parsed = append(parsed[:last-1], keys.Key{Char: parsed[last].Shifted})
	}
	for _, key := range parsed {
		more := Chord{cmp.Or(extended[key.Symbol], key.Code)}
		if key.Symbol == "" {
			if more = l.chords[key.Char]; more == nil {
				return nil, fmt.Errorf("no key of the layout %s gives %q", l.name, key.Char)
			}
		}
		for _, number := range more {
			if !slices.Contains(chord, number) {
				chord = append(chord, number)
			}
		}
	}
	return chord, err
}

// Name is the layout's name in lower case.
func (l Layout) Name() string { return l.name }
