// Package place finds the secrets that no name and no known syntax marks. It weighs how made up each word
// looks against the evidence of the place where it stands.
package place

import (
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
	"github.com/syl-tools/syl/lib/internal/redact/evidence"
	"github.com/syl-tools/syl/lib/internal/redact/looks"
	"github.com/syl-tools/syl/lib/internal/redact/names"
	"github.com/syl-tools/syl/lib/internal/redact/origin"
)

// weigher holds one text and what was found in it.
type weigher struct {
	origin.Origin
	text  string
	found []chars.Span
}

func (s *weigher) add(start, end int) {
	if start < end && !s.Echoes(s.text[start:end]) {
		s.found = append(s.found, chars.Span{Start: start, End: end})
	}
}

// Secrets returns the secrets that are known by where they stand, in no order.
func Secrets(text string, o origin.Origin) []chars.Span {
	s := weigher{Origin: o, text: text}
	s.loneValue()
	r := reader{text: s.text, script: s.Kind == origin.AnyText && s.Topic == evidence.Possible, roles: map[string]role{}, column: -1}
	r.cue = none
	for start := 0; start < len(s.text); {
		end := chars.EndOfLine(s.text, start)
		if strings.HasSuffix(text[start:end], "-----") && strings.Contains(text[start:end], "-----BEGIN ") {
			end = endOfEncoded(text, end)
		} else if s.Kind != origin.Source || r.callee != "" || chars.At(s.text, end-1) == '(' || chars.Has(s.text[start:end], chars.Quote) {
			r.begin(start, end)
			for i := range r.fields {
				r.enter(i)
				s.weigh(&r.line, i)
				r.note(i)
			}
			s.recoveryPhrase(&r.line)
			s.spacedGroups(&r.line)
			r.finish(end)
		}
		start = chars.Skip(s.text, end, chars.LineEnd)
	}
	return s.found
}

// endOfEncoded returns where the lines of base64 end that follow a PEM boundary at i. They are a certificate
// or a public key, or else a private key, which is known by its boundary.
func endOfEncoded(text string, i int) int {
	for {
		start := chars.Skip(text, i, chars.Space)
		end := chars.Skip(text, start, chars.Base64Byte)
		if end == start || !chars.Is(chars.At(text, end), chars.LineEnd) {
			return i
		}
		i = end
	}
}

// weigh masks the field at i if its place gives the evidence that it needs.
func (s *weigher) weigh(l *line, i int) {
	f := l.fields[i]
	const shortest = 4
	if len(f.word) < shortest || f.option() || s.isName(f) || endsSentence(l, i) {
		return
	}
	if s.Kind == origin.Source && !f.quoted { // only the second half of "user:password" is no whole string
		if f.joint == ':' && chars.Is(chars.At(s.text, f.End), chars.Quote) && !s.Tests() && (looks.Exclaimed(f.word) || l.cue >= 0 && (looks.Chosen(f.word) || looks.Scrambled(f.word))) {
			s.add(f.Start, f.End)
		}
		return
	}
	if strings.Contains(f.word, "/") && s.Kind != origin.Source {
		s.slashed(l, i)
	}
	if f.joint == ':' && strings.HasPrefix(l.word(i-1), "//") { // a URL's password is known by its syntax
		return
	}
	if strings.Contains(f.word, "@") && s.Kind != origin.Source {
		s.beforeHost(l, i)
	}
	if chars.Only(f.word, chars.Digit) && namesCode(l, i) {
		s.add(f.Start, f.End)
	}
	need := s.needed(l, f)
	switch {
	case need == evidence.Never, s.evidenceFor(l, i) < need, looks.Placeholder(f.word):
	case s.Tests() && looks.StandIn(f.word), s.Kind == origin.Source && (looks.Label(f.word) || i > 0 && strings.HasPrefix(f.word, l.word(i-1))):
	case !f.quoted && need > evidence.Possible && s.Kind != origin.Settings && looks.Variable(s.text, f.Span):
	case s.Kind == origin.AnyText && s.Topic == evidence.Nowhere && l.callee == "" && !looks.Exclaimed(f.word) && looks.AmidCode(s.text, f.Start):
	default:
		s.add(f.Start, f.End)
	}
}

// needed returns the evidence that a field needs, for its look and for the kind of text that it is in.
func (s *weigher) needed(l *line, f field) evidence.Level {
	need := looks.Needs(f.word)
	if s.Kind == origin.Source && looks.Numbered(f.word) {
		need = max(need, evidence.Evident)
	}
	switch need {
	case evidence.Evident:
		if !s.speaksOfCredentials(l) || !looks.PlainPassword(f.word) {
			return evidence.Never
		}
	case evidence.Nowhere:
		if s.Tests() || !looks.Exclaimed(f.word) && (s.Kind == origin.Source || !standsAlone(s.text, f.Span)) {
			return evidence.Possible
		}
	case evidence.Likely:
		if looks.WordAndNumber(f.word) && (l.command || l.callee != "" && l.position > 0) {
			return evidence.Possible
		}
	}
	return need
}

// endsSentence reports whether the sign that ends the field at i is punctuation, as in "Forgot your password?".
func endsSentence(l *line, i int) bool {
	const longest = 30
	word := strings.TrimRight(l.word(i), "?!")
	if word == l.word(i) || word == "" || l.fields[i].quoted || l.command || !chars.Only(word[1:], chars.Lower) {
		return false
	}
	if strings.HasSuffix(l.word(i), "!") && looks.PlainPassword(word) { // The password is sunshine!
		return false
	}
	for j := i; j > max(0, i-longest) && l.fields[j].joint == ' ' && chars.Only(l.word(j-1), chars.Letter|chars.Foreign); j-- {
		if looks.Capitalized(l.word(j - 1)) {
			return true
		}
	}
	return false
}

// namesCode reports whether the number at i is a PIN, or one of a list of recovery codes.
func namesCode(l *line, i int) bool {
	name := names.LastPart(l.word(l.cue))
	return l.cue == i-1 && chars.Among(name, "pin otp") || name == "codes"
}

// isName reports whether a field is called, or given a value.
func (s *weigher) isName(f field) bool {
	sign := chars.At(s.text, chars.Skip(s.text, f.End, chars.Quote))
	if f.joint == '=' && f.quoted { // a value, even before the colon that ends a condition
		return false
	}
	return chars.At(s.text, f.End) == '(' || sign == '=' || sign == ':' && (f.quoted || !chars.OneOf(f.joint, ":}"))
}

func standsAlone(text string, value chars.Span) bool {
	return (chars.Is(chars.At(text, value.Start-1), chars.Space|chars.Quote) || chars.OneOf(text[value.Start-1], "=:>,")) && (chars.Is(chars.At(text, value.End), chars.Space|chars.Quote) || chars.OneOf(text[value.End], "<,;."))
}

func (s *weigher) speaksOfCredentials(l *line) bool {
	return l.cue >= 0 || l.user >= 0 || l.callee != "" || l.column >= 0 || max(s.Topic, l.around) >= evidence.Likely
}
