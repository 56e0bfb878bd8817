package redact

import "strings"

// record finds the secrets that are known by their place in a record, with no name beside them.
func (s *scanner) record(start, end int) {
	text := s.text
	switch word := text[start:end]; {
	case s.kind == source:
	case at(text, end) == ':' && is(at(text, skip(text, end+1, blank)), lineEnd) && (word == "data" || word == "stringData"):
		s.secretObject(start, end)
	case word == "data" && at(text, start-1) == '"' && strings.HasPrefix(text[end:], `": {`):
		s.secretObject(start-1, end)
	case at(text, end) == ':' && at(text, start-1) == ':':
		s.passwordFile(start, end)
	}
}

// passwordFile masks the last field of a .pgpass line, host:port:database:user:password, if the word is its user.
func (s *scanner) passwordFile(start, end int) {
	line := before(s.text, start-1)
	if strings.Count(line, ":") != 2 || has(line, blank|quote) {
		return
	}
	fields := strings.Split(line, ":")
	host, port, database := fields[0], fields[1], fields[2]
	if host == "" || only(database, digit) || (port != "*" && (len(port) < 4 || len(port) > 5 || !only(port, digit))) {
		return
	}
	last := skip(s.text, end, ^space)
	if is(at(s.text, last), lineEnd) && !strings.Contains(strings.ReplaceAll(s.text[end+1:last], `\:`, ""), ":") {
		s.addIf(span{end + 1, last}, passwordName, true)
	}
}

// secretObject masks each value of the data whose name is text[start:end], if it is a Kubernetes Secret's.
func (s *scanner) secretObject(start, end int) {
	text := s.text
	depth := len(before(text, start))
	data := indented(text, end, depth)
	if start < s.tableEnd || data.end == 0 {
		return
	}
	s.tableEnd = data.end
	const reach = 2000
	above, below := text[max(0, start-reach):start], text[data.end:min(len(text), data.end+40+depth*2)]
	above = above[max(strings.LastIndex(above, "\n---"), strings.LastIndex(above, "apiVersion"), 0):]
	if !namesSecretKind(above) && !namesSecretKind(below) {
		return
	}
	for line := data.start; line < data.end; line = nextLine(text, line) {
		name, _, ok := strings.Cut(text[line:endOfLine(text, line)], ": ")
		if !ok || among(strings.Trim(name, `" `), "tls.crt ca.crt namespace") {
			continue
		}
		if value, _ := argument(text, skip(text, line+len(name)+1, blank)); only(text[value.start:value.end], ^blank) {
			s.addIf(value, passwordName, true)
		}
	}
}

func namesSecretKind(text string) bool {
	_, rest, found := strings.Cut(text, "kind: Secret")
	return found && !is(at(rest, 0), letter) || strings.Contains(text, `"kind": "Secret"`)
}

// columns masks the cells under a heading that names a secret, if the word at i is in one: a table of
// comma- or tab-separated values, or a database's answer.
func (s *scanner) columns(i int) {
	text := s.text
	if s.kind == source || i < s.tableEnd {
		return
	}
	start := i - len(before(text, i))
	s.tableEnd = endOfLine(text, i)
	heading := text[start:s.tableEnd]
	separator := strings.IndexAny(heading, ",|\t")
	if separator < 0 || !only(strings.ReplaceAll(heading, heading[separator:separator+1], ""), urlSafe|blank|quote) {
		return
	}
	sign := heading[separator : separator+1]
	var names []naming
	for title := range strings.SplitSeq(heading, sign) {
		if !has(title, letter) && (sign != "|" || has(title, digit)) {
			return
		}
		name := classify(title)
		if strings.EqualFold(strings.TrimSpace(title), "pass") {
			name = passwordName
		}
		names = append(names, name)
	}
	for line := nextLine(text, i); line < len(text); line = nextLine(text, line) {
		row := text[line:endOfLine(text, line)]
		if row != "" && !has(row, alnum) { // a rule
			continue
		}
		if strings.Count(row, sign) != len(names)-1 {
			return
		}
		s.tableEnd = line + len(row)
		from := line
		for column, cell := range strings.Split(row, sign) {
			value := strings.Trim(cell, `" `)
			if first := from + strings.Index(cell, value); names[column] > hinted && (random(value) || mixed(value) && !expression(value) || names[column] == passwordName && plainPassword(value)) {
				s.addIf(span{first, first + len(value)}, names[column], only(value, lower))
			}
			from += len(cell) + 1
		}
	}
}

// keyFile masks a text that is one word, and otherwise what ends a line and looks like a password.
func (s *scanner) keyFile() {
	text := s.text
	start := skip(text, len(text)-len(strings.TrimPrefix(text, "\ufeff")), space)
	if end := skip(text, start, ^space); only(text[end:], space) && at(text, start) != '{' {
		s.addIf(span{start, end}, passwordName, true)
		return
	}
	for line := start; line < len(text); line = nextLine(text, line) {
		end := skipBack(text[:endOfLine(text, line)], endOfLine(text, line), blank)
		first := max(line, skipBack(text, end, ^space))
		if first >= end || text[line] == '#' {
			continue
		}
		first += strings.LastIndexByte(text[first:end], ':') + 1
		if field := text[first:end]; len(field) >= 8 && !strings.Contains(strings.TrimRight(field, "="), "=") && secretArgument(field, passwordName) {
			s.add(first, end)
		}
	}
}
