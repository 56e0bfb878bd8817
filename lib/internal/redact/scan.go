package redact

import (
	"strconv"
	"strings"
)

// scanner passes once over the words of a text. Each word may start something that holds a secret.
type scanner struct {
	origin
	text  string
	found []span
	// described is a secret's name whose value may follow in a field of its own, up to the offset until.
	described struct {
		name  naming
		until int
	}
	// tableEnd is where the last table ends that was searched for columns of secrets.
	tableEnd int
	// nearbyEnd is where the last search near a name ended.
	nearbyEnd int
	// webKey says that the text has a JSON Web Key, whose private fields have names of a letter or two.
	webKey bool
}

// scan finds the secrets that can be told from the text alone, in no order.
func scan(text string, o origin, depth int) []span {
	s := scanner{text: text, origin: o, webKey: strings.Contains(text, `"kty"`)}
	const longestSecret = 4 << 10
	if s.topic == evident && len(text) > longestSecret { // the command did more than print one
		s.topic = possible
	}
	if s.kind == keyFile {
		s.keyFile()
		s.kind = anyText
	}
	for start := skip(text, 0, ^wordByte); start < len(text); {
		end := skip(text, start, wordByte)
		seen := len(s.found)
		s.word(start, end)
		for _, secret := range s.found[seen:] {
			if secret.end-secret.start > maxValue { // so that nothing long is searched again and again
				end = max(end, secret.end)
			}
		}
		start = skip(text, end, ^wordByte)
	}
	s.places()
	const maxDepth = 3
	if depth < maxDepth {
		s.escapedStrings(depth)
		s.colored(depth)
	}
	return s.found
}

func (s *scanner) word(start, end int) {
	s.tokens(start, end)
	s.privateKey(start, end)
	s.address(start, end)
	s.command(start, end)
	s.record(start, end)
	s.named(start, end)
}

func (s *scanner) add(start, end int) {
	if start < end {
		s.found = append(s.found, span{start, end})
	}
}

// addIf masks a value if it is a secret under such a name, and reports whether it was.
func (s *scanner) addIf(value span, name naming, certain bool) bool {
	secret := s.isSecret(s.text[value.start:value.end], name, certain)
	if secret {
		s.add(value.start, value.end)
	}
	return secret
}

// escapedStrings searches the text that strings hold in escaped form, such as a YAML file inside JSON.
func (s *scanner) escapedStrings(depth int) {
	text, start, escaped := s.text, 0, false
	for i := 0; i <= len(text); i++ {
		switch b := at(text, i); {
		case b == '\\' && !is(at(text, i+1), lineEnd):
			i++
			escaped = escaped || oneOf(text[i], `"nu/`)
		case b == '"' || b == '\n':
			if escaped {
				s.decoded(start, i, depth, unescape)
			}
			start, escaped = i+1, false
		}
	}
}

func unescape(text string) (plain string, used int) {
	if strings.HasPrefix(text, `\/`) {
		return "/", 2
	}
	if text[0] == '\\' {
		if r, _, rest, err := strconv.UnquoteChar(text, '"'); err == nil {
			return string(r), len(text) - len(rest)
		}
	}
	return text[:1], 1
}

// colored searches the text without its terminal colors, which part a name from its value.
func (s *scanner) colored(depth int) {
	if !strings.Contains(s.text, "\x1b[") {
		return
	}
	s.decoded(0, len(s.text), depth, func(text string) (string, int) {
		if strings.HasPrefix(text, "\x1b[") {
			return "", len(text) - len(strings.TrimLeft(text[2:], "0123456789;")) + 1
		}
		return text[:1], 1
	})
}

// inner is the origin of text[start:end]. A string in a command's output is not what the command printed alone.
func (s *scanner) inner(start, end int) origin {
	if end-start == len(s.text) {
		return s.origin
	}
	return origin{kind: s.kind, topic: min(s.topic, likely)}
}

// decoded scans what decode makes of text[start:end], a piece at a time, and masks the same places in the text.
func (s *scanner) decoded(start, end, depth int, decode func(string) (plain string, used int)) {
	var plain strings.Builder
	origins := make([]span, 0, end-start)
	for i := start; i < end; {
		piece, used := decode(s.text[i:end])
		plain.WriteString(piece)
		for range len(piece) {
			origins = append(origins, span{i, i + used})
		}
		i += used
	}
	for _, secret := range scan(plain.String(), s.inner(start, end), depth+1) {
		s.add(origins[secret.start].start, origins[secret.end-1].end)
	}
}
