package redact

import (
	"slices"
	"strings"
)

// passed judges a string at i that follows a secret's name in a call or a list: define("DB_PASSWORD", "…").
func (s *scanner) passed(t setting, i int) {
	value, ok := quoted(s.text, skip(s.text, i, blank))
	if !ok {
		return
	}
	content := s.text[value.start:value.end]
	switch function := lastWord(t.lead); {
	case function == "define":
		s.addIf(value, max(t.name, tokenName), true)
	case opaque(content), t.option(), accessor(function) && secretArgument(content, t.name):
		s.addIf(value, t.name, false)
	}
}

// called judges the strings at i that a function with a secret's name is called with: setPassword("…"),
// login("user", "…").
func (s *scanner) called(t setting, i int) {
	value, ok := quoted(s.text, skip(s.text, i, blank))
	if !ok {
		return
	}
	function := strings.ToLower(t.word[skipBack(t.word, len(t.word), identifier):])
	if content := s.text[value.start:value.end]; random(content) && only(content, tokenByte) || (accessor(function) || function == "password") && secretArgument(content, t.name) {
		s.addIf(value, t.name, false)
	}
	if at(s.text, value.end+1) != ',' || !among(lastPart(t.word), "auth login credential credentials") {
		return
	}
	if second, ok := quoted(s.text, skip(s.text, value.end+2, blank)); ok && secretArgument(s.text[second.start:second.end], passwordName) {
		s.add(second.start, second.end)
	}
}

// accessor reports whether a function sets or gets a setting. Any other call may as well be a test of something.
func accessor(function string) bool {
	return slices.ContainsFunc([]string{"set", "with", "put", "add", "get", "env", "fetch", "config"}, func(verb string) bool {
		return strings.HasPrefix(function, verb)
	})
}

func secretArgument(literal string, name naming) bool {
	return !placeholder(literal) && secretLiteral(literal, name) && has(literal, lower)
}

// spaced judges a value at i that only space parts from its name: an option's, a directive's or a table's.
func (s *scanner) spaced(t setting, i int) {
	text := s.text
	if at(text, i) == '|' {
		i = skip(text, i+1, blank)
	}
	value, end := argument(text, i)
	content, isQuoted := text[value.start:value.end], end > value.end
	last := at(text, skip(text, end, blank))
	switch {
	case content == "" || (!isQuoted && content[0] == '-'):
	case t.option():
		// Help texts say "--password PASSWORD", and "--token is needed".
		help := only(content, upper|underscore) && len(content) < 16 || among(content, "is and or to the option flag for string")
		if isQuoted || !help {
			s.addIf(value, t.name, true)
		}
	case strings.EqualFold(t.word, "password") && s.kind != source && (netrcEntry(text, i) || t.first() && is(last, lineEnd) && followsUser(text, i)):
		s.addIf(value, t.name, true)
	case isQuoted:
		if !inString(t.lead) && lastWord(t.lead) != "in" || t.word == "PASSWORD" { // "in secret 'db'" names one
			s.addIf(value, t.name, t.word == "PASSWORD" || t.first() && t.name == passwordName && mixed(content))
		}
	case s.kind == source || expression(content) && !random(content) || strings.HasSuffix(t.lead, "/") || s.variableInCode(value):
	case t.first() && among(t.word, "requirepass masterauth rootpw bindpw"):
		s.addIf(bare(text, i, true), t.name, true)
	case random(content) && (t.name > hinted || t.first()) && only(content, tokenByte):
		s.addIf(value, t.name, false)
	case (is(last, lineEnd) || last == '|') && has(content, digit) && mixed(content) && len(content) >= 7 && (t.name == passwordName || t.variable()) && !strings.Contains(content, "="):
		s.addIf(value, t.name, false)
	}
}

// netrcEntry reports whether the words before the password at i are those of a .netrc file.
func netrcEntry(text string, i int) bool {
	words := strings.Fields(text[max(0, i-200):i])
	n := len(words)
	return n >= 3 && (words[n-3] == "machine" && has(words[n-2], dot) ||
		words[n-3] == "login" && (n == 3 || words[n-4] == "default" || n >= 5 && words[n-5] == "machine"))
}

// followsUser reports whether the line before the one that holds i is a directive that names a user.
func followsUser(text string, i int) bool {
	words := strings.Fields(text[max(0, i-200):i])
	return len(words) >= 3 && among(strings.ToLower(words[len(words)-3]), "user username login")
}
