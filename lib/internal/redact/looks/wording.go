package looks

import (
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
	"github.com/syl-tools/syl/lib/internal/redact/names"
)

// Wording reports whether a value could be shown to a person as a label or a sentence, in any language:
// it has only words, numbers and placeholders, with punctuation around them.
func Wording(value string) bool {
	for word := range strings.FieldsSeq(value) {
		word = strings.Trim(word, `.,:;!?*()"'\`)
		switch {
		case word == "", chars.Has(word, chars.Foreign), !chars.Has(word, chars.Letter) && len(word) < 6, Reference(word):
		case chars.Has(word, chars.Digit) || strings.ContainsAny(word, passwordSigns) || Random(word) && chars.Has(word[1:], chars.Upper) || Scrambled(word):
			return false
		}
	}
	return true
}

// CacheKey reports whether a value is a digest, with or without words before it, and whether one of those
// names a platform or a package manager, as in "Linux-node-DIGEST".
func CacheKey(value string) (digest, ofBuild bool) {
	last := strings.LastIndexAny(value, "-_") + 1
	if len(value)-last < 32 || !Hexadecimal(value[last:]) {
		return false, false
	}
	for part := range names.Parts(value[:last]) {
		if chars.Among(strings.ToLower(part), "linux os macos darwin windows ubuntu cache deps dependencies node yarn pnpm pip poetry cargo gradle maven gems composer") {
			return true, true
		}
	}
	return true, false
}
