package scan

import (
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
	"github.com/syl-tools/syl/lib/internal/redact/looks"
	"github.com/syl-tools/syl/lib/internal/redact/names"
	"github.com/syl-tools/syl/lib/internal/redact/origin"
)

// setting is a name that may be a secret's, with what precedes it on its line.
type setting struct {
	word, lead string
	name       names.Strength
}

// variable reports whether the name is written as an environment variable's.
func (t setting) variable() bool { return !chars.Has(t.word, chars.Lower) }

func (t setting) option() bool {
	return t.word[0] == '-' && !strings.HasPrefix(t.word, "--no-") && !chars.Is(chars.At(t.lead, len(t.lead)-1), chars.Symbol)
}

// first reports whether nothing but a keyword, a list's dash or a diff's sign precedes the name on its line.
func (t setting) first() bool {
	lead := strings.TrimSpace(t.lead)
	return lead == "" || chars.Among(lead, "export set ENV ARG - + # > <")
}

// named finds the value that belongs to a word, if the word is a name for a secret.
func (s *scanner) named(start, end int) {
	text := s.text
	t := setting{word: text[start:end]}
	if t.name = s.nameOf(t.word, start); t.name == names.Unnamed {
		s.neutral(start, end)
		return
	}
	t.lead = chars.Before(text, start)
	if strings.EqualFold(t.word, "key") && strings.HasSuffix(t.lead, " ") && chars.Is(chars.At(t.lead, len(t.lead)-2), chars.Letter) {
		t.name = names.ClassifyKey(chars.LastWord(t.lead)) // "API key" and "public key" are one name each
	}
	if t.name == names.Unnamed {
		return
	}
	i := end
	closed := chars.Is(chars.At(text, i), chars.Quote)
	if closed {
		i++
	}
	if chars.OneOf(chars.At(text, i), "])") && closed {
		i++
	}
	if strings.HasPrefix(text[i:], "[] =") { // an array of C
		i += len("[]")
	}
	if s.header(t, i) {
		return
	}
	gap := chars.SkipGap(text, i)
	sign, after := assignment(text, gap)
	seen := len(s.found)
	switch {
	case sign == ":" && gap > i && !closed && chars.Is(chars.At(text, after), chars.Lower) && chars.Only(text[after:chars.Skip(text, after, ^chars.Space)], chars.Lower):
		// A symbol, as in "SetPassword :exec".
	case strings.HasSuffix(t.lead, "${") && sign != "":
		s.addIf(fallback(text, end), t.name, false)
	case sign != "":
		s.assigned(t, sign, after, gap == end && !chars.Is(chars.At(text, after), chars.Blank))
	case chars.At(text, i) == '>' || strings.HasPrefix(text[i:], "</key>") || (strings.HasSuffix(t.lead, "<") && gap > end):
		s.element(t, i)
	case closed && chars.At(text, gap) == ',':
		s.passed(t, gap+1)
	case chars.At(text, i) == '(':
		s.called(t, i+1)
	case gap > i:
		s.spaced(t, gap)
	}
	if strings.HasPrefix(t.word, "jwt.") && chars.At(text, i) == '(' { // its key is an argument
		t.name = names.Token
	}
	if len(s.found) > seen {
		return
	}
	if t.name == names.Hinted {
		if chars.LastWord(t.lead) == "name" {
			s.describe(names.Hinted, end)
		}
		return
	}
	if chars.Among(chars.LastWord(t.lead), "name key variable output parameterkey set") || strings.HasSuffix(t.lead, "/") || (sign != "" && chars.At(text, chars.Skip(text, after, chars.Blank)) == '{') {
		s.describe(t.name, end)
	}
	if t.name == names.Password && s.described.until < end {
		s.describe(names.Hinted, end)
	}
	s.nearby(t, end)
	s.columns(start)
}

// describe notes that a field "value" soon after the offset is a secret's.
func (s *scanner) describe(name names.Strength, offset int) {
	const reach = 200
	s.described.name, s.described.until = name, offset+reach
}

func (s *scanner) nameOf(word string, start int) names.Strength {
	if start < s.described.until && !strings.HasSuffix(s.text[:start], "</") {
		switch strings.ToLower(word) {
		case "value", "default", "parametervalue", "--value", "--body":
			s.described.until = 0
			return s.described.name
		case "name", "key", "variable", "output", "parameterkey", "valuefrom":
			s.described.until = 0
		}
	}
	switch {
	case word == "SecureString" || (word == "sensitive" && strings.HasPrefix(s.text[start:], `sensitive": true`)):
		s.describe(names.Password, start)
	case word == "PWD" && chars.At(s.text, start-1) != ';' && chars.At(s.text, start+len(word)) == '=', word == "passwd" && chars.At(s.text, start+len(word)) == ':' && chars.Is(chars.At(s.text, start-1), chars.LineEnd):
		return names.Unnamed // the working folder, and a database of nsswitch.conf
	case word == "PASS" && chars.At(s.text, chars.Skip(s.text, start+len(word), chars.Blank)) != '=': // a test's verdict
		return names.Unnamed
	case strings.HasPrefix(word, "OTEL_") && strings.HasSuffix(word, "_HEADERS"):
		return names.Token
	case s.webKey && chars.At(s.text, start-1) == '"' && chars.Among(word, "d p q dp dq qi k"):
		return names.Hinted
	}
	return names.Classify(word)
}

// assignment reads the sign at i that gives a name its value or its default, after a type if there is one.
func assignment(text string, i int) (sign string, end int) {
	near := text[:min(len(text), i+40)]
	typeStart := i
	if chars.At(near, i) == ':' {
		typeStart = chars.Skip(near, i+1, chars.Blank)
	}
	typeEnd := len(near) - len(strings.TrimLeft(near[typeStart:], "&'[]?"))
	typeEnd = chars.Skip(near, typeEnd, chars.Letter)
	if typed := strings.Trim(near[typeStart:typeEnd], "&'[]?"); typeEnd > typeStart && (typed == "" || chars.Among(typed, "str string String bytes Final SecretStr")) {
		if equals := chars.Skip(near, typeEnd, chars.Blank); chars.At(near, equals) == '=' {
			i = equals
		}
	}
	for _, sign := range []string{"==", "::", "://", "=~"} {
		if strings.HasPrefix(text[i:], sign) {
			return "", i
		}
	}
	if strings.HasPrefix(text[i:], "or ") && chars.Is(chars.At(text, i+len("or ")), chars.Quote) && chars.At(text, i-2) == ')' {
		return "or", i + len("or")
	}
	for _, sign := range []string{":=", "=>", "?=", "||", "??", "?:", "<-", "=", ":"} {
		if strings.HasPrefix(text[i:], sign) {
			return sign, i + len(sign)
		}
	}
	return "", i
}

// fallback returns the default in ${NAME:-default} or ${NAME:default}, whose name ends at i.
func fallback(text string, i int) chars.Span {
	rest := text[i:min(len(text), i+chars.MaxValue)]
	value := strings.TrimLeft(rest, ":-=")
	n := strings.IndexAny(value, "}\n")
	if n < 0 || rest[0] != ':' || value[0] == '?' {
		return chars.Span{}
	}
	start := i + len(rest) - len(value)
	return chars.Span{Start: start, End: start + n}
}

// assigned judges what follows an assignment's sign at i. With tight, no space is on either side of the sign.
func (s *scanner) assigned(t setting, sign string, i int, tight bool) {
	text := s.text
	if strings.HasPrefix(text[i:], "** ") { // the end of bold type
		i += len("**")
	}
	i = chars.Skip(text, i, chars.Blank)
	if chars.At(text, i) == '[' {
		s.list(t, i+1)
	}
	if !tight {
		i = unwrap(text, i)
	}
	shell := tight && sign == "=" && (t.variable() || t.option())
	if value, ok := chars.Quoted(text, i); ok {
		// In "token=" + token, the quote ends the string that the name is in.
		if !chars.InString(t.lead) || chars.Is(chars.At(t.lead, len(t.lead)-1), chars.Quote) || !chars.OneOf(chars.At(text, value.Start), " ,+)") {
			s.literal(t, value, shell)
		}
		return
	}
	if sign == ":" && s.Kind != origin.Source && s.block(t, i) {
		return
	}
	if chars.Is(chars.At(text, i), chars.LineEnd) || chars.At(text, i) == '(' { // a formatter has put the string on a line of its own
		if value, ok := chars.Quoted(text, chars.Skip(text, min(i+1, len(text)), chars.Space)); ok && sign == "=" && !tight {
			s.literal(t, value, false)
		}
	}
	if sign == "=" || sign == ":" || (t.variable() && chars.Among(sign, ":= ?=")) {
		s.unquoted(t, sign, i, tight)
	}
}

// unwrap skips a conversion at i that turns a string into bytes or into a type for secrets.
func unwrap(text string, i int) int {
	for _, call := range []string{"[]byte(", "Buffer.from(", "bytes.fromhex(", "SecretStr(", "String::from(", "Some(", "aws.String(", "Encoding.UTF8.GetBytes(", "Encoding.ASCII.GetBytes("} {
		if strings.HasPrefix(text[i:], call) {
			return i + len(call)
		}
	}
	return i
}

// list judges the strings of a list that opens before i.
func (s *scanner) list(t setting, i int) {
	for {
		value, ok := chars.Quoted(s.text, chars.Skip(s.text, i, chars.Space))
		if !ok || !s.addIf(value, min(t.name, names.Hinted), false) || chars.At(s.text, value.End+1) != ',' {
			return
		}
		i = value.End + len(`",`)
	}
}

// literal judges a quoted value.
func (s *scanner) literal(t setting, value chars.Span, certain bool) {
	content := s.text[value.Start:value.End]
	if t.name == names.Hinted && s.Kind == origin.Source && t.variable() && chars.Has(t.word, chars.Underscore) && looks.Random(content) && chars.Only(content, chars.URLSafe) {
		t.name = names.Token // STRIPE_KEY is a setting also in a program
	}
	if scheme, rest, _ := strings.Cut(content, " "); isScheme(scheme) {
		value.Start = value.End - len(rest)
	}
	s.addIf(value, t.name, certain)
}

// unquoted judges a value at i that has no quotes.
func (s *scanner) unquoted(t setting, sign string, i int, tight bool) {
	alone := t.first() && (t.variable() || s.Kind == origin.Settings || !tight)
	value := chars.Bare(s.text, i, alone)
	content := s.text[value.Start:value.End]
	environment := t.variable() || strings.HasPrefix(t.word, "TF_")
	inQuery := chars.OneOf(chars.At(t.lead, len(t.lead)-1), "?&;=")
	inPath := sign == ":" && (strings.HasSuffix(t.lead, "/") || tight && strings.Contains(t.lead, "arn:"))
	inLiteral := chars.InString(t.lead) || (tight && t.first() && t.variable())
	switch {
	case content == "" || inPath || (s.Kind == origin.Source && !inLiteral):
	case tight && sign == ":" && t.word == "pass": // as openssl takes it
		s.addIf(value, names.Password, true)
	case tight && sign == ":" && !looks.Random(content): // host:port, file:line, a scope
	case tight && sign == "=" && (environment || t.option() || inQuery || s.Kind == origin.Source && t.name >= names.Secret):
		s.parameter(t, value)
	case s.Kind == origin.Settings:
		if !chars.OneOf(content[0], "*&!") || looks.Mixed(content[1:]) { // not an alias, an anchor or a tag of YAML
			s.addIf(s.wholeLine(t, value), t.name, false)
		}
	default:
		s.settingOrCode(t, sign, value, tight)
	}
}

// parameter judges the value of NAME=VALUE in the environment, an option or a query, where any word can be a secret.
func (s *scanner) parameter(t setting, value chars.Span) {
	content := s.text[value.Start:value.End]
	whole := s.wholeLine(t, value)
	phrase := s.text[whole.Start:whole.End]
	// In a file of settings no command follows the value. Elsewhere only a phrase's look says that.
	ownLine := s.Kind == origin.Settings && t.lead == "" && t.name == names.Password
	switch {
	case t.name == names.Hinted && looks.Opaque(content):
		s.addIf(value, names.Token, false)
	case strings.HasSuffix(content, ",") || (strings.ContainsAny(content, "([") && looks.Expression(content)): // a keyword argument
	case t.name >= names.Secret && (ownLine || looks.Passphrase(phrase)) && !strings.Contains(phrase, " -"):
		s.addIf(whole, t.name, true)
	default:
		s.addIf(value, t.name, true)
	}
}

// settingOrCode judges an unquoted value in text that may be either.
func (s *scanner) settingOrCode(t setting, sign string, value chars.Span, tight bool) {
	text := s.text
	content := text[value.Start:value.End]
	term := strings.TrimRight(content, ",;")
	lineOver := chars.Is(chars.At(text, chars.Skip(text, value.End, chars.Blank)), chars.LineEnd)
	switch {
	case looks.Scrambled(content) && lineOver && t.first() && sign == ":":
		s.addIf(value, t.name, false)
	case looks.Expression(term) || (chars.Only(term, chars.Lower) && term != content):
	case !tight && s.variableInCode(value):
	case chars.Only(content, chars.Lower):
		// A plain word is a variable, unless the line is written as settings and logs are.
		unindented := !chars.Is(chars.At(t.lead, 0), chars.Blank)
		logged := tight && unindented && t.name > names.Hinted && !looks.Label(content) && !chars.OneOf(chars.At(text, value.End), ",)")
		if logged || lineOver && (unindented || sign == ":") {
			s.addIf(value, t.name, logged)
		} else if whole := s.wholeLine(t, value); looks.Passphrase(text[whole.Start:whole.End]) {
			s.addIf(whole, t.name, false)
		}
	case lineOver || tight || looks.Mixed(content):
		s.addIf(value, t.name, false)
	}
}

// variableInCode reports whether an unquoted value is more likely a variable than a secret, for the code around it.
func (s *scanner) variableInCode(value chars.Span) bool {
	return s.Kind != origin.Settings && looks.Variable(s.text, value)
}

// wholeLine extends the value of a setting that has a line to itself, if it is a phrase.
func (s *scanner) wholeLine(t setting, value chars.Span) chars.Span {
	if !t.first() || looks.Mixed(s.text[value.Start:value.End]) {
		return value
	}
	line, _, _ := strings.Cut(s.text[value.Start:chars.EndOfLine(s.text, value.End)], " #")
	return chars.Span{Start: value.Start, End: value.Start + len(strings.TrimRight(line, " \t"))}
}

// block masks a YAML value that is on the lines below its name, and reports whether the value at i is such.
func (s *scanner) block(t setting, i int) bool {
	text := s.text
	header := chars.Bare(text, i, true)
	scalar := chars.OneOf(chars.At(text, i), "|>") && chars.Only(strings.TrimLeft(text[i:header.End], "|>"), chars.Digit|chars.Dash|chars.Base64Sign)
	if !t.first() || (!scalar && !chars.Is(chars.At(text, i), chars.LineEnd)) {
		return false
	}
	if scalar {
		if body := chars.Indented(text, i, len(t.lead)); t.name > names.Hinted && body.End > 0 && !looks.Reference(text[body.Start:body.End]) {
			s.add(body.Start, body.End)
		}
		return true
	}
	for line := chars.NextLine(text, i); ; line = chars.NextLine(text, line) { // a folded value, or a list
		first := chars.Skip(text, line, chars.Blank)
		if strings.HasPrefix(text[first:], "- ") {
			first += len("- ")
		}
		end := chars.Skip(text, first, chars.TokenByte)
		if first-line <= len(t.lead) || !chars.Is(chars.At(text, end), chars.LineEnd) || !s.addIf(chars.Span{Start: first, End: end}, names.Hinted, false) {
			return true
		}
	}
}

// element judges the content of an XML element, or of the one that follows a property list's key.
func (s *scanner) element(t setting, i int) {
	near := s.text[i:min(len(s.text), i+chars.MaxValue)]
	_, rest, _ := strings.Cut(near, ">")
	rest = strings.TrimPrefix(rest, "<![CDATA[")
	content, closing, _ := strings.Cut(rest, "</")
	if strings.HasSuffix(t.lead, "<key>") {
		_, rest, _ = strings.Cut(rest, "<string>")
		content, closing, _ = strings.Cut(rest, "</")
	}
	tag := t.lead[strings.LastIndexByte(t.lead, '<')+1:] + t.word
	if (strings.HasPrefix(closing, tag[:chars.Skip(tag, 0, chars.WordByte)]) || strings.HasPrefix(closing, "string>")) && !strings.ContainsAny(content, "<\n") {
		start := i + len(near) - len(rest)
		s.addIf(chars.Span{Start: start, End: start + len(strings.TrimSuffix(content, "]]>"))}, t.name, false)
	}
}
