package redact

import (
	"path"
	"strings"
)

// places finds the secrets that no name and no known syntax marks. It weighs how made up each word looks
// against the evidence of the place where it stands.
func (s *scanner) places() {
	s.loneValue()
	r := reader{text: s.text, script: s.kind == anyText && s.topic == possible, roles: map[string]role{}, column: -1}
	r.cue = none
	for start := 0; start < len(s.text); {
		end := endOfLine(s.text, start)
		if s.kind != source || r.callee != "" || at(s.text, end-1) == '(' || has(s.text[start:end], quote) {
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
		start = skip(s.text, end, lineEnd)
	}
}

// weigh masks the field at i if its place gives the evidence that it needs.
func (s *scanner) weigh(l *line, i int) {
	f := l.fields[i]
	if f.option() || s.isName(f) {
		return
	}
	if s.kind == source && !f.quoted { // only the second half of "user:password" is no whole string
		if f.joint == ':' && is(at(s.text, f.end), quote) && !s.tests() && (exclaimed(f.word) || l.cue >= 0 && chosen(f.word)) {
			s.add(f.start, f.end)
		}
		return
	}
	if strings.Contains(f.word, "/") && s.kind != source {
		s.slashed(l, i)
	}
	if f.joint == ':' && strings.HasPrefix(l.word(i-1), "//") { // a URL's password is known by its syntax
		return
	}
	if strings.Contains(f.word, "@") && s.kind != source {
		s.beforeHost(l, i)
	}
	if len(f.word) >= 4 && only(f.word, digit) && namesCode(l, i) {
		s.add(f.start, f.end)
	}
	need := needs(f.word)
	if need == never || need == evident && !(s.speaksOfCredentials(l) && plainPassword(f.word)) {
		return
	}
	if need == nowhere && (s.tests() || !exclaimed(f.word) && (s.kind == source || !standsAlone(s.text, f.span))) {
		need = possible
	}
	if need == likely && wordAndNumber(f.word) && (l.command || l.callee != "" && l.position > 0) {
		need = possible
	}
	switch {
	case s.evidence(l, i) < need, placeholder(f.word):
	case s.tests() && standIn(f.word), s.kind == source && (label(f.word) || i > 0 && strings.HasPrefix(f.word, l.word(i-1))):
	case !f.quoted && need > possible && s.variableInCode(f.span):
	case s.kind == anyText && s.topic == nowhere && l.callee == "" && !exclaimed(f.word) && amidCode(s.text, f.start):
	default:
		s.add(f.start, f.end)
	}
}

// namesCode reports whether the number at i is a PIN, or one of a list of recovery codes.
func namesCode(l *line, i int) bool {
	name := lastPart(l.word(l.cue))
	return l.cue == i-1 && among(name, "pin otp") || name == "codes"
}

// tests reports whether the text is a program's tests, which are full of vectors and sample words.
func (s *scanner) tests() bool { return s.kind == source && s.topic == nowhere }

// isName reports whether a field is called, or given a value.
func (s *scanner) isName(f field) bool {
	sign := at(s.text, skip(s.text, f.end, quote))
	if f.joint == '=' && f.quoted { // a value, even before the colon that ends a condition
		return false
	}
	return at(s.text, f.end) == '(' || sign == '=' || sign == ':' && (f.quoted || !oneOf(f.joint, ":}"))
}

func standsAlone(text string, value span) bool {
	return (is(at(text, value.start-1), space|quote) || oneOf(text[value.start-1], "=:>,")) && (is(at(text, value.end), space|quote) || oneOf(text[value.end], "<,;."))
}

func (s *scanner) speaksOfCredentials(l *line) bool {
	return l.cue >= 0 || l.user >= 0 || l.callee != "" || l.column >= 0 || max(s.topic, l.around) >= likely
}

// evidence returns the most that speaks for a secret in the field at i.
func (s *scanner) evidence(l *line, i int) evidence {
	f := l.fields[i]
	switch {
	case l.callee != "" && f.quoted && oneOf(f.joint, "(,"):
		return s.asArgument(l, i)
	case s.kind == source:
		return s.asLiteral(l, i)
	case f.start == l.column:
		return evident
	}
	found := max(s.afterName(l, i), s.afterUser(l, i))
	if l.word(i-1) == "code" && len(f.word) >= 20 { // of OAuth
		found = max(found, possible)
	}
	if s.labelledOther(l, i) {
		return found
	}
	return max(found, asOperand(l, i), s.inSurroundings(l, i))
}

// asLiteral judges a string of a program that is no argument.
func (s *scanner) asLiteral(l *line, i int) evidence {
	f := l.fields[i]
	named := l.cue >= 0 && (l.cue == i-1 || l.cue == i-2 && len(l.word(i-1)) == 1) && oneOf(l.fields[l.cue+1].joint, "=:>")
	switch {
	case s.tests() || i == 0 || handlesData(l.word(i-1)) || s.labelledOther(l, i):
		return nowhere
	case named && l.password:
		return evident
	case named && !uuid(f.word), l.password && !uuid(f.word) && f.joint != ':' && f.joint != '>', l.user == i-1 && (l.cue >= 0 || f.joint == ':'):
		return expected
	case l.cue >= 0 && !oneOf(f.joint, "=:>"):
		return likely
	case oneOf(f.joint, "=:>") && len(f.word) >= 20 && len(f.word) <= 100 && only(f.word, urlSafe):
		return possible
	}
	return nowhere
}

// labelledOther reports whether the word before the field at i says that it is no secret.
func (s *scanner) labelledOther(l *line, i int) bool {
	label := strings.ToLower(l.word(i - 1))
	if i == 0 || l.user == i-1 || l.cue == i-1 ||
		s.topic >= expected && (among(label, "db app service md5 sha1 sha256") || l.fields[i-1].joint == ':' && at(s.text, l.fields[i].start-1) == ':') {
		return false
	}
	return namesOther(l.word(i-1)) || among(label, userLabels)
}

// afterName judges a field that only fillers part from a secret's name: "password 7 …", "the key is …".
func (s *scanner) afterName(l *line, i int) evidence {
	const most = 4
	f := l.fields[i]
	if l.cue < 0 || l.word(l.cue-1) == "in" || i-l.cue > most || !oneOf(f.joint, " :=>") || f.joint == ':' && s.text[f.start-1] == ':' {
		return nowhere
	}
	for _, between := range l.fields[l.cue+1 : i] {
		if !among(strings.ToLower(between.word), fillers) && (len(between.word) > 3 || !only(between.word, digit)) {
			return nowhere
		}
	}
	name, spaced := l.word(l.cue), f.joint == ' ' && !l.familiar
	last := i == len(l.fields)-1 || among(l.word(i+1), "RO RW ro rw")
	strength, afterUser := classify(name), l.user >= 0 && l.user < l.cue
	directive := l.cue == 0 && has(name, underscore|dash) && s.topic >= possible
	switch {
	case strength == passwordName && spaced && (f.quoted || directive || last && (s.topic >= possible || afterUser)),
		l.password && f.quoted && f.joint == ':' && l.cue == i-1 && s.topic >= possible,
		afterUser && f.joint == '=' && among(name, "pass pwd pw") && f.start == l.fields[l.cue].end+1,
		(lastPart(name) == "community" && (spaced || name != "community") || name == "key-string") && last && s.topic >= possible && !l.comment():
		return evident
	case strength > hinted:
		return expected
	case uuid(f.word) || strength != hinted && !among(name, "community priv"):
		return nowhere
	case (spaced || lastPart(name) != "key") && s.topic >= possible, i > l.cue+1, s.topic >= likely, name == "keyMaterial":
		return expected
	}
	return nowhere
}

// afterUser judges a field that follows a user's name: "admin:…", "user ann using …".
func (s *scanner) afterUser(l *line, i int) evidence {
	f, previous := l.fields[i], l.word(i-1)
	switch {
	case l.user < 0 || uuid(f.word):
		return nowhere
	case l.user == i-2 && among(previous, "/ using with"), (among(strings.ToUpper(previous), "SHA MD5 AES DES PLAIN CL") || strings.EqualFold(l.word(i-2), "aes")) && len(f.word) < 32:
		return expected
	case l.user != i-1, only(previous, digit), f.joint == ' ' && among(lastPart(l.word(i-2)), "users groups"):
		return nowhere
	case f.joint == ':' && f.start == l.fields[i-1].end+1 && !email(previous) && !hexadecimal(f.word):
		if l.cue == i-2 && l.cue >= 0 {
			return evident
		}
		return expected
	case !l.familiar && oneOf(f.joint, " :,|") && (l.command || l.cue >= 0 || max(s.topic, l.around) >= possible):
		return expected
	}
	return nowhere
}

// asOperand judges a word of a command.
func asOperand(l *line, i int) evidence {
	f, option := l.fields[i], l.word(i-1)
	takesPassword := among(option, "-p -P -w -pw -xp -ap /p /P /rp")
	switch {
	case l.cue >= 0 && (among(option, "--value --body") || l.word(i-2) == "--from-literal" && !namesOther(option)):
		return expected
	case !l.command || l.familiar || !oneOf(f.joint, " :=<"):
		return nowhere
	case takesPassword && l.user >= 0:
		return evident
	case takesPassword, f.joint == '<', l.cue >= 0 && !l.fields[i-1].option() && !uuid(f.word):
		return expected
	case among(option, "-k -t") && uuid(f.word):
		return expected
	case among(option, "-k -K -t -T -a -s -x"), len(f.word) == 32 && f.joint == ' ':
		return likely
	}
	return possible
}

// asArgument judges a string that a function is called with.
func (s *scanner) asArgument(l *line, i int) evidence {
	f, function := l.fields[i], l.callee[strings.LastIndexByte(l.callee, '.')+1:]
	action, later := lastPart(function), l.position > 0
	constructor := is(at(function, 0), upper)
	switch {
	case handlesData(l.callee), s.tests() && (hexadecimal(f.word) || plainPassword(f.word) && !has(f.word, digit)):
		return nowhere
	case l.position == 1 && (among(action, "login auth authenticate authentication credential credentials") || l.password && l.cue == i-2),
		later && strings.HasPrefix(l.callee, "jwt.") && has(f.word, digit),
		l.position == 2 && among(action, "connect connection mysqli pdo"),
		l.user == i-1 && later && cueOf(l.callee) > nowhere,
		strings.HasPrefix(s.text[f.end+1:], ".toCharArray"),
		!later && among(function, "Password password setPassword withPassword"):
		return evident
	case uuid(f.word):
		if classify(function) > hinted || action == "client" {
			return expected
		}
		return nowhere
	case later && (l.user == i-1 || cueOf(l.callee) > nowhere), l.password,
		l.position >= 2 && (constructor || among(action, "connect start open")) && i > 0 && l.fields[i-1].quoted && only(l.word(i-1), lower) && !s.tests(),
		later && among(path.Ext(l.word(i-1)), ".pfx .p12 .jks .keystore .kdbx"):
		return expected
	case cueOf(l.callee) > nowhere, l.cue == i-1 && !s.tests(), among(action, "client api sdk service"), l.position == 1 && len(l.word(i-1)) >= 10 && needs(l.word(i-1)) <= expected && !s.tests(),
		len(f.word) == 32 && (constructor || among(action, "init initialize configure setup new")) && !public(l.callee) && !s.tests():
		return likely
	case s.tests():
	case len(f.word) >= 16 && only(f.word, urlSafe), (has(f.word, symbol) || wordAndNumber(f.word)) && later:
		return possible
	}
	return nowhere
}

// inSurroundings judges a field by what its line, its block and the whole text are about.
func (s *scanner) inSurroundings(l *line, i int) evidence {
	f := l.fields[i]
	last := i == len(l.fields)-1 || l.word(i+1) == "*"
	found := max(l.around, min(s.topic, likely))
	switch {
	case l.familiar && s.topic < likely:
		return nowhere
	case len(l.fields) == 1 && s.topic >= likely:
		return max(s.topic, expected)
	case len(l.fields) == 1 && s.whole && len(f.word) >= 20 && s.isolated(f):
		if commitID(f.word) {
			return l.around
		}
		return max(l.around, l.announced, possible)
	case last && s.topic >= expected && !uuid(f.word):
		record := oneOf(at(s.text, f.start-1), ":\t") || f.quoted && len(l.fields) <= 2 && f.joint != ':' || s.topic == expected && f.joint == ' ' && len(l.fields) <= 4
		if record && !l.comment() {
			return evident
		}
		return expected
	case i == 0 && s.topic == evident:
		return possible
	case i == 0 && !f.quoted && (l.around == nowhere || !last): // a row's id, or a line of data
		return nowhere
	case l.password && (last || f.quoted) && l.word(i-2) != "in" && oneOf(f.joint, " ,(") && !uuid(f.word) && !hexadecimal(f.word):
		return expected
	case l.cue >= 0 && i-l.cue < 8 && f.joint != '[' && (i-l.cue < 3 || !commitID(f.word)):
		found = max(found, likely)
	}
	if uuid(f.word) {
		return min(found, likely)
	}
	return found
}
