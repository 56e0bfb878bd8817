package looks

import (
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
)

// Mixed reports whether a value has letters and also digits, or signs that no name has.
func Mixed(value string) bool {
	return chars.Has(value, chars.Letter) && (chars.Has(value, chars.Digit) || strings.ContainsAny(value, "!@#$%^&*"))
}

// Passphrase reports whether a value is four or more words in lower case that make no sentence.
func Passphrase(value string) bool {
	words := strings.FieldsFunc(value, func(r rune) bool { return r == ' ' || r == '-' })
	for _, word := range words {
		if len(word) < 3 && word != "my" && !chars.Only(word, chars.Digit) || chars.Among(word, "the not for and your you must was are has with") {
			return false
		}
	}
	return len(words) >= 4 && chars.Only(value, chars.Lower|chars.Digit|chars.Blank|chars.Dash)
}

// Scrambled reports whether a value too short to be called random changes case as no name does.
func Scrambled(value string) bool {
	return len(value) >= 8 && chars.Only(value, chars.Alnum) && chars.Has(value[1:], chars.Upper) && chars.Has(value, chars.Lower) && (Surprise(value) >= len(value)/2 || WordShare(value) < 0.3)
}

// Generated reports whether a value looks as a password manager's do.
func Generated(value string) bool {
	return len(value) >= 12 && chars.Has(value, chars.Upper) && chars.Has(value, chars.Lower) && chars.Has(value, chars.Digit) && Surprise(value) >= len(value)/2 && !strings.ContainsAny(value, "/.:=[( ")
}

// Chosen reports whether a value looks like a password that a person chose: a word with a number or a sign.
func Chosen(value string) bool {
	return len(value) >= 7 && chars.Is(value[0], chars.Letter) && Mixed(value) && chars.Has(value, chars.Lower) && !strings.ContainsAny(value, "/.:=[(_-+ ") && !technical(value)
}

// PlainPassword reports whether a value that does not look made up can still be a password.
func PlainPassword(value string) bool {
	return (len(value) >= 8 || chars.Has(value, chars.Digit)) && chars.Has(value, chars.Lower) && (chars.Only(value, chars.Alnum) || chars.Only(value, chars.WordByte|chars.Symbol) && chars.Has(value, chars.Digit) || chars.Only(value, chars.Base64Byte) && Surprise(value) > 0) &&
		!Capitalized(value) && !Inflected(value) && !Label(value) && !technical(value) && !Version(value)
}

// WordAndNumber reports whether a value is as "Summer2024" is.
func WordAndNumber(value string) bool {
	word := strings.TrimRight(value, "0123456789")
	return len(word) >= 4 && len(value)-len(word) >= 2 && Capitalized(word)
}

// Exclaimed reports whether a value ends as many passwords do and little else: a word, a number and an exclamation mark.
func Exclaimed(value string) bool {
	return len(value) >= 8 && chars.Is(value[0], chars.Letter) && chars.Only(value, chars.WordByte|chars.Symbol) && strings.HasSuffix(value, "!") && chars.Has(value, chars.Digit) && chars.Has(value, chars.Lower) && !technical(value)
}
