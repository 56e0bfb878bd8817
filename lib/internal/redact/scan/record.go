package scan

import (
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
	"github.com/syl-tools/syl/lib/internal/redact/looks"
	"github.com/syl-tools/syl/lib/internal/redact/names"
	"github.com/syl-tools/syl/lib/internal/redact/origin"
)

// record finds the secrets that are known by their place in a record, with no name beside them.
func (s *scanner) record(start, end int) {
	text := s.text
	switch word := text[start:end]; {
	case word == "VALUES" || word == "values":
		s.inserted(start, end)
	case s.Kind == origin.Source:
	case chars.At(text, end) == ':' && chars.Is(chars.At(text, chars.Skip(text, end+1, chars.Blank)), chars.LineEnd) && (word == "data" || word == "stringData"):
		s.secretObject(start, end)
	case word == "data" && chars.At(text, start-1) == '"' && strings.HasPrefix(text[end:], `": {`):
		s.secretObject(start-1, end)
	case chars.At(text, end) == ':' && chars.At(text, start-1) == ':':
		s.passwordFile(start, end)
	}
}

// passwordFile masks the last field of a .pgpass line, host:port:database:user:password, if the word is its user.
func (s *scanner) passwordFile(start, end int) {
	line := chars.Before(s.text, start-1)
	if strings.Count(line, ":") != 2 || chars.Has(line, chars.Blank|chars.Quote) {
		return
	}
	fields := strings.Split(line, ":")
	host, port, database := fields[0], fields[1], fields[2]
	if host == "" || chars.Only(database, chars.Digit) || (port != "*" && (len(port) < 4 || len(port) > 5 || !chars.Only(port, chars.Digit))) {
		return
	}
	last := chars.Skip(s.text, end, ^chars.Space)
	if chars.Is(chars.At(s.text, last), chars.LineEnd) && !strings.Contains(strings.ReplaceAll(s.text[end+1:last], `\:`, ""), ":") {
		s.addIf(chars.Span{Start: end + 1, End: last}, names.Password, true)
	}
}

// secretObject masks each value of the data whose name is text[start:end], if it is a Kubernetes Secret's.
func (s *scanner) secretObject(start, end int) {
	text := s.text
	depth := len(chars.Before(text, start))
	data := chars.Indented(text, end, depth)
	if start < s.tableEnd || data.End == 0 {
		return
	}
	s.tableEnd = data.End
	const reach = 2000
	above, below := text[max(0, start-reach):start], text[data.End:min(len(text), data.End+40+depth*2)]
	above = above[max(strings.LastIndex(above, "\n---"), strings.LastIndex(above, "apiVersion"), 0):]
	if !namesSecretKind(above) && !namesSecretKind(below) {
		return
	}
	for line := data.Start; line < data.End; line = chars.NextLine(text, line) {
		name, _, ok := strings.Cut(text[line:chars.EndOfLine(text, line)], ": ")
		if !ok || chars.Among(strings.Trim(name, `" `), "tls.crt ca.crt namespace") {
			continue
		}
		if value, _ := chars.Argument(text, chars.Skip(text, line+len(name)+1, chars.Blank)); chars.Only(text[value.Start:value.End], ^chars.Blank) {
			s.addIf(value, names.Password, true)
		}
	}
}

func namesSecretKind(text string) bool {
	_, rest, found := strings.Cut(text, "kind: Secret")
	return found && !chars.Is(chars.At(rest, 0), chars.Letter) || strings.Contains(text, `"kind": "Secret"`)
}

// columns masks the cells under a heading that names a secret, if the word at i is in one: a table of
// comma- or tab-separated values, or a database's answer.
func (s *scanner) columns(i int) {
	text := s.text
	if s.Kind == origin.Source || i < s.tableEnd {
		return
	}
	start := i - len(chars.Before(text, i))
	s.tableEnd = chars.EndOfLine(text, i)
	heading := text[start:s.tableEnd]
	separator := strings.IndexAny(heading, ",|\t")
	if separator < 0 || !chars.Only(strings.ReplaceAll(heading, heading[separator:separator+1], ""), chars.URLSafe|chars.Blank|chars.Quote) {
		return
	}
	sign := heading[separator : separator+1]
	var headings []names.Strength
	for title := range strings.SplitSeq(heading, sign) {
		if !chars.Has(title, chars.Letter) && (sign != "|" || chars.Has(title, chars.Digit)) {
			return
		}
		name := names.Classify(title)
		if strings.EqualFold(strings.TrimSpace(title), "pass") {
			name = names.Password
		}
		headings = append(headings, name)
	}
	for line := chars.NextLine(text, i); line < len(text); line = chars.NextLine(text, line) {
		row := text[line:chars.EndOfLine(text, line)]
		if row != "" && !chars.Has(row, chars.Alnum) { // a rule
			continue
		}
		if strings.Count(row, sign) != len(headings)-1 {
			return
		}
		s.tableEnd = line + len(row)
		from := line
		for column, cell := range strings.Split(row, sign) {
			value := strings.Trim(cell, `" `)
			if first := from + strings.Index(cell, value); headings[column] > names.Hinted && (looks.Random(value) || looks.Mixed(value) && !looks.Expression(value) || headings[column] == names.Password && looks.PlainPassword(value)) {
				s.addIf(chars.Span{Start: first, End: first + len(value)}, headings[column], chars.Only(value, chars.Lower))
			}
			from += len(cell) + 1
		}
	}
}

// keyFile masks a text that is one word, and otherwise what ends a line and looks like a password.
func (s *scanner) keyFile() {
	text := s.text
	start := chars.Skip(text, len(text)-len(strings.TrimPrefix(text, "\ufeff")), chars.Space)
	if end := chars.Skip(text, start, ^chars.Space); chars.Only(text[end:], chars.Space) && chars.At(text, start) != '{' {
		s.addIf(chars.Span{Start: start, End: end}, names.Password, true)
		return
	}
	for line := start; line < len(text); line = chars.NextLine(text, line) {
		end := chars.SkipBack(text[:chars.EndOfLine(text, line)], chars.EndOfLine(text, line), chars.Blank)
		first := max(line, chars.SkipBack(text, end, ^chars.Space))
		if first >= end || text[line] == '#' {
			continue
		}
		first += strings.LastIndexByte(text[first:end], ':') + 1
		if field := text[first:end]; len(field) >= 8 && !strings.Contains(strings.TrimRight(field, "="), "=") && !looks.Placeholder(field) && secretLiteral(field, names.Password) && chars.Has(field, chars.Lower) {
			s.add(first, end)
		}
	}
}
