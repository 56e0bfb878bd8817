package dialect

import "strings"

const sedUnread = "its script is not in the sed grammar"

// Sed judges a sed script.
func Sed(script string) Finding {
	found := (&sed{rest: script, brackets: true}).read()
	if found.Effect == Reads && strings.Contains(script, "[") {
		// To a sed that knows no brackets, what does not parse is an error and no danger.
		if other := (&sed{rest: script}).read(); other.Effect != Reads && other.Reason != sedUnread {
			return unproven("a delimiter in brackets makes its script mean different things to different seds")
		}
	}
	return found
}

type sed struct {
	rest     string
	brackets bool
	found    Finding
}

func (s *sed) skip(set string) { s.rest = strings.TrimLeft(s.rest, set) }

func (s *sed) take(prefix string) (taken bool) {
	s.rest, taken = strings.CutPrefix(s.rest, prefix)
	return taken
}

func (s *sed) line() (text string) {
	text, s.rest, _ = strings.Cut(s.rest, "\n")
	return text
}

func (s *sed) read() Finding {
	for s.skip(" \t\n;"); s.rest != "" && s.found.Effect == Reads; s.skip(" \t\n;") {
		ok := s.address()
		if ok && s.take(",") {
			ok = s.address()
		}
		if s.skip(" \t!"); (!ok || s.rest == "" || !s.command()) && s.found.Effect == Reads {
			return unproven(sedUnread)
		}
	}
	return s.found
}

func (s *sed) address() bool {
	s.skip(" \t")
	if s.take(`\`) || strings.HasPrefix(s.rest, "/") {
		if !s.fields(1, s.brackets) {
			return false
		}
		s.skip("IM")
	} else if !s.take("$") {
		s.skip("0123456789~+")
	}
	s.skip(" \t")
	return true
}

// fields passes a delimiter and n fields that it closes, the first being a regular expression.
func (s *sed) fields(n int, brackets bool) bool {
	if s.rest == "" || strings.IndexByte(`/|#,:@!%_=~;+^&"'`, s.rest[0]) < 0 {
		return false
	}
	delimiter := s.rest[0]
	s.rest = s.rest[1:]
	for i := range n {
		length := delimited(s.rest, delimiter, brackets && i == 0)
		if length < 0 {
			return false
		}
		s.rest = s.rest[length+1:]
	}
	return true
}

func (s *sed) command() bool {
	name := s.rest[0]
	s.rest = s.rest[1:]
	switch name {
	case '{':
		return true
	case '#':
		return !strings.HasSuffix(s.line(), `\`)
	case 'a', 'i', 'c':
		s.skip(" \t")
		s.take("\\\n")
		return !strings.HasSuffix(s.line(), `\`)
	case 'r', 'R':
		s.found.Files = append(s.found.Files, strings.TrimSpace(s.line()))
		return true
	case 'w', 'W', 'e':
		return s.effect(name)
	case 's':
		if !s.fields(2, s.brackets) {
			return false
		}
		if s.skip("gpiImM0123456789 \t"); s.rest != "" && (s.rest[0] == 'w' || s.rest[0] == 'e') {
			name, s.rest = s.rest[0], s.rest[1:]
			return s.effect(name)
		}
	case 'y':
		if !s.fields(2, false) {
			return false
		}
	case ':', 'b', 't', 'T':
		s.skip(" \t")
		s.rest = s.rest[span(s.rest, isWord):]
		s.skip(" \t")
		s.take("}")
		return s.rest == "" || s.rest[0] == ';' || s.rest[0] == '\n'
	case 'q', 'Q', 'l':
		s.skip(" \t0123456789")
	case '}', '=', 'd', 'D', 'F', 'g', 'G', 'h', 'H', 'n', 'N', 'p', 'P', 'x', 'z':
	default:
		return false
	}
	s.skip(" \t")
	return s.rest == "" || strings.IndexByte(";\n}#", s.rest[0]) >= 0
}

func (s *sed) effect(name byte) bool {
	if name == 'e' {
		s.found = unproven("its script runs a command with e")
	} else if target := strings.TrimLeft(s.line(), " \t"); target != "/dev/stdout" {
		s.found = Finding{Effect: Writes, Reason: "its script writes a file with w"}
	}
	return true
}
