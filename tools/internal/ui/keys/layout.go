package keys

import (
	"cmp"
	"maps"
	"slices"
	"unicode"
)

// Stroke is a key, and the modifiers with which it gives some character. Codes are evdev's.
type Stroke struct {
	Code  int
	Shift bool
	// Level3 is the code of AltGr, if that must be down.
	Level3 int
	// Keysym is 0 for a key that is meant by its place.
	Keysym uint32
}

// Layout is what a desktop's own keyboard can type.
type Layout struct {
	strokes map[rune]Stroke
	// letters is the key of each Latin letter in a shortcut.
	letters map[rune]int
	// moved is the place of each named key that is not at its usual one, by the usual.
	moved map[int]int
	// ByKeysym says that the keys are not known, so that the desktop must be asked for keysyms.
	ByKeysym bool
	// CapsLock says that it is on. What keys give then differs between layouts, so they type nothing.
	CapsLock bool
	// Composing says that an input method is on, which makes other text of the keys.
	Composing bool
}

const rightAlt, spaceBar = 100, 57

// NewLayout takes each key's keysyms: plain, with Shift, with AltGr, and with both.
func NewLayout(levels map[int][]uint32) Layout {
	l, codes, level3 := Layout{strokes: map[rune]Stroke{}, letters: map[rune]int{}, moved: map[int]int{}}, slices.Sorted(maps.Keys(levels)), 0
	for _, code := range codes {
		if len(levels[code]) > 0 && levels[code][0] == Level3Keysym && (level3 == 0 || code == rightAlt) {
			level3 = code
		}
	}
	for _, key := range Named {
		gives := func(code int) bool { return len(levels[code]) > 0 && levels[code][0] == movable[key.Symbol] }
		if i := slices.IndexFunc(codes, gives); movable[key.Symbol] != 0 && !gives(key.Code) && i >= 0 {
			l.moved[key.Code] = codes[i]
		}
	}
	// Compositors that take keysyms reach no fourth level.
	for level, modifiers := range []Stroke{{}, {Shift: true}, {Level3: level3}} {
		for _, code := range codes {
			// Elsewhere, as on the keypad, levels go by other modifiers.
			mainBlock := (code >= 2 && code <= 53) || slices.Contains([]int{spaceBar, 86, 89, 124}, code)
			if !mainBlock || level >= len(levels[code]) || (level == 2 && level3 == 0) {
				continue
			}
			stroke := modifiers
			stroke.Code, stroke.Keysym = code, levels[code][level]
			if r := charOf(stroke.Keysym); unicode.IsGraphic(r) && l.strokes[r].Code == 0 {
				l.strokes[r] = stroke
			}
		}
	}
	for r := 'a'; r <= 'z'; r++ {
		// Where letters are not Latin, toolkits go by the place on a US keyboard.
		l.letters[r] = l.strokes[r].Code
		if l.strokes['a'].Code == 0 {
			us, _, _ := ForChar(r)
			l.letters[r] = us.Code
		}
	}
	return l
}

func (l Layout) place(key Key) int { return cmp.Or(l.moved[key.Code], key.Code) }

// Common returns what can be typed whichever of some layouts is the active one: by keysym what all have,
// and otherwise only what all have on the same key.
func Common(layouts []Layout, byKeysym bool) Layout {
	common := Layout{strokes: maps.Clone(layouts[0].strokes), letters: maps.Clone(layouts[0].letters), moved: layouts[0].moved, ByKeysym: byKeysym && len(layouts) > 1}
	maps.DeleteFunc(common.letters, func(r rune, code int) bool {
		return slices.ContainsFunc(layouts, func(l Layout) bool { return l.letters[r] != code })
	})
	maps.DeleteFunc(common.strokes, func(r rune, s Stroke) bool {
		return slices.ContainsFunc(layouts, func(l Layout) bool {
			return l.strokes[r].Keysym != s.Keysym || (!byKeysym && l.strokes[r] != s)
		})
	})
	return common
}

// Stroke says how to type a character.
func (l Layout) Stroke(r rune) (Stroke, bool) {
	if key, _, ok := ForChar(r); ok && key.Char == 0 {
		return Stroke{Code: key.Code}, true
	}
	s, ok := l.strokes[r]
	return s, ok && !l.CapsLock && !l.Composing
}

// Missing returns the index of the first character of a text that no key gives, or -1.
func (l Layout) Missing(text []rune) int {
	return slices.IndexFunc(text, func(r rune) bool {
		_, ok := l.Stroke(r)
		return !ok
	})
}

// Chord returns a chord's keys on this layout: ctrl+z is with the key that gives z.
func (l Layout) Chord(chord Chord) (strokes []Stroke, ok bool) {
	last := chord[len(chord)-1]
	r, shifted := last.Char, slices.Contains(chord, Shift) && last.Shifted != 0 && !unicode.IsLetter(last.Char)
	if shifted {
		r = last.Shifted
	}
	for _, key := range chord[:len(chord)-1] {
		if key != Shift || !shifted {
			strokes = append(strokes, Stroke{Code: l.place(key)})
		}
	}
	shortcut := slices.ContainsFunc(chord, func(key Key) bool { return key.Mask > Shift.Mask })
	s, found := l.strokes[r]
	switch {
	case r == 0:
		s = Stroke{Code: l.place(last)}
	case l.CapsLock && !shortcut:
		return nil, false
	case !found && shortcut && l.letters[r] != 0:
		s = Stroke{Code: l.letters[r]}
	case !found:
		return nil, false
	}
	return append(strokes, s), true
}

// Event is a key going down or up: by its keysym if it has one, and otherwise by its code.
type Event struct {
	Code   int
	Keysym uint32
	Down   bool
}

// Events presses some strokes in order, or releases them in reverse.
func (l Layout) Events(down bool, strokes ...Stroke) (events []Event) {
	for _, s := range strokes {
		if l.ByKeysym && s.Keysym != 0 {
			events = append(events, Event{Keysym: s.Keysym, Down: down})
			continue
		}
		if shift := (Event{Code: l.place(Shift), Down: down}); s.Shift && !slices.Contains(events, shift) {
			events = append(events, shift)
		}
		if s.Level3 != 0 {
			events = append(events, Event{Code: s.Level3, Down: down})
		}
		events = append(events, Event{Code: s.Code, Down: down})
	}
	if !down {
		slices.Reverse(events)
	}
	return events
}
