// Package looks judges a value by itself: whether it reads as a key, a password, code or ordinary text.
package looks

import (
	"net/url"
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
	"github.com/syl-tools/syl/lib/internal/redact/evidence"
	"github.com/syl-tools/syl/lib/internal/redact/names"
)

// passwordSigns are what people and generators add to a password.
const passwordSigns = "!@#$%^&*?~"

// Needs returns the evidence with which a value counts as a secret.
func Needs(value string) evidence.Level {
	switch {
	case len(value) > 20 && chars.Among(value[:7], "sha256- sha384- sha512-"), strings.Contains(value, "GPLv"):
		return evidence.Never
	case strings.Contains(value, "23456789"): // an alphabet
		return evidence.Evident
	case len(value) < 6 || value[0] == '-' && len(value) < 20 || chars.Has(value, chars.Foreign|chars.Space):
		return evidence.Never
	case chars.Only(value, chars.Lower) || chars.Only(value, chars.Upper) && len(value) < 16:
		if len(value) >= 16 && Surprise(value) > len(value)*3/2 {
			return evidence.Likely
		}
		return evidence.Evident
	case strings.ContainsAny(value, passwordSigns):
		return signedNeeds(value)
	case UUID(value):
		return evidence.Expected
	case len(value) == 66 && strings.HasPrefix(value, "0x") && Hexadecimal(value[2:]):
		return evidence.Likely
	case technical(value) && strings.Contains(value, "/") && len(value) < 32: // ed25519/KEYID
		return evidence.Never
	case grouped(value):
		if len(value) >= 19 && !chars.Has(value, chars.Lower) {
			return evidence.Possible
		} else if len(value) >= 19 {
			return evidence.Likely
		}
		return evidence.Expected
	case chars.Has(value, chars.Dot):
		if last := value[strings.LastIndexByte(value, '.')+1:]; len(last) >= 12 && chars.Only(value, chars.WordByte) && Random(value) {
			return evidence.Likely
		}
	case len(value) >= 12 && chars.Only(value, chars.URLSafe|chars.Base64Byte) && Surprise(value) >= max(12, len(value)*2/3) && (len(value) < 16 || Random(value)):
		return keyNeeds(value)
	case len(value) > 20 && WordShare(value) > 0.7, names.Classify(value) == names.Hinted && WordShare(value) > 0.2: // a name with a number in it
	case Chosen(value), len(value) >= 8 && chars.Only(value, chars.Alnum) && chars.Has(value, chars.Digit) && chars.Has(value, chars.Letter) && Surprise(value) > 8 && !technical(value):
		if WordAndNumber(value) || Scrambled(value) {
			return evidence.Likely
		}
		return evidence.Expected
	case chars.Has(value, chars.Digit) && chars.Has(value, chars.Upper) && chars.Has(value, chars.Lower) && chars.Only(value, chars.URLSafe) && !technical(value),
		len(value) >= 12 && Hexadecimal(value), len(value) >= 8 && chars.Only(value, chars.Letter) && chars.Has(value[1:], chars.Upper) && Surprise(value) > 0:
		return evidence.Expected
	}
	return evidence.Evident
}

// keyNeeds grades a random value. Digests and ids are mostly written in one case, or after a prefix.
func keyNeeds(value string) evidence.Level {
	body := value[strings.IndexAny(value, "_-")+1:]
	prefix := value[:len(value)-len(body)]
	prefixed := len(prefix) > 2 && chars.Only(prefix, chars.Lower|chars.Underscore|chars.Dash)
	switch {
	case chars.Has(body, chars.Upper) && chars.Has(body, chars.Lower) && !prefixed:
		return evidence.Possible
	case chars.Has(value, chars.Upper) || len(value) >= 20 && chars.Only(body, chars.Alnum):
		return evidence.Likely
	}
	return evidence.Expected
}

// signedNeeds grades a value with a sign, which may also be an address, a format, a pattern or code.
func signedNeeds(value string) evidence.Level {
	switch {
	case len(value) < 8 || len(value) > 64 || !chars.Has(value, chars.Letter) || Email(value) || escaped(value) || strings.Contains(value, `\`),
		chars.Only(strings.TrimRight(value, "@*"), chars.Lower), strings.HasSuffix(value, "&quot"): // half of an address, or markup
		return evidence.Never
	case len(value) >= 12 && chars.Has(value, chars.Upper) && chars.Has(value, chars.Lower) && chars.Has(value, chars.Digit) && !strings.ContainsAny(value, "./") && Surprise(value) >= len(value)/2:
		if strings.ContainsAny(value[1:], "!#^*&") {
			return evidence.Nowhere
		}
		return evidence.Possible
	case !chars.Is(value[0], chars.Letter) && !strings.HasSuffix(value, "!") || strings.ContainsAny(value, "./"):
		return evidence.Evident
	case Exclaimed(value):
		return evidence.Nowhere
	case chars.Has(value, chars.Digit) && chars.Has(value, chars.Upper) && chars.Has(value, chars.Lower):
		return evidence.Possible
	}
	return evidence.Expected
}

// escaped reports whether a value's only signs are those of URL encoding.
func escaped(value string) bool {
	_, err := url.PathUnescape(value)
	return err == nil && chars.Only(strings.ReplaceAll(value, "%", ""), chars.WordByte|chars.Base64Sign) && WordShare(value) > 0.5
}

// grouped reports whether a value is written as licence keys and recovery codes are, in groups of one length.
func grouped(value string) bool {
	size := strings.IndexByte(value, '-')
	if size < 4 || size > 6 || (len(value)+1)%(size+1) != 0 || !chars.Only(value, chars.Alnum|chars.Dash) || !chars.Has(value, chars.Letter) {
		return false
	}
	for i := range len(value) {
		if (value[i] == '-') != (i%(size+1) == size) {
			return false
		}
	}
	return Surprise(value) > 0 || len(value) >= 19 && chars.Has(value, chars.Digit) && WordShare(value) < 0.5
}
