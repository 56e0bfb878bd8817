package scan

import (
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
	"github.com/syl-tools/syl/lib/internal/redact/looks"
	"github.com/syl-tools/syl/lib/internal/redact/names"
	"github.com/syl-tools/syl/lib/internal/redact/origin"
)

// neutral judges the value of a name that says nothing. Most random values are ids, so it masks only
// what has the size of a key, or stands in the environment or in settings and is no hexadecimal digest.
func (s *scanner) neutral(start, end int) {
	text, word := s.text, s.text[start:end]
	sign := chars.Skip(text, end, chars.Blank|chars.Quote)
	if s.Kind == origin.Source || !chars.OneOf(chars.At(text, sign), "=:") || !chars.Has(word, chars.Letter) {
		return
	}
	first := chars.Skip(text, sign+1, chars.Blank|chars.Quote)
	value := chars.Span{Start: first, End: chars.Skip(text[:min(len(text), first+chars.MaxValue)], first, chars.URLSafe|chars.Base64Byte)}
	if strings.HasPrefix(word, "BUNDLE_") && strings.Contains(word, "__") && chars.Has(word, chars.Upper) { // Bundler's, named for a host
		if pair := chars.Bare(text, first, false); strings.Contains(text[first:pair.End], ":") {
			s.addIf(pair, names.Token, true)
		}
	}
	content := text[value.Start:value.End]
	if len(content) < 20 || content[0] == '-' || strings.Contains(strings.TrimRight(content, "="), "=") || !chars.Is(chars.At(text, value.End), chars.Space|chars.Quote) && !chars.OneOf(chars.At(text, value.End), ",;") || names.Public(word) || chars.Is(chars.At(text, start-1), chars.Base64Sign) {
		return
	}
	configured := s.Kind == origin.Settings || !chars.Has(word, chars.Lower) || word == "value" || word == "code"
	if looks.RawKey(content) || configured && chars.Has(content, chars.Upper) && chars.Has(content, chars.Lower) && !strings.HasPrefix(content, "LS0t") {
		s.addIf(value, names.Neutral, false)
	}
}

// nearby searches the rest of the line after a secret's name, which ends at i and has no value in any known
// syntax, and the next line too if the name announces it. This finds what sentences, tables and unknown
// formats hold. Only a value counts that looks made up, and has no name of its own.
func (s *scanner) nearby(t setting, i int) {
	const reach = 100
	text := s.text
	if i < s.nearbyEnd || strings.HasPrefix(text[i:], "] [") || looks.Location(t.word) || chars.Is(chars.At(text, i), chars.Base64Sign) || (strings.HasSuffix(t.lead, "/") && !t.option()) {
		return
	}
	near := text[:min(len(text), i+reach)]
	end := chars.EndOfLine(near, i)
	if rest := strings.TrimSpace(near[i:end]); s.Kind != origin.Source && (strings.HasSuffix(rest, ":") || !chars.Has(rest, chars.Alnum) && (t.option() || chars.Is(chars.At(t.lead, len(t.lead)-1), chars.Quote) || !t.first() && rest == "")) {
		end = chars.EndOfLine(near, chars.Skip(near, end, chars.Space))
	}
	s.nearbyEnd = end
	for i < end {
		start := i
		for start < end && fieldEnd(text[start]) {
			start++
		}
		for i = start; i < len(text) && i-start < chars.MaxValue && !fieldEnd(text[i]); {
			i++
		}
		i = chars.Skip(text, i, chars.Base64Byte|chars.URLSafe)
		if start < end {
			s.nearbyWord(t, chars.Span{Start: start, End: start + len(strings.TrimRight(text[start:i], ".:"))})
		}
	}
}

func fieldEnd(b byte) bool {
	return chars.Is(b, chars.Space|chars.Quote|chars.Foreign) || chars.OneOf(b, "<>()[]{},;|\\")
}

// nearbyWord judges one word near a secret's name.
func (s *scanner) nearbyWord(t setting, value chars.Span) {
	text := s.text
	content, lead := text[value.Start:value.End], strings.TrimRight(chars.Before(text, value.Start), " \t\"'`")
	inQuotes := chars.Is(chars.At(text, value.Start-1), chars.Quote) && chars.At(text, value.End) == text[value.Start-1]
	named := strings.HasSuffix(lead, "=") || strings.HasSuffix(lead, `":`) || strings.HasPrefix(text[value.End:], `":`)
	if len(content) < 8 || (s.Kind == origin.Source && !inQuotes) || introducesID(chars.LastWord(lead)) && (named || !strings.HasSuffix(lead, ":") || t.name < names.Password) {
		return
	}
	if user, password, ok := strings.Cut(content, ":"); ok && chars.Only(user, chars.Letter) && !names.Public(user) && !named && s.Kind != origin.Source {
		if looks.Chosen(password) {
			s.add(value.End-len(password), value.End)
		}
		return
	}
	last := chars.Is(chars.At(text, chars.Skip(text, value.End, chars.Blank|chars.Dot|chars.Quote)), chars.LineEnd)
	switch {
	case named, looks.Placeholder(content), !inQuotes && chars.Only(content, chars.TokenByte) && looks.WordShare(content) > 0.3 && looks.AmidCode(text, value.Start):
	case len(content) >= 20 && looks.Opaque(content) && !strings.Contains(strings.TrimRight(content, "="), "=") && (chars.Has(content, chars.Upper) || !strings.Contains(content, "/")),
		t.name == names.Password && (looks.Generated(content) || s.Kind != origin.Source && last && (looks.Scrambled(content) && !looks.AmidCode(text, value.Start) || strings.HasSuffix(lead, ":") && looks.Chosen(content))):
		s.add(value.Start, value.End)
	}
}

func introducesID(word string) bool {
	return names.Attributes.Has(word) || names.Digests.Has(word) || chars.Among(word, "at since job task run order")
}
