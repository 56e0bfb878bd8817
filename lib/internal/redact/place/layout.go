package place

import (
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
	"github.com/syl-tools/syl/lib/internal/redact/evidence"
	"github.com/syl-tools/syl/lib/internal/redact/looks"
	"github.com/syl-tools/syl/lib/internal/redact/names"
	"github.com/syl-tools/syl/lib/internal/redact/origin"
)

// loneValue masks what a command prints alone on its first line, if the command's job is to print a secret, and
// a key that is the whole of any output or file.
func (s *weigher) loneValue() {
	start := chars.Skip(s.text, len(s.text)-len(strings.TrimPrefix(s.text, "\ufeff")), chars.Space)
	value := strings.TrimRight(s.text[start:chars.EndOfLine(s.text, start)], " \t")
	alone := chars.Only(s.text[start+len(value):], chars.Space)
	switch {
	case len(value) < 6 || looks.Placeholder(value):
	case s.Topic == evidence.Evident && (looks.Passphrase(value) || alone && strings.Count(value, " ") == 2 && looks.Passphrase(value+" more") && !slices.ContainsFunc(strings.Fields(value), looks.Inflected)),
		s.Topic == evidence.Evident && alone && !chars.Has(value, chars.Blank|chars.Quote) && !looks.Inflected(value) && !strings.Contains(value, "://") && !looks.Version(value) && !looks.Capitalized(value) && !looks.Email(value),
		s.Whole && alone && s.Kind != origin.Source && (len(value) >= 16 || chars.Has(value, chars.Symbol)) && len(value) <= 256 && looks.Needs(value) <= evidence.Possible:
		s.add(start, start+len(value))
	}
}

// isolated reports whether a word that has a line to itself is neither a line of encoded data nor one of a list of ids.
func (s *weigher) isolated(f field) bool {
	const longWord = 16
	above := chars.SkipBack(s.text, f.Start, chars.Space)
	below := chars.Skip(s.text, f.End, chars.Space)
	first, last := chars.SkipBack(s.text, above, chars.TokenByte), chars.Skip(s.text, below, chars.TokenByte)
	return !f.quoted && above > 0 && above-first < longWord && last-below < longWord && len(f.word) <= 128 && !names.OtherLabel(chars.LastWord(s.text[max(0, above-40):above]))
}

// beforeHost judges what precedes the @ in the field at i, if that is user:password@host without a scheme, or key@host.
func (s *weigher) beforeHost(l *line, i int) {
	f := l.fields[i]
	sign := strings.LastIndexByte(f.word, '@')
	password, host := f.word[:sign], f.word[sign+1:]
	afterUser := chars.At(s.text, f.Start-1) == ':' && i > 0 && !chars.Among(strings.ToLower(l.word(i-1)), "mailto from to cc sip xmpp email user acct npm serviceaccount")
	if chars.Has(host, chars.Dot) && !strings.HasPrefix(password, "//") && chars.Is(chars.At(host, 0), chars.Alnum) && (!looks.Version(host) || strings.Count(host, ".") == 3) && (afterUser && looks.Needs(password) <= evidence.Expected || l.cue == i-1 && looks.Random(password)) {
		s.add(f.Start, f.Start+sign)
	}
}

// secretColumn returns where a secret's name starts in the heading of a table that is aligned with spaces, or -1.
func secretColumn(text string, fields []field) int {
	column := -1
	for _, f := range fields {
		if f.joint != ' ' || !chars.Is(f.word[0], chars.Upper) || !chars.Only(f.word, chars.Letter|chars.Underscore|chars.Dash) || chars.Is(chars.At(text, f.End), chars.Quote|chars.Symbol) {
			return -1
		}
		apart := (f == fields[0] || chars.Is(chars.At(text, f.Start-2), chars.Blank)) && (f == fields[len(fields)-1] || chars.Is(chars.At(text, f.End+1), chars.Blank))
		if apart && len(fields) > 2 && names.Classify(f.word) > names.Hinted && !chars.Among(strings.ToLower(f.word), "secret auth pass credentials") { // those columns name one, or count tests
			column = f.Start
		}
	}
	return column
}

// recoveryPhrase masks the twelve or more short words at a line's end from which a wallet's keys are derived.
func (s *weigher) recoveryPhrase(l *line) {
	first := len(l.fields)
	for first > 0 && chars.Only(l.fields[first-1].word, chars.Lower) && len(l.fields[first-1].word) <= 8 {
		if first--; l.fields[first].joint != ' ' || chars.Is(chars.At(s.text, l.fields[first].Start-1), chars.Quote) {
			break
		}
	}
	if count := len(l.fields) - first; count < 12 || count > 24 || count%3 != 0 || l.cue < 0 && max(l.around, s.Topic) < evidence.Likely {
		return
	}
	if start, end := l.fields[first].Start, l.fields[len(l.fields)-1].End; looks.Passphrase(s.text[start:end]) {
		s.add(start, end)
	}
}

// spacedGroups masks what follows a secret's name in groups of four, as app passwords and the seeds of one-time codes do.
func (s *weigher) spacedGroups(l *line) {
	const size, least = 4, 4
	if l.cue < 0 || len(l.fields)-l.cue <= least {
		return
	}
	groups := l.fields[l.cue+1:]
	value := chars.Span{Start: groups[0].Start, End: groups[len(groups)-1].End}
	content := s.text[value.Start:value.End]
	uneven := slices.ContainsFunc(groups, func(f field) bool { return len(f.word) != size })
	if !uneven && chars.Only(content, chars.Alnum|chars.Blank) && looks.Random(strings.ReplaceAll(content, " ", "")) {
		s.add(value.Start, value.End)
	}
}

// slashed judges the parts of the field at i: those of user/password@host, or of a URL's path after one such as "hook".
func (s *weigher) slashed(l *line, i int) {
	f := l.fields[i]
	user, password, _ := strings.Cut(f.word, "/")
	password, _, _ = strings.Cut(password, "@")
	if accounts.Has(strings.ToLower(user)) && len(password) >= 7 && looks.Needs(password) <= evidence.Expected && !chars.Has(password, chars.Base64Sign) && (l.command || l.cue >= 0 || s.Topic >= evidence.Possible) {
		start := f.Start + len(user) + len("/")
		s.add(start, start+len(password))
	}
	if f.joint != ':' || s.text[f.Start-1] != ':' || !strings.HasPrefix(f.word, "//") && !chars.Is(f.word[0], chars.Digit) {
		return
	}
	granted := l.word(i-2) == "join" || names.LastPart(strings.TrimSuffix(l.word(i-2), "_URL")) == "webhook"
	start := f.Start
	for part := range strings.SplitSeq(f.word, "/") {
		need := looks.Needs(part)
		inSetting := s.Topic == evidence.Likely && s.Kind == origin.Settings && len(part) >= 15 && need <= evidence.Likely && !names.OtherLabel(l.word(i-2))
		if (inSetting || granted && (len(part) >= 16 && need <= evidence.Expected || looks.Scrambled(part))) && !looks.Placeholder(part) && !chars.Has(part, chars.Dot) && !strings.Contains(part, "@") {
			s.add(start, start+len(part))
		}
		granted = granted || chars.Among(part, "t token key hook webhook trigger push ping reset invite")
		start += len(part) + len("/")
	}
}
