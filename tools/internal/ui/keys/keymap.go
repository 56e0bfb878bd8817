package keys

import (
	_ "embed" // for keysyms.txt
	"errors"
	"maps"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

//go:generate sh keysyms.sh
//go:embed keysyms.txt
var keysymList string

const (
	// Level3Keysym is that of AltGr.
	Level3Keysym = 0xfe03
	// unicodeKeysyms is added to a character that has no keysym of its own.
	unicodeKeysyms = 0x1000000
	maxGroups      = 4
)

// movable is the keysyms of the keys that options such as ctrl:swapcaps and caps:swapescape give another place.
var movable = map[string]uint32{"Shift_L": 0xffe1, "Control_L": 0xffe3, "Alt_L": 0xffe9, "Super_L": 0xffeb, "Escape": 0xff1b, "BackSpace": 0xff08}

type keysymTable struct {
	byName map[string]uint32
	chars  map[uint32]rune
}

var keysyms = sync.OnceValue(func() keysymTable {
	t := keysymTable{map[string]uint32{"ISO_Level3_Shift": Level3Keysym}, map[uint32]rune{}}
	maps.Copy(t.byName, movable)
	for entry := range strings.FieldsSeq(keysymList) {
		parts := strings.Split(entry, "=")
		keysym, _ := strconv.ParseUint(parts[1], 16, 32)
		char, _ := strconv.ParseUint(parts[2], 16, 32)
		t.byName[parts[0]], t.chars[uint32(keysym)] = uint32(keysym), rune(char)
	}
	return t
})

func keysymNamed(name string) uint32 {
	if keysym, ok := keysyms().byName[name]; ok {
		return keysym
	}
	if digits, ok := strings.CutPrefix(name, "0x"); ok {
		n, _ := strconv.ParseUint(digits, 16, 32)
		return uint32(n)
	}
	if n, err := strconv.ParseUint(strings.TrimPrefix(name, "U"), 16, 21); err == nil && name[0] == 'U' {
		return KeysymOf(rune(n))
	}
	return 0
}

// KeysymOf returns a keysym that gives a character.
func KeysymOf(r rune) uint32 {
	if r < 0x100 {
		return uint32(r)
	}
	return unicodeKeysyms + uint32(r)
}

// charOf returns 0 for a keysym that gives no character by itself, such as a dead key's.
func charOf(keysym uint32) rune {
	if keysym>>24 == unicodeKeysyms>>24 {
		return rune(keysym - unicodeKeysyms)
	}
	return keysyms().chars[keysym]
}

var (
	keycodeLine = regexp.MustCompile(`<([^>]+)>\s*=\s*(\d+)\s*;`)
	keyBlock    = regexp.MustCompile(`(?s)\bkey\s*<([^>]+)>\s*\{(.*?)\}\s*;`)
	// A group's symbols follow "symbols[Group1]=", or stand by themselves if the key says nothing else.
	symbolList = regexp.MustCompile(`(?i)(?:^|symbols\[\w+\]\s*=)\s*\[([^\]]*)\]`)
)

// ParseKeymap reads a compiled XKB keymap, as a compositor sends it, and returns a layout for each group.
func ParseKeymap(text string) ([]Layout, error) {
	head, symbols, _ := strings.Cut(text, "xkb_symbols")
	codes := map[string]int{}
	for _, m := range keycodeLine.FindAllStringSubmatch(head, -1) {
		n, _ := strconv.Atoi(m[2])
		codes[m[1]] = n - 8
	}
	lists, count := map[int][][]string{}, 0
	for _, m := range keyBlock.FindAllStringSubmatch(symbols, -1) {
		if groups := symbolList.FindAllStringSubmatch(m[2], maxGroups); groups != nil {
			lists[codes[m[1]]], count = groups, max(count, len(groups))
		}
	}
	if count == 0 {
		return nil, errors.New("the desktop's keymap has no keys")
	}
	layouts := make([]Layout, count)
	for group := range layouts {
		levels := map[int][]uint32{}
		for code, groups := range lists {
			for name := range strings.SplitSeq(groups[group%len(groups)][1], ",") {
				levels[code] = append(levels[code], keysymNamed(strings.TrimSpace(name)))
			}
		}
		layouts[group] = NewLayout(levels)
	}
	return layouts, nil
}
