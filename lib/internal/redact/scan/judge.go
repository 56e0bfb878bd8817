package scan

import (
	"encoding/base64"
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
	"github.com/syl-tools/syl/lib/internal/redact/evidence"
	"github.com/syl-tools/syl/lib/internal/redact/looks"
	"github.com/syl-tools/syl/lib/internal/redact/names"
	"github.com/syl-tools/syl/lib/internal/redact/origin"
)

// isSecret judges a literal value under a name. With certain, the syntax leaves no doubt that the value is
// the credential itself, as after --password, so that even a plain word is one.
func (s *scanner) isSecret(value string, name names.Strength, certain bool) bool {
	switch {
	case name == names.Unnamed || looks.Placeholder(value):
		return false
	case name == names.Neutral:
		return s.Kind != origin.Source && len(value) >= 20 && looks.Opaque(value) && !looks.UUID(value)
	case name == names.Hinted && len(value) >= 32 && chars.Only(value, chars.Digit): // 128 bits or more in decimal
		return !s.Tests()
	case name == names.Hinted: // tests are full of vectors, which are in hex or base64
		return looks.Opaque(value) && (s.Kind != origin.Source || !s.Tests() && len(value) == 64 && looks.Hexadecimal(value) || chars.Only(value, chars.URLSafe) && chars.Has(value, chars.Upper) && chars.Has(value, chars.Lower) && chars.Has(value, chars.Digit))
	case name < names.Password && len(value) < 12 && chars.Only(value, chars.Digit|chars.Dot|chars.Underscore|chars.Dash), strings.HasPrefix(strings.TrimPrefix(value, "-"), "0x") && len(value) <= 20:
		return false // max_token = 4096
	case s.Kind == origin.Source:
		return secretLiteral(value, name) || certain && looks.Scrambled(value) || s.secretWords(value, name)
	case certain || basicAuth(value):
		return true
	case name == names.Password && s.Topic >= evidence.Possible && looks.Label(value) && chars.Only(value, chars.Lower|chars.Dash|chars.Underscore): // my-db-password
		return true
	case looks.Label(value) || looks.Version(value) || strings.HasPrefix(value, `\`):
		return false
	case chars.Has(value, chars.Blank):
		return name >= names.Secret && looks.Passphrase(value)
	case name == names.Password:
		return len(value) >= 4 && chars.Has(value, chars.Alnum) && (!chars.Has(value, chars.Foreign) || chars.Has(value, chars.Digit)) && !looks.Capitalized(value)
	}
	return looks.Random(value) || s.secretWords(value, name) || (len(value) >= 6 && looks.Mixed(value)) || (s.Kind == origin.Settings && len(value) >= 10 && !looks.Capitalized(value))
}

// secretLiteral judges a string in a program, where most strings under such names are labels and examples.
func secretLiteral(value string, name names.Strength) bool {
	switch {
	case strings.Contains(value, `\`) || looks.Version(value) || chars.Has(value, chars.Quote) || looks.Number(value):
		return false
	case looks.Random(value) && (!chars.Has(value, chars.Blank) || len(value) >= 32 && chars.Has(value, chars.Digit) && looks.WordShare(value) < 0.3):
		return true
	case looks.Label(value) || looks.StandIn(value):
		return false
	case name == names.Password:
		return looks.Passphrase(value) || (len(value) >= 7 && !chars.Has(value, chars.Blank) && looks.Mixed(value))
	}
	return len(value) >= 12 && !chars.Has(value, chars.Blank) && chars.Has(value, chars.Digit) && looks.Mixed(value)
}

// secretWords reports whether a value of plain words is a secret under such a name. In a program's tests it is a sample.
func (s *scanner) secretWords(value string, name names.Strength) bool {
	if name < names.Secret || s.Tests() || looks.StandIn(value) || looks.Label(value) {
		return false
	}
	if chars.Has(value, chars.Blank) {
		return looks.Passphrase(value)
	}
	if looks.Chosen(value) && !looks.Numbered(value) {
		return true
	}
	word := chars.Only(value, chars.Lower|chars.Digit) || looks.Scrambled(value)
	return word && looks.PlainPassword(value) && (name == names.Password || len(value) >= 9)
}

// basicAuth recognizes user:password in base64.
func basicAuth(value string) bool {
	decoded, err := base64.StdEncoding.DecodeString(value)
	return err == nil && len(decoded) >= 6 && strings.Contains(string(decoded), ":") && !chars.Has(string(decoded), chars.Foreign|chars.Space)
}
