package redact

import (
	"encoding/base64"
	"errors"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// isSecret judges a literal value under a name. With certain, the syntax leaves no doubt that the value is
// the credential itself, as after --password, so that even a plain word is one.
func (s *scanner) isSecret(value string, name naming, certain bool) bool {
	switch {
	case name == unnamed || placeholder(value):
		return false
	case name == neutral:
		return s.kind != source && len(value) >= 20 && opaque(value) && !uuid(value)
	case name == hinted: // programs are full of test vectors, which are in hex or base64
		return opaque(value) && (s.kind != source || only(value, urlSafe) && has(value, upper) && has(value, lower) && has(value, digit))
	case name == tokenName && len(value) < 12 && only(value, digit|dot|underscore|dash), strings.HasPrefix(strings.TrimPrefix(value, "-"), "0x") && len(value) <= 20:
		return false // max_token = 4096
	case s.kind == source:
		return secretLiteral(value, name)
	case certain || basicAuth(value):
		return true
	case name == passwordName && s.topic >= possible && label(value) && only(value, lower|dash|underscore): // my-db-password
		return true
	case label(value) || version(value) || strings.HasPrefix(value, `\`):
		return false
	case has(value, blank):
		return name == passwordName && passphrase(value)
	case name == passwordName:
		return len(value) >= 4 && has(value, alnum) && (!has(value, foreign) || has(value, digit)) && !capitalized(value)
	}
	return random(value) || (len(value) >= 6 && mixed(value)) || (s.kind == settings && len(value) >= 10 && !capitalized(value))
}

// secretLiteral judges a string in a program, where most strings under such names are labels and examples.
func secretLiteral(value string, name naming) bool {
	switch {
	case strings.Contains(value, `\`) || version(value) || has(value, quote) || number(value):
		return false
	case random(value) && (!has(value, blank) || len(value) >= 32 && has(value, digit) && wordShare(value) < 0.3):
		return true
	case label(value) || standIn(value):
		return false
	case name == passwordName:
		return passphrase(value) || (len(value) >= 7 && !has(value, blank) && mixed(value))
	}
	return len(value) >= 12 && !has(value, blank) && has(value, digit) && mixed(value)
}

// standIn reports whether a value is spelled from a word that examples use for a secret, as "p@ssword1" is.
func standIn(value string) bool {
	if unescaped, err := url.PathUnescape(value); err == nil {
		value = unescaped
	}
	for _, word := range []string{"sword", "passw", " pass", "secret", "token", "key"} {
		if strings.Contains(strings.ToLower(value), word) && wordShare(value) > 0.55 && !strings.ContainsAny(value, "!#") {
			return true
		}
	}
	return false
}

// basicAuth recognizes user:password in base64.
func basicAuth(value string) bool {
	decoded, err := base64.StdEncoding.DecodeString(value)
	return err == nil && len(decoded) >= 6 && strings.Contains(string(decoded), ":") && !has(string(decoded), foreign|space)
}

// mixed reports whether a value has letters and also digits, or signs that no name has.
func mixed(value string) bool {
	return has(value, letter) && (has(value, digit) || strings.ContainsAny(value, "!@#$%^&*"))
}

// capitalized is a single word as a form shows it, such as "Passwort".
func capitalized(value string) bool { return is(value[0], upper) && only(value[1:], lower|foreign) }

// passphrase reports whether a value is four or more words in lower case that make no sentence.
func passphrase(value string) bool {
	words := strings.FieldsFunc(value, func(r rune) bool { return r == ' ' || r == '-' })
	for _, word := range words {
		if len(word) < 3 && word != "my" && !only(word, digit) || among(word, "the not for and your you must was are has with") {
			return false
		}
	}
	return len(words) >= 4 && only(value, lower|digit|blank|dash)
}

// label reports whether a value only names a secret, as "new_password" and "X-Api-Key" do.
func label(value string) bool {
	if !only(strings.TrimSuffix(value, ":"), letter|underscore|dash|dot|blank|base64Sign) || random(value) {
		return false
	}
	for part := range parts(value) {
		if among(strings.ToLower(part), "password passwd passphrase pass pwd pw secret secrets token tokens key auth credentials cookie") {
			return true
		}
	}
	return false
}

func number(value string) bool {
	_, err := strconv.ParseFloat(value, 64)
	return (err == nil || errors.Is(err, strconv.ErrRange)) && (has(value, dot) || !has(value, letter))
}

// version recognizes what a manifest gives for a package such as "jsonwebtoken".
func version(value string) bool {
	number := strings.TrimLeft(value, "^~=<>v ")
	major := skip(number, 0, digit)
	return major > 0 && major < 4 && at(number, major) == '.' && (is(at(number, major+1), digit) || at(number, major+1) == 'x')
}

// placeholder reports whether a value stands for a secret that is elsewhere, or for none.
func placeholder(value string) bool {
	if !has(value, alnum|foreign) || strings.HasPrefix(value, Mask) || reference(value) || location(value) || date(value) {
		return true
	}
	if random(value) {
		return false
	}
	folded := strings.ToLower(value)
	if among(folded, "null nil none true false yes no on off undefined empty required optional string redacted hidden masked todo n/a "+
		"auto always never default prompt ask stdin read write inherit include omit same-origin enabled disabled") {
		return true
	}
	for part := range parts(value) {
		if among(strings.ToLower(part), "your placeholder example here dummy fake redacted") {
			return true
		}
	}
	return strings.Contains(folded, "xxxx") || strings.Contains(value, "***") || strings.Contains(value, "...") || strings.ContainsAny(value, "…•")
}

func date(value string) bool {
	_, err := time.Parse(time.DateOnly, value[:min(len(value), len(time.DateOnly))])
	return err == nil
}

// reference recognizes variables, templates and format verbs.
func reference(value string) bool {
	for _, opening := range []string{"${", "$(", "{{", "#{", "%(", "%{", "<%", "{%"} {
		if i := strings.Index(value, opening); i == 0 || (i > 0 && strings.ContainsAny(value[i:], "})>") && wordShare(value) > 0.5) {
			return true
		}
	}
	first, last, rest := value[0], value[len(value)-1], value[1:]
	switch first {
	case '$':
		name := strings.TrimPrefix(rest, "env:")
		return only(name, upper|digit|underscore) || only(name, letter|underscore|dot) && !random(name)
	case '%':
		return last == '%' || !is(at(value, 2), alnum)
	case '<', '{', '[', '(':
		return (strings.ContainsAny(rest, ">}])") || only(rest, letter)) && !random(value)
	case '@', '_':
		return last == first && only(rest[:max(len(rest)-1, 0)], upper|underscore)
	}
	return false
}

// location recognizes a path or a URL. A password in a URL is found on its own.
func location(value string) bool {
	if scheme := skip(value, 0, lower|digit); scheme > 0 && strings.HasPrefix(value[scheme:], "://") || strings.HasPrefix(value, "arn:") {
		return true
	}
	path := strings.TrimLeft(value, ".~")
	extension := value[strings.LastIndexByte(value, '.')+1:]
	if extension != value && among(extension, "pem key crt json txt yaml yml p12 pfx jks creds js go py html") {
		return true
	}
	return at(path, 0) == '/' && only(path, wordByte|base64Sign) && (!random(path) || only(path, ^upper))
}

// expression reports whether an unquoted value reads as code: a call, an element, a field or a type.
func expression(value string) bool {
	code := strings.TrimLeft(value, "&*!@$:-([]")
	first := skip(code, 0, identifier)
	end := skip(code, 0, identifier|dot)
	switch head, rest := code[:end], code[end:]; {
	case code == "":
		return true
	case first == 0 || is(code[0], digit) || random(head):
		return false
	case !has(rest, digit) && among(strings.TrimRight(strings.ToLower(head), "0123456789"), "str string bytes byte int uint long bool boolean any char text number object new await"):
		return true
	case rest == "":
		return only(head, letter|underscore) && (code != value || !only(head, lower)) ||
			first < end && !has(code[:first], digit) && !is(at(code, first+1), digit)
	case has(head, digit) && first == end && !strings.HasSuffix(rest, ")"):
		return false
	default:
		called := oneOf(rest[0], "([<{") && (oneOf(rest[len(rest)-1], "()]>}") || wordShare(value) > 0.5 || len(rest) < 4 || has(rest, quote))
		return called || strings.HasPrefix(rest, "::") || strings.HasPrefix(rest, "->") || strings.HasPrefix(rest, "?.") || only(rest, symbol) && oneOf(rest[0], ")]}:,;")
	}
}
