package looks

import (
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
)

// Random reports whether a value is long, and reads as neither words nor a count.
func Random(value string) bool {
	const shortest, sample = 16, 256
	name := chars.Has(value, chars.Underscore|chars.Dash|chars.Dot) && (chars.Only(value, ^(chars.Digit|chars.Upper)) || chars.Only(value, ^(chars.Digit|chars.Lower)))
	if len(value) < shortest || name {
		return false
	}
	value = value[:min(len(value), sample)]
	var seen [256]bool
	distinct, steps := 0, 0
	for i := range len(value) {
		if !seen[value[i]] && chars.Is(value[i], chars.Alnum) {
			seen[value[i]] = true
			distinct++
		}
		if value[i] == chars.At(value, i-1)+1 || value[i] == chars.At(value, i-1) {
			steps++
		}
	}
	return distinct >= 8 && steps < len(value)*2/3 && chars.Has(value, chars.Letter) && !chars.Has(value, chars.Foreign) && (Surprise(value) >= len(value)/2 || len(value) >= 32 && WordShare(value) < 0.2)
}

// Opaque reports whether a value is random, in an alphabet in which keys are written.
func Opaque(value string) bool {
	alphabet := chars.URLSafe | chars.Base64Byte
	if len(value) >= 60 && !strings.Contains(value, "/") { // too long for a file's name or a host's
		alphabet |= chars.Dot
	}
	return chars.Only(strings.ReplaceAll(value, "%", ""), alphabet) && Random(value)
}

// UUID reports whether a value has the length and the dashes of one.
func UUID(value string) bool { return len(value) == 36 && strings.Count(value, "-") == 4 }

// RawKey reports whether a value is 256 or 512 bits in base64.
func RawKey(value string) bool {
	return (len(value) == 44 || len(value) == 88) && strings.HasSuffix(value, "=") && !chars.Has(value, chars.Dash)
}

// CommitID reports whether a value is written as git's are.
func CommitID(value string) bool { return len(value) == 40 && Hexadecimal(value) }
