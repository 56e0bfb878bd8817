// Package chars reads text by classes of bytes: runs, lines, strings and the words of a command.
package chars

import "strings"

// Class is a set of kinds of byte.
type Class uint16

// The classes of single bytes, and their usual unions.
const (
	Lower Class = 1 << iota
	Upper
	Digit
	Underscore
	Dash
	Dot
	// Base64Sign is + or /, and padding is =.
	Base64Sign
	Padding
	Blank
	LineEnd
	Quote
	// Symbol is any other ASCII byte, and foreign is a byte of any other character.
	Symbol
	Foreign

	Letter     = Lower | Upper
	Alnum      = Letter | Digit
	Identifier = Alnum | Underscore
	URLSafe    = Identifier | Dash
	WordByte   = URLSafe | Dot
	Base64Byte = Alnum | Base64Sign | Padding
	TokenByte  = WordByte | Base64Byte
	Space      = Blank | LineEnd
)

var classes = func() (table [256]Class) {
	for b := range table {
		switch {
		case b >= 0x80:
			table[b] = Foreign
		case 'a' <= b && b <= 'z':
			table[b] = Lower
		case 'A' <= b && b <= 'Z':
			table[b] = Upper
		case '0' <= b && b <= '9':
			table[b] = Digit
		default:
			table[b] = Symbol
		}
	}
	table['_'], table['-'], table['.'] = Underscore, Dash, Dot
	table['+'], table['/'], table['='] = Base64Sign, Base64Sign, Padding
	table[' '], table['\t'] = Blank, Blank
	table['\r'], table['\n'], table[0] = LineEnd, LineEnd, LineEnd // NUL parts the entries of /proc/PID/environ
	table['"'], table['\''], table['`'] = Quote, Quote, Quote
	return table
}()

// At returns s[i]. Beyond either end of s there is a line end.
func At(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return '\n'
	}
	return s[i]
}

// Is reports whether b is of the class.
func Is(b byte, c Class) bool { return classes[b]&c != 0 }

// OneOf reports whether b is in the set.
func OneOf(b byte, set string) bool { return strings.IndexByte(set, b) >= 0 }

// Skip returns the first index from i on whose byte is not of the class.
func Skip(s string, i int, c Class) int {
	for i < len(s) && Is(s[i], c) {
		i++
	}
	return i
}

// SkipBack returns where the run of the class starts that ends before i.
func SkipBack(s string, i int, c Class) int {
	for i > 0 && Is(s[i-1], c) {
		i--
	}
	return i
}

// Only reports whether every byte of s is of the class.
func Only(s string, c Class) bool { return Skip(s, 0, c) == len(s) }

// Has reports whether any byte of s is of the class.
func Has(s string, c Class) bool { return !Only(s, ^c) }

// Before returns the part of its line that precedes i, but only so much that a long line costs no more.
func Before(s string, i int) string {
	const reach = 256
	near := s[max(0, i-reach):i]
	return strings.TrimPrefix(near[strings.LastIndexByte(near, '\n')+1:], "\ufeff")
}

// EndOfLine returns where the line that holds i ends, before any carriage return.
func EndOfLine(s string, i int) int { return Skip(s, i, ^LineEnd) }

// NextLine returns the start of the line after the one that holds i, or len(s).
func NextLine(s string, i int) int {
	if n := strings.IndexByte(s[i:], '\n'); n >= 0 {
		return i + n + 1
	}
	return len(s)
}

// LastWord returns the last word of s in lower case, whatever signs follow it.
func LastWord(s string) string {
	end := SkipBack(s, len(s), ^Alnum)
	return strings.ToLower(s[SkipBack(s, end, Alnum):end])
}
