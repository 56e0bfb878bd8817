// Package scan finds secrets by their shape, their name, or the syntax around them, and adds those that
// package place finds.
package scan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
	"github.com/syl-tools/syl/lib/internal/redact/evidence"
	"github.com/syl-tools/syl/lib/internal/redact/looks"
	"github.com/syl-tools/syl/lib/internal/redact/names"
	"github.com/syl-tools/syl/lib/internal/redact/origin"
	"github.com/syl-tools/syl/lib/internal/redact/place"
)

// scanner passes once over the words of a text. Each word may start something that holds a secret.
type scanner struct {
	origin.Origin
	text  string
	found []chars.Span
	// described is a secret's name whose value may follow in a field of its own, up to the offset until.
	described struct {
		name  names.Strength
		until int
	}
	// tableEnd is where the last table ends that was searched for columns of secrets.
	tableEnd int
	// nearbyEnd is where the last search near a name ended.
	nearbyEnd int
	// webKey says that the text has a JSON Web Key, whose private fields have names of a letter or two.
	webKey bool
}

// Secrets finds the secrets that can be told from the text alone, in no order.
func Secrets(text string, o origin.Origin) []chars.Span { return scan(text, o, 0) }

// scan searches a text that lies within depth others in encoded form.
func scan(text string, o origin.Origin, depth int) []chars.Span {
	s := scanner{text: text, Origin: o, webKey: strings.Contains(text, `"kty"`)}
	const longestSecret = 4 << 10
	if s.Topic == evidence.Evident && len(text) > longestSecret { // the command did more than print one
		s.Topic = evidence.Possible
	}
	const longestList = 8 << 10
	if s.Topic == evidence.Expected && s.Kind != origin.KeyFile && len(text) >= longestList { // a table of another kind of keys or tokens
		s.Topic = evidence.Possible
	}
	if s.Kind == origin.KeyFile {
		s.keyFile()
		s.Kind = origin.AnyText
	}
	for start := chars.Skip(text, 0, ^chars.WordByte); start < len(text); {
		end := chars.Skip(text, start, chars.WordByte)
		seen := len(s.found)
		s.word(start, end)
		for _, secret := range s.found[seen:] {
			if secret.End-secret.Start > chars.MaxValue { // so that nothing long is searched again and again
				end = max(end, secret.End)
			}
		}
		start = chars.Skip(text, end, ^chars.WordByte)
	}
	s.found = append(s.found, place.Secrets(text, s.Origin)...)
	if s.Lockfile {
		s.found = slices.DeleteFunc(s.found, s.digest)
	}
	if s.Translation {
		s.found = slices.DeleteFunc(s.found, s.wording)
	}
	s.found = slices.DeleteFunc(s.found, s.cacheKey)
	const maxDepth = 3
	if depth < maxDepth {
		s.escapedStrings(depth)
		s.colored(depth)
	}
	return s.found
}

// wording reports whether a value is words for a person to read, and not the password in a URL.
func (s *scanner) wording(value chars.Span) bool {
	return looks.Wording(s.text[value.Start:value.End]) && chars.At(s.text, value.End) != '@'
}

// cacheKey reports whether a value names an entry of a build's cache, by its own words or by those before it.
func (s *scanner) cacheKey(value chars.Span) bool {
	digest, ofBuild := looks.CacheKey(s.text[value.Start:value.End])
	if !digest {
		return false
	}
	lead := chars.Before(s.text, value.Start)
	if names.Classify(strings.TrimRight(lead, " \t\"':=")) > names.Hinted {
		return false
	}
	var cache, outcome bool
	for part := range names.Parts(strings.ToLower(lead)) {
		if names.Classify(part) > names.Hinted {
			return false
		}
		cache = cache || part == "cache"
		outcome = outcome || chars.Among(part, "restore restored restoring save saved saving hit miss found reserve")
	}
	return ofBuild || cache && outcome
}

// digest reports whether a value is in hex and a word of its own, unlike a token in a URL.
func (s *scanner) digest(value chars.Span) bool {
	return looks.Hexadecimal(s.text[value.Start:value.End]) && chars.Is(chars.At(s.text, value.Start-1), chars.Blank|chars.Quote)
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
		s.found = append(s.found, chars.Span{Start: start, End: end})
	}
}

// addIf masks a value if it is a secret under such a name, and reports whether it was.
func (s *scanner) addIf(value chars.Span, name names.Strength, certain bool) bool {
	secret := s.isSecret(s.text[value.Start:value.End], name, certain)
	if secret {
		s.add(value.Start, value.End)
	}
	return secret
}

// escapedStrings searches the text that strings hold in escaped form, such as a YAML file inside JSON.
func (s *scanner) escapedStrings(depth int) {
	text, start, escaped := s.text, 0, false
	for i := 0; i <= len(text); i++ {
		switch b := chars.At(text, i); {
		case b == '\\' && !chars.Is(chars.At(text, i+1), chars.LineEnd):
			i++
			escaped = escaped || chars.OneOf(text[i], `"nu/`)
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
func (s *scanner) inner(start, end int) origin.Origin {
	if end-start == len(s.text) {
		return s.Origin
	}
	return origin.Origin{Kind: s.Kind, Topic: min(s.Topic, evidence.Likely), Translation: s.Translation}
}

// decoded scans what decode makes of text[start:end], a piece at a time, and masks the same places in the text.
func (s *scanner) decoded(start, end, depth int, decode func(string) (plain string, used int)) {
	var plain strings.Builder
	origins := make([]chars.Span, 0, end-start)
	for i := start; i < end; {
		piece, used := decode(s.text[i:end])
		plain.WriteString(piece)
		for range len(piece) {
			origins = append(origins, chars.Span{Start: i, End: i + used})
		}
		i += used
	}
	for _, secret := range scan(plain.String(), s.inner(start, end), depth+1) {
		s.add(origins[secret.Start].Start, origins[secret.End-1].End)
	}
}
