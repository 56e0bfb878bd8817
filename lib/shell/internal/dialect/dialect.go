// Package dialect reads the small languages that programs take as arguments.
package dialect

import "strings"

// Effect is the worst that a piece of code can do.
type Effect int

// The effects, from best to worst.
const (
	Reads Effect = iota
	Unproven
	Writes
	Destroys
)

// Finding is what a piece of code does. Its zero value is code that only reads and prints.
type Finding struct {
	Effect Effect
	Reason string
	// Files are read by the code itself.
	Files []string
	// Environment says that it can print the environment.
	Environment bool
}

func unproven(reason string) Finding { return Finding{Effect: Unproven, Reason: reason} }

// delimited returns the length of the text before an unescaped delimiter on the same line, or -1.
// Implementations disagree on whether a delimiter in a bracket expression counts.
func delimited(code string, delimiter byte, brackets bool) int {
	for i := 0; i < len(code) && code[i] != '\n'; i++ {
		switch {
		case code[i] == delimiter:
			return i
		case code[i] == '\\':
			if i++; i < len(code) && code[i] == '\n' {
				return -1
			}
		case code[i] == '[' && brackets:
			length := bracket(code[i:])
			if length < 0 {
				return -1
			}
			i += length
		}
	}
	return -1
}

// bracket returns the index of the "]" that closes the bracket expression at the start of code, or -1.
func bracket(code string) int {
	i := len(code) - len(strings.TrimPrefix(strings.TrimPrefix(code[1:], "^"), "]"))
	for ; i < len(code) && code[i] != '\n'; i++ {
		switch {
		case code[i] == ']':
			return i
		case code[i] == '[' && i+1 < len(code) && strings.IndexByte(":.=", code[i+1]) >= 0:
			length := strings.Index(code[i+2:], code[i+1:i+2]+"]")
			if length < 0 || strings.Contains(code[i:i+2+length], "\n") {
				return -1
			}
			i += length + 3
		}
	}
	return -1
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

func isWord(b byte) bool { return isDigit(b) || b == '_' || (b|0x20 >= 'a' && b|0x20 <= 'z') }

func span(code string, accepts func(byte) bool) int {
	n := 0
	for n < len(code) && accepts(code[n]) {
		n++
	}
	return n
}
