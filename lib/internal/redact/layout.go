package redact

import (
	"slices"
	"strings"
)

// loneValue masks what a command prints alone on its first line, if the command's job is to print a secret, and
// a key that is the whole of any output or file.
func (s *scanner) loneValue() {
	start := skip(s.text, 0, space)
	value := strings.TrimRight(s.text[start:endOfLine(s.text, start)], " \t")
	alone := only(s.text[start+len(value):], space)
	switch {
	case len(value) < 6 || placeholder(value):
	case s.topic == evident && (passphrase(value) || alone && strings.Count(value, " ") == 2 && passphrase(value+" more") && !slices.ContainsFunc(strings.Fields(value), inflected)),
		s.topic == evident && alone && !has(value, blank|quote) && !inflected(value) && !strings.Contains(value, "://") && !version(value) && !capitalized(value) && !email(value),
		s.whole && alone && s.kind != source && (len(value) >= 16 || has(value, symbol)) && len(value) <= 256 && needs(value) <= possible:
		s.add(start, start+len(value))
	}
}

// isolated reports whether a word that has a line to itself is neither a line of encoded data nor one of a list of ids.
func (s *scanner) isolated(f field) bool {
	const longWord = 16
	above := skipBack(s.text, f.start, space)
	below := skip(s.text, f.end, space)
	first, last := skipBack(s.text, above, tokenByte), skip(s.text, below, tokenByte)
	return !f.quoted && above > 0 && above-first < longWord && last-below < longWord && len(f.word) <= 128 && !namesOther(lastWord(s.text[max(0, above-40):above]))
}

// beforeHost judges what precedes the @ in the field at i, if that is user:password@host without a scheme, or key@host.
func (s *scanner) beforeHost(l *line, i int) {
	f := l.fields[i]
	sign := strings.LastIndexByte(f.word, '@')
	password, host := f.word[:sign], f.word[sign+1:]
	afterUser := at(s.text, f.start-1) == ':' && i > 0 && !among(strings.ToLower(l.word(i-1)), "mailto from to cc sip xmpp email user acct npm serviceaccount")
	if has(host, dot) && !strings.HasPrefix(password, "//") && is(at(host, 0), alnum) && (!version(host) || strings.Count(host, ".") == 3) && (afterUser && needs(password) <= expected || l.cue == i-1 && random(password)) {
		s.add(f.start, f.start+sign)
	}
}

// secretColumn returns where a secret's name starts in the heading of a table that is aligned with spaces, or -1.
func secretColumn(text string, fields []field) int {
	column := -1
	for _, f := range fields {
		if f.joint != ' ' || !is(f.word[0], upper) || !only(f.word, letter|underscore|dash) || is(at(text, f.end), quote|symbol) {
			return -1
		}
		apart := (f == fields[0] || is(at(text, f.start-2), blank)) && (f == fields[len(fields)-1] || is(at(text, f.end+1), blank))
		if apart && len(fields) > 2 && classify(f.word) > hinted && !among(strings.ToLower(f.word), "secret auth pass credentials") { // those columns name one, or count tests
			column = f.start
		}
	}
	return column
}

// recoveryPhrase masks the twelve or more short words at a line's end from which a wallet's keys are derived.
func (s *scanner) recoveryPhrase(l *line) {
	first := len(l.fields)
	for first > 0 && only(l.fields[first-1].word, lower) && len(l.fields[first-1].word) <= 8 {
		if first--; l.fields[first].joint != ' ' || is(at(s.text, l.fields[first].start-1), quote) {
			break
		}
	}
	if count := len(l.fields) - first; count < 12 || count > 24 || count%3 != 0 || l.cue < 0 && max(l.around, s.topic) < likely {
		return
	}
	if start, end := l.fields[first].start, l.fields[len(l.fields)-1].end; passphrase(s.text[start:end]) {
		s.add(start, end)
	}
}

// spacedGroups masks what follows a secret's name in groups of four, as app passwords and the seeds of one-time codes do.
func (s *scanner) spacedGroups(l *line) {
	const size, least = 4, 4
	if l.cue < 0 || len(l.fields)-l.cue <= least {
		return
	}
	groups := l.fields[l.cue+1:]
	value := span{groups[0].start, groups[len(groups)-1].end}
	content := s.text[value.start:value.end]
	uneven := slices.ContainsFunc(groups, func(f field) bool { return len(f.word) != size })
	if !uneven && only(content, alnum|blank) && random(strings.ReplaceAll(content, " ", "")) {
		s.add(value.start, value.end)
	}
}

// slashed judges the parts of the field at i: those of user/password@host, or of a URL's path after one such as "hook".
func (s *scanner) slashed(l *line, i int) {
	f := l.fields[i]
	user, password, _ := strings.Cut(f.word, "/")
	password, _, _ = strings.Cut(password, "@")
	if among(strings.ToLower(user), accounts) && len(password) >= 7 && needs(password) <= expected && !has(password, base64Sign) && (l.command || l.cue >= 0 || s.topic >= possible) {
		start := f.start + len(user) + len("/")
		s.add(start, start+len(password))
	}
	if f.joint != ':' || s.text[f.start-1] != ':' || !strings.HasPrefix(f.word, "//") && !is(f.word[0], digit) {
		return
	}
	granted := l.word(i-2) == "join" || lastPart(strings.TrimSuffix(l.word(i-2), "_URL")) == "webhook"
	start := f.start
	for part := range strings.SplitSeq(f.word, "/") {
		need := needs(part)
		inSetting := s.topic == likely && s.kind == settings && len(part) >= 15 && need <= likely && !namesOther(l.word(i-2))
		if (inSetting || granted && (len(part) >= 16 && need <= expected || scrambled(part))) && !placeholder(part) && !has(part, dot) && !strings.Contains(part, "@") {
			s.add(start, start+len(part))
		}
		granted = granted || among(part, "t token key hook webhook trigger push ping reset invite")
		start += len(part) + len("/")
	}
}
