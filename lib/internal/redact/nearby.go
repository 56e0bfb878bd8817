package redact

import "strings"

// neutral judges the value of a name that says nothing. Most random values are ids, so it masks only
// what has the size of a key, or stands in the environment or in settings and is no hexadecimal digest.
func (s *scanner) neutral(start, end int) {
	text, word := s.text, s.text[start:end]
	sign := skip(text, end, blank|quote)
	if s.kind == source || !oneOf(at(text, sign), "=:") || !has(word, letter) {
		return
	}
	first := skip(text, sign+1, blank|quote)
	value := span{first, skip(text[:min(len(text), first+maxValue)], first, urlSafe|base64Byte)}
	if strings.HasPrefix(word, "BUNDLE_") && strings.Contains(word, "__") && has(word, upper) { // Bundler's, named for a host
		if pair := bare(text, first, false); strings.Contains(text[first:pair.end], ":") {
			s.addIf(pair, tokenName, true)
		}
	}
	content := text[value.start:value.end]
	if len(content) < 20 || content[0] == '-' || strings.Contains(strings.TrimRight(content, "="), "=") || !is(at(text, value.end), space|quote) && !oneOf(at(text, value.end), ",;") || public(word) || is(at(text, start-1), base64Sign) {
		return
	}
	configured := s.kind == settings || !has(word, lower) || word == "value" || word == "code"
	if rawKey(content) || configured && has(content, upper) && has(content, lower) && !strings.HasPrefix(content, "LS0t") {
		s.addIf(value, neutral, false)
	}
}

// nearby searches the rest of the line after a secret's name, which ends at i and has no value in any known
// syntax, and the next line too if the name announces it. This finds what sentences, tables and unknown
// formats hold. Only a value counts that looks made up, and has no name of its own.
func (s *scanner) nearby(t setting, i int) {
	const reach = 100
	text := s.text
	if i < s.nearbyEnd || strings.HasPrefix(text[i:], "] [") || location(t.word) || is(at(text, i), base64Sign) || (strings.HasSuffix(t.lead, "/") && !t.option()) {
		return
	}
	near := text[:min(len(text), i+reach)]
	end := endOfLine(near, i)
	if rest := strings.TrimSpace(near[i:end]); s.kind != source && (strings.HasSuffix(rest, ":") || !has(rest, alnum) && (t.option() || is(at(t.lead, len(t.lead)-1), quote) || !t.first() && rest == "")) {
		end = endOfLine(near, skip(near, end, space))
	}
	s.nearbyEnd = end
	for i < end {
		start := i
		for start < end && fieldEnd(text[start]) {
			start++
		}
		for i = start; i < len(text) && i-start < maxValue && !fieldEnd(text[i]); {
			i++
		}
		i = skip(text, i, base64Byte|urlSafe)
		if start < end {
			s.nearbyWord(t, span{start, start + len(strings.TrimRight(text[start:i], ".:"))})
		}
	}
}

func fieldEnd(b byte) bool { return is(b, space|quote|foreign) || oneOf(b, "<>()[]{},;|\\") }

// nearbyWord judges one word near a secret's name.
func (s *scanner) nearbyWord(t setting, value span) {
	text := s.text
	content, lead := text[value.start:value.end], strings.TrimRight(before(text, value.start), " \t\"'`")
	inQuotes := is(at(text, value.start-1), quote) && at(text, value.end) == text[value.start-1]
	named := strings.HasSuffix(lead, "=") || strings.HasSuffix(lead, `":`) || strings.HasPrefix(text[value.end:], `":`)
	if len(content) < 8 || (s.kind == source && !inQuotes) || among(lastWord(lead), attributes+" "+digests+" at since job task run order") && (named || !strings.HasSuffix(lead, ":") || t.name < passwordName) {
		return
	}
	if user, password, ok := strings.Cut(content, ":"); ok && only(user, letter) && !public(user) && !named && s.kind != source {
		if chosen(password) {
			s.add(value.end-len(password), value.end)
		}
		return
	}
	last := is(at(text, skip(text, value.end, blank|dot|quote)), lineEnd)
	switch {
	case named, placeholder(content), !inQuotes && only(content, tokenByte) && wordShare(content) > 0.3 && amidCode(text, value.start):
	case len(content) >= 20 && opaque(content) && !strings.Contains(strings.TrimRight(content, "="), "=") && (has(content, upper) || !strings.Contains(content, "/")),
		t.name == passwordName && (generated(content) || s.kind != source && last && (scrambled(content) && !amidCode(text, value.start) || strings.HasSuffix(lead, ":") && chosen(content))):
		s.add(value.start, value.end)
	}
}
