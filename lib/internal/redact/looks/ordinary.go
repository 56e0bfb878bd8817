package looks

import (
	"errors"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
	"github.com/syl-tools/syl/lib/internal/redact/names"
)

// StandIn reports whether a value is spelled from a word that examples use for a secret, as "p@ssword1" is.
func StandIn(value string) bool {
	if unescaped, err := url.PathUnescape(value); err == nil {
		value = unescaped
	}
	for _, word := range []string{"sword", "passw", " pass", "secret", "token", "key"} {
		if strings.Contains(strings.ToLower(value), word) && WordShare(value) > 0.55 && !strings.ContainsAny(value, "!#") {
			return true
		}
	}
	return false
}

// Label reports whether a value only names a secret, as "new_password" and "X-Api-Key" do.
func Label(value string) bool {
	if !chars.Only(strings.TrimSuffix(value, ":"), chars.Letter|chars.Underscore|chars.Dash|chars.Dot|chars.Blank|chars.Base64Sign) || Random(value) {
		return false
	}
	for part := range names.Parts(value) {
		if chars.Among(strings.ToLower(part), "password passwd passphrase pass pwd pw secret secrets token tokens key auth credentials cookie") {
			return true
		}
	}
	return false
}

// Number reports whether a value is an integer or a decimal fraction.
func Number(value string) bool {
	_, err := strconv.ParseFloat(value, 64)
	return (err == nil || errors.Is(err, strconv.ErrRange)) && (chars.Has(value, chars.Dot) || !chars.Has(value, chars.Letter))
}

// Version recognizes what a manifest gives for a package such as "jsonwebtoken".
func Version(value string) bool {
	number := strings.TrimLeft(value, "^~=<>v ")
	major := chars.Skip(number, 0, chars.Digit)
	return major > 0 && major < 4 && chars.At(number, major) == '.' && (chars.Is(chars.At(number, major+1), chars.Digit) || chars.At(number, major+1) == 'x')
}

// Mask stands where a secret was.
const Mask = "[redacted]"

// Placeholder reports whether a value stands for a secret that is elsewhere, or for none.
func Placeholder(value string) bool {
	if !chars.Has(value, chars.Alnum|chars.Foreign) || strings.HasPrefix(value, Mask) || Reference(value) || Location(value) || date(value) || rules(value) {
		return true
	}
	if Random(value) {
		return false
	}
	folded := strings.ToLower(value)
	if chars.Among(folded, "null nil none true false yes no on off undefined empty required optional string redacted hidden masked todo n/a "+
		"auto always never default prompt ask stdin read write inherit include omit same-origin enabled disabled "+
		"ok success failed failure denied valid invalid expired missing changeme change-me change_me") {
		return true
	}
	for part := range names.Parts(value) {
		if chars.Among(strings.ToLower(part), "your placeholder example here dummy fake redacted") {
			return true
		}
	}
	return strings.Contains(folded, "xxxx") || strings.Contains(value, "***") || strings.Contains(value, "...") || strings.ContainsAny(value, "…•")
}

// rules recognizes what a form's field is checked against, or the choices for it: "required|min:8".
func rules(value string) bool {
	first, _, several := strings.Cut(value, "|")
	first, _, _ = strings.Cut(first, ":")
	return several && len(first) >= 3 && chars.Only(first, chars.Lower|chars.Underscore) && !Random(value) && WordShare(value) > 0.7
}

func date(value string) bool {
	_, err := time.Parse(time.DateOnly, value[:min(len(value), len(time.DateOnly))])
	return err == nil
}

// Reference recognizes variables, templates and format verbs.
func Reference(value string) bool {
	for _, opening := range []string{"${", "$(", "{{", "#{", "%(", "%{", "<%", "{%"} {
		if i := strings.Index(value, opening); i == 0 || (i > 0 && strings.ContainsAny(value[i:], "})>") && WordShare(value) > 0.5) {
			return true
		}
	}
	first, last, rest := value[0], value[len(value)-1], value[1:]
	switch first {
	case '$':
		name := strings.TrimPrefix(rest, "env:")
		return chars.Only(name, chars.Upper|chars.Digit|chars.Underscore) || chars.Only(name, chars.Letter|chars.Underscore|chars.Dot) && !Random(name)
	case '%':
		return last == '%' || !chars.Is(chars.At(value, 2), chars.Alnum)
	case '<', '{', '[', '(':
		return (strings.ContainsAny(rest, ">}])") || chars.Only(rest, chars.Letter)) && !Random(value)
	case '@', '_':
		return last == first && chars.Only(rest[:max(len(rest)-1, 0)], chars.Upper|chars.Underscore)
	}
	return false
}

// Location recognizes a path or a URL. A password in a URL is found on its own.
func Location(value string) bool {
	if scheme := chars.Skip(value, 0, chars.Lower|chars.Digit); scheme > 0 && strings.HasPrefix(value[scheme:], "://") || strings.HasPrefix(value, "arn:") {
		return true
	}
	path := strings.TrimLeft(value, ".~")
	extension := value[strings.LastIndexByte(value, '.')+1:]
	if extension != value && chars.Among(extension, "pem key crt json txt yaml yml p12 pfx jks creds js go py html") {
		return true
	}
	return chars.At(path, 0) == '/' && chars.Only(path, chars.WordByte|chars.Base64Sign) && (!Random(path) || chars.Only(path, ^chars.Upper))
}

// Email reports whether a value ends in an @ and a domain.
func Email(value string) bool {
	_, domain, _ := strings.Cut(value, "@")
	return chars.Has(domain, chars.Dot) && chars.Only(domain, chars.WordByte)
}

// technical reports whether a value starts as the numbered names of machines, releases and formats do.
func technical(value string) bool {
	for part := range names.Parts(value) {
		return chars.Among(strings.ToLower(part), "server host node worker web db app build backup release version cluster instance vm eth ethernet loopback tunnel vlan port office "+
			"ubuntu debian centos rhel fedora alpine windows win linux python java jdk openjdk php postgres mysql "+
			"sha md aes rsa ed ecdsa hs rs es hmac chacha poly ipv pbkdf bcrypt pkcs argon base utf iso rfc http tls oauth int uint float x amd arm")
	}
	return false
}

// Inflected reports whether a plain word reads as part of a sentence, as "expired" and "policy" do.
func Inflected(word string) bool {
	for ending := range strings.SplitSeq("ed ing ion ions ly ble ent ect ory ive ity ient ite ful less icy ance ence ate ates ure ures ers ays al", " ") {
		if strings.HasSuffix(word, ending) {
			return true
		}
	}
	return chars.Among(word, "username anonymous localhost plaintext invalid mismatch strength database settings history expires changes contains matches without")
}

// Capitalized is a single word as a form shows it, such as "Passwort".
func Capitalized(value string) bool {
	return chars.Is(value[0], chars.Upper) && chars.Only(value[1:], chars.Lower|chars.Foreign)
}

// Numbered reports whether a value is a name with one digit in it, as "libxml2" and "asn1Spec" are.
func Numbered(value string) bool {
	first := chars.Skip(value, 0, chars.Letter)
	return chars.Is(chars.At(value, first), chars.Digit) && chars.Only(value[first+1:], chars.Letter) && WordShare(value) > 0.7
}
