package scan

import (
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
	"github.com/syl-tools/syl/lib/internal/redact/looks"
	"github.com/syl-tools/syl/lib/internal/redact/names"
	"github.com/syl-tools/syl/lib/internal/redact/origin"
)

// passed judges a string at i that follows a secret's name in a call or a list: define("DB_PASSWORD", "…").
func (s *scanner) passed(t setting, i int) {
	value, ok := chars.Quoted(s.text, chars.Skip(s.text, i, chars.Blank))
	if !ok {
		return
	}
	const inner = `\"` // of a string that becomes a literal in generated code
	if content := s.text[value.Start:value.End]; len(content) > 2*len(inner) && strings.HasPrefix(content, inner) && strings.HasSuffix(content, inner) {
		value.Start += len(inner)
		value.End -= len(inner)
	}
	content := s.text[value.Start:value.End]
	switch function := chars.LastWord(t.lead); {
	case function == "define":
		s.addIf(value, max(t.name, names.Token), true)
	case looks.Opaque(content), t.option(), accessor(function) && s.secretArgument(content, t.name):
		s.addIf(value, t.name, false)
	}
}

// called judges the strings at i that a function with a secret's name is called with: setPassword("…"),
// login("user", "…").
func (s *scanner) called(t setting, i int) {
	value, ok := chars.Quoted(s.text, chars.Skip(s.text, i, chars.Blank))
	if !ok {
		return
	}
	function := strings.ToLower(t.word[chars.SkipBack(t.word, len(t.word), chars.Identifier):])
	if content := s.text[value.Start:value.End]; looks.Random(content) && chars.Only(content, chars.TokenByte) || (accessor(function) || function == "password") && s.secretArgument(content, t.name) {
		s.addIf(value, t.name, false)
	}
	if chars.At(s.text, value.End+1) != ',' || !chars.Among(names.LastPart(t.word), "auth login credential credentials") {
		return
	}
	if second, ok := chars.Quoted(s.text, chars.Skip(s.text, value.End+2, chars.Blank)); ok && s.secretArgument(s.text[second.Start:second.End], names.Password) {
		s.add(second.Start, second.End)
	}
}

// accessor reports whether a function sets or gets a setting. Any other call may as well be a test of something.
func accessor(function string) bool {
	return slices.ContainsFunc([]string{"set", "with", "put", "add", "get", "env", "fetch", "config"}, func(verb string) bool {
		return strings.HasPrefix(function, verb)
	})
}

func (s *scanner) secretArgument(literal string, name names.Strength) bool {
	return !looks.Placeholder(literal) && (secretLiteral(literal, name) || s.secretWords(literal, name)) && chars.Has(literal, chars.Lower)
}

// spaced judges a value at i that only space parts from its name: an option's, a directive's or a table's.
func (s *scanner) spaced(t setting, i int) {
	text := s.text
	if chars.At(text, i) == '|' {
		i = chars.Skip(text, i+1, chars.Blank)
	}
	value, end := chars.Argument(text, i)
	content, isQuoted := text[value.Start:value.End], end > value.End
	last := chars.At(text, chars.Skip(text, end, chars.Blank))
	switch {
	case content == "" || (!isQuoted && content[0] == '-'):
	case t.option():
		// Help texts say "--password PASSWORD", and "--token is needed".
		help := chars.Only(content, chars.Upper|chars.Underscore) && len(content) < 16 || chars.Among(content, "is and or to the option flag for string")
		if isQuoted || !help {
			s.addIf(value, t.name, true)
		}
	case strings.EqualFold(t.word, "password") && s.Kind != origin.Source && (netrcEntry(text, i) || t.first() && chars.Is(last, chars.LineEnd) && followsUser(text, i)):
		s.addIf(value, t.name, true)
	case isQuoted:
		if t.name == names.Secret && !t.variable() && !t.first() { // a sentence names one, or has "pass" as its verb
			t.name = names.Token
		}
		if !chars.InString(t.lead) && chars.LastWord(t.lead) != "in" && !t.reportsOn(text, end) || t.word == "PASSWORD" { // "in secret 'db'" names one
			s.addIf(value, t.name, t.word == "PASSWORD" || t.first() && t.name == names.Password && looks.Mixed(content))
		}
	case s.Kind == origin.Source || looks.Expression(content) && !looks.Random(content) || strings.HasSuffix(t.lead, "/") || s.variableInCode(value):
	case t.first() && chars.Among(t.word, "requirepass masterauth rootpw bindpw rocommunity rwcommunity"):
		s.addIf(chars.Bare(text, i, true), t.name, true)
	case looks.Random(content) && (t.name > names.Hinted || t.first()) && chars.Only(content, chars.TokenByte):
		s.addIf(value, t.name, false)
	case (chars.Is(last, chars.LineEnd) || last == '|') && chars.Has(content, chars.Digit) && looks.Mixed(content) && len(content) >= 7 && (t.name == names.Password || t.variable()) && !strings.Contains(content, "="):
		s.addIf(value, t.name, false)
	}
}

// netrcEntry reports whether the words before the password at i are those of a .netrc file.
func netrcEntry(text string, i int) bool {
	words := strings.Fields(text[max(0, i-200):i])
	n := len(words)
	return n >= 3 && (words[n-3] == "machine" && chars.Has(words[n-2], chars.Dot) ||
		words[n-3] == "login" && (n == 3 || words[n-4] == "default" || n >= 5 && words[n-5] == "machine"))
}

// followsUser reports whether the line before the one that holds i is a directive that names a user.
func followsUser(text string, i int) bool {
	words := strings.Fields(text[max(0, i-200):i])
	return len(words) >= 3 && chars.Among(strings.ToLower(words[len(words)-3]), "user username login")
}

// reportsOn reports whether the name and the quoted word that ends at i start a message, as in `secret "db" deleted`.
func (t setting) reportsOn(text string, i int) bool {
	return t.word == "secret" && chars.At(text, i) == ' ' && chars.Is(chars.At(text, i+1), chars.Lower)
}
