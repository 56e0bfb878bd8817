package place

import (
	"path"
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
	"github.com/syl-tools/syl/lib/internal/redact/evidence"
	"github.com/syl-tools/syl/lib/internal/redact/looks"
	"github.com/syl-tools/syl/lib/internal/redact/names"
	"github.com/syl-tools/syl/lib/internal/redact/origin"
)

// evidenceFor returns the most that speaks for a secret in the field at i.
func (s *weigher) evidenceFor(l *line, i int) evidence.Level {
	f := l.fields[i]
	switch {
	case l.callee != "" && f.quoted && chars.OneOf(f.joint, "(,"):
		return s.asArgument(l, i)
	case s.Kind == origin.Source:
		return s.asLiteral(l, i)
	case f.Start == l.column:
		return evidence.Evident
	}
	found := max(s.afterName(l, i), s.afterUser(l, i))
	if l.word(i-1) == "code" && len(f.word) >= 20 { // of OAuth
		found = max(found, evidence.Possible)
	}
	if s.labelledOther(l, i) {
		return found
	}
	return max(found, asOperand(l, i), s.inSurroundings(l, i))
}

// asLiteral judges a string of a program that is no argument.
func (s *weigher) asLiteral(l *line, i int) evidence.Level {
	f := l.fields[i]
	named := l.cue >= 0 && (l.cue == i-1 || l.cue == i-2 && len(l.word(i-1)) == 1) && chars.OneOf(l.fields[l.cue+1].joint, "=:>")
	switch {
	case s.Tests() || i == 0 || handlesData(l.word(i-1)) || s.labelledOther(l, i):
		return evidence.Nowhere
	case named && l.password:
		return evidence.Evident
	case named && !looks.UUID(f.word), l.password && !looks.UUID(f.word) && f.joint != ':' && f.joint != '>', l.user == i-1 && (l.cue >= 0 || f.joint == ':'):
		return evidence.Expected
	case l.cue >= 0 && !chars.OneOf(f.joint, "=:>"):
		return evidence.Likely
	case f.joint == ',' && afterClientID(l, i), l.word(i-1) == "accounts":
		return evidence.Likely
	case chars.OneOf(f.joint, "=:>") && len(f.word) >= 20 && len(f.word) <= 100 && chars.Only(f.word, chars.URLSafe):
		return evidence.Possible
	}
	return evidence.Nowhere
}

// afterClientID reports whether the string at i is the second of an id and a secret that a service is set up with.
func afterClientID(l *line, i int) bool {
	id := l.fields[i-1]
	pair := id.quoted && i >= 2 && !l.fields[i-2].quoted && len(id.word) >= 10 && len(id.word) < len(l.fields[i].word)
	return pair && (chars.Only(id.word, chars.Digit) || looks.Needs(id.word) <= evidence.Expected)
}

// labelledOther reports whether the word before the field at i says that it is no secret.
func (s *weigher) labelledOther(l *line, i int) bool {
	label := strings.ToLower(l.word(i - 1))
	if i == 0 || l.user == i-1 || l.cue == i-1 ||
		s.Topic >= evidence.Expected && (chars.Among(label, "db app service md5 sha1 sha256") || l.fields[i-1].joint == ':' && chars.At(s.text, l.fields[i].Start-1) == ':') {
		return false
	}
	return names.OtherLabel(l.word(i-1)) || userLabels.Has(label)
}

// afterName judges a field that only fillers part from a secret's name: "password 7 …", "the key is …".
func (s *weigher) afterName(l *line, i int) evidence.Level {
	const most = 4
	f := l.fields[i]
	if l.cue < 0 || l.word(l.cue-1) == "in" || i-l.cue > most || !chars.OneOf(f.joint, " :=>") || f.joint == ':' && s.text[f.Start-1] == ':' {
		return evidence.Nowhere
	}
	for _, between := range l.fields[l.cue+1 : i] {
		if !fillers.Has(strings.ToLower(between.word)) && (len(between.word) > 3 || !chars.Only(between.word, chars.Digit)) {
			return evidence.Nowhere
		}
	}
	name, spaced := l.word(l.cue), f.joint == ' ' && !l.familiar
	last := i == len(l.fields)-1 || chars.Among(l.word(i+1), "RO RW ro rw")
	strength, afterUser := names.Classify(name), l.user >= 0 && l.user < l.cue
	directive := l.cue == 0 && chars.Has(name, chars.Underscore|chars.Dash) && s.Topic >= evidence.Possible
	switch {
	case strength == names.Password && spaced && (f.quoted || directive || last && (s.Topic >= evidence.Possible || afterUser)),
		name == "Key" && l.word(i-1) == "Content" && last, // as Windows shows a network's password
		l.password && f.quoted && f.joint == ':' && l.cue == i-1 && s.Topic >= evidence.Possible,
		afterUser && f.joint == '=' && chars.Among(name, "pass pwd pw") && f.Start == l.fields[l.cue].End+1,
		(names.LastPart(name) == "community" && (spaced || name != "community") || name == "key-string") && last && s.Topic >= evidence.Possible && !l.comment():
		return evidence.Evident
	case strength > names.Hinted:
		return evidence.Expected
	case looks.UUID(f.word) || strength != names.Hinted && !chars.Among(name, "community priv"):
		return evidence.Nowhere
	case (spaced || names.LastPart(name) != "key") && s.Topic >= evidence.Possible, i > l.cue+1, s.Topic >= evidence.Likely, name == "keyMaterial":
		return evidence.Expected
	}
	return evidence.Nowhere
}

// afterUser judges a field that follows a user's name: "admin:…", "user ann using …".
func (s *weigher) afterUser(l *line, i int) evidence.Level {
	f, previous := l.fields[i], l.word(i-1)
	switch {
	case l.user < 0 || looks.UUID(f.word):
		return evidence.Nowhere
	case l.user == i-2 && chars.Among(previous, "/ using with"), (chars.Among(strings.ToUpper(previous), "SHA MD5 AES DES PLAIN CL") || strings.EqualFold(l.word(i-2), "aes")) && len(f.word) < 32:
		return evidence.Expected
	case l.user != i-1, chars.Only(previous, chars.Digit), f.joint == ' ' && chars.Among(names.LastPart(l.word(i-2)), "users groups"):
		return evidence.Nowhere
	case f.joint == ':' && f.Start == l.fields[i-1].End+1 && !looks.Email(previous) && !looks.Hexadecimal(f.word):
		if l.cue == i-2 && l.cue >= 0 {
			return evidence.Evident
		}
		return evidence.Expected
	case !l.familiar && chars.OneOf(f.joint, " :,|") && (l.command || l.cue >= 0 || max(s.Topic, l.around) >= evidence.Possible):
		return evidence.Expected
	}
	return evidence.Nowhere
}

// asOperand judges a word of a command.
func asOperand(l *line, i int) evidence.Level {
	f, option := l.fields[i], l.word(i-1)
	takesPassword := chars.Among(option, "-p -P -w -pw -xp -ap /p /P /rp")
	switch {
	case l.cue >= 0 && chars.Among(option, "--value --body") && names.Classify(l.word(l.cue)) > names.Hinted:
		return evidence.Evident
	case l.cue >= 0 && (chars.Among(option, "--value --body") || l.word(i-2) == "--from-literal" && !names.OtherLabel(option)):
		return evidence.Expected
	case !l.command || l.familiar || !chars.OneOf(f.joint, " :=<"):
		return evidence.Nowhere
	case takesPassword && l.user >= 0:
		return evidence.Evident
	case takesPassword, f.joint == '<', l.cue >= 0 && !l.fields[i-1].option() && !looks.UUID(f.word):
		return evidence.Expected
	case chars.Among(option, "-k -t") && looks.UUID(f.word):
		return evidence.Expected
	case chars.Among(option, "-k -K -t -T -a -s -x"), len(f.word) == 32 && f.joint == ' ':
		return evidence.Likely
	}
	return evidence.Possible
}

// asArgument judges a string that a function is called with.
func (s *weigher) asArgument(l *line, i int) evidence.Level {
	f, function := l.fields[i], l.callee[strings.LastIndexByte(l.callee, '.')+1:]
	action, later := names.LastPart(function), l.position > 0
	afterWord := later && i > 0 && l.fields[i-1].quoted && chars.Only(l.word(i-1), chars.Lower) // which may be a user
	constructor := chars.Is(chars.At(function, 0), chars.Upper)
	switch {
	case handlesData(l.callee), s.Tests() && (looks.Hexadecimal(f.word) || looks.PlainPassword(f.word) && !chars.Has(f.word, chars.Digit)):
		return evidence.Nowhere
	case l.position == 1 && (chars.Among(action, "login basic auth authenticate authentication credential credentials") || l.password && l.cue == i-2),
		later && strings.HasPrefix(l.callee, "jwt.") && (chars.Has(f.word, chars.Digit) || l.position == 1 && !s.Tests()),
		l.position == 2 && chars.Among(action, "connect connection mysqli pdo sequelize"),
		l.user == i-1 && later && names.Cue(l.callee) > evidence.Nowhere,
		strings.HasPrefix(s.text[f.End+1:], ".toCharArray"),
		!later && chars.Among(function, "Password password setPassword withPassword cookieParser"):
		return evidence.Evident
	case looks.UUID(f.word):
		if names.Classify(function) > names.Hinted || action == "client" {
			return evidence.Expected
		}
		return evidence.Nowhere
	case later && (l.user == i-1 || names.Cue(l.callee) > evidence.Nowhere), l.password,
		l.position >= 2 && (constructor || chars.Among(action, "connect start open")) && afterWord && !s.Tests(),
		later && chars.Among(path.Ext(l.word(i-1)), ".pfx .p12 .jks .keystore .kdbx"):
		return evidence.Expected
	case names.Cue(l.callee) > evidence.Nowhere, l.cue == i-1 && !s.Tests(), chars.Among(action, "client api sdk service"), l.position == 1 && len(l.word(i-1)) >= 10 && looks.Needs(l.word(i-1)) <= evidence.Expected && !s.Tests(),
		len(f.word) == 32 && (constructor || chars.Among(action, "init initialize configure setup new")) && !names.Public(l.callee) && !s.Tests():
		return evidence.Likely
	case s.Tests():
	case len(f.word) >= 16 && chars.Only(f.word, chars.URLSafe), later && chars.Has(f.word, chars.Symbol), afterWord && looks.WordAndNumber(f.word):
		return evidence.Possible
	}
	return evidence.Nowhere
}

// inSurroundings judges a field by what its line, its block and the whole text are about.
func (s *weigher) inSurroundings(l *line, i int) evidence.Level {
	f := l.fields[i]
	last := i == len(l.fields)-1 || l.word(i+1) == "*"
	found := max(l.around, min(s.Topic, evidence.Likely))
	switch {
	case l.familiar && s.Topic < evidence.Likely:
		return evidence.Nowhere
	case len(l.fields) == 1 && s.Topic >= evidence.Likely:
		return max(s.Topic, evidence.Expected)
	case len(l.fields) == 1 && s.Whole && len(f.word) >= 20 && s.isolated(f):
		if looks.CommitID(f.word) {
			return l.around
		}
		return max(l.around, l.announced, evidence.Possible)
	case last && s.Topic >= evidence.Expected && !looks.UUID(f.word):
		record := chars.OneOf(chars.At(s.text, f.Start-1), ":\t") || f.quoted && len(l.fields) <= 2 && f.joint != ':' || s.Topic == evidence.Expected && f.joint == ' ' && len(l.fields) <= 4
		if record && !l.comment() {
			return evidence.Evident
		}
		return evidence.Expected
	case looks.UUID(f.word) && l.around >= evidence.Likely && s.Topic >= evidence.Possible && f.quoted && f.joint == '=':
		return evidence.Expected
	case i == 0 && s.Topic == evidence.Evident:
		return evidence.Possible
	case i == 0 && !f.quoted && (l.around == evidence.Nowhere || !last): // a row's id, or a line of data
		return evidence.Nowhere
	case l.password && !f.quoted && !l.command && i-l.cue > 1 && l.user < 0 && !fillers.Has(l.word(i-1)) && looks.Numbered(f.word):
		return evidence.Nowhere
	case l.password && (last || f.quoted) && l.word(i-2) != "in" && chars.OneOf(f.joint, " ,(") && !looks.UUID(f.word) && !looks.Hexadecimal(f.word):
		return evidence.Expected
	case l.cue >= 0 && i-l.cue < 8 && f.joint != '[' && (i-l.cue < 3 || !looks.CommitID(f.word)):
		found = max(found, evidence.Likely)
	}
	if looks.UUID(f.word) {
		return min(found, evidence.Likely)
	}
	return found
}
