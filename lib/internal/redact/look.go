package redact

import (
	"net/url"
	"strings"
)

// evidence is how strongly the surroundings of a value say that it is a secret. The more a value looks made
// up, the less evidence it needs.
type evidence int

const (
	nowhere evidence = iota
	// possible is a place where secrets occur among other values: an argument, or a setting.
	possible
	// likely is a line, a block or a text that is about credentials.
	likely
	// expected is where a password belongs, such as after a user's name.
	expected
	// evident leaves no doubt, so that even a plain word is a password.
	evident
	never
)

// passwordSigns are what people and generators add to a password.
const passwordSigns = "!@#$%^&*?~"

// needs returns the evidence with which a value counts as a secret.
func needs(value string) evidence {
	switch {
	case len(value) > 20 && among(value[:7], "sha256- sha384- sha512-"):
		return never
	case strings.Contains(value, "23456789"): // an alphabet
		return evident
	case len(value) < 6 || value[0] == '-' && len(value) < 20 || has(value, foreign|space):
		return never
	case only(value, lower) || only(value, upper) && len(value) < 16:
		if len(value) >= 16 && surprise(value) > len(value)*3/2 {
			return likely
		}
		return evident
	case strings.ContainsAny(value, passwordSigns):
		return signedNeeds(value)
	case uuid(value):
		return expected
	case len(value) == 66 && strings.HasPrefix(value, "0x") && hexadecimal(value[2:]):
		return likely
	case technical(value) && strings.Contains(value, "/") && len(value) < 32: // ed25519/KEYID
		return never
	case grouped(value):
		if len(value) >= 19 && !has(value, lower) {
			return possible
		} else if len(value) >= 19 {
			return likely
		}
		return expected
	case has(value, dot):
		if last := value[strings.LastIndexByte(value, '.')+1:]; len(last) >= 12 && only(value, wordByte) && random(value) {
			return likely
		}
	case len(value) >= 12 && only(value, urlSafe|base64Byte) && surprise(value) >= max(12, len(value)*2/3) && (len(value) < 16 || random(value)):
		return keyNeeds(value)
	case len(value) > 20 && wordShare(value) > 0.7, classify(value) == hinted && wordShare(value) > 0.2: // a name with a number in it
	case chosen(value), len(value) >= 8 && only(value, alnum) && has(value, digit) && has(value, letter) && surprise(value) > 8 && !technical(value):
		if wordAndNumber(value) || scrambled(value) {
			return likely
		}
		return expected
	case has(value, digit) && has(value, upper) && has(value, lower) && only(value, urlSafe) && !technical(value),
		len(value) >= 12 && hexadecimal(value), len(value) >= 8 && only(value, letter) && has(value[1:], upper) && surprise(value) > 0:
		return expected
	}
	return evident
}

// keyNeeds grades a random value. Digests and ids are mostly written in one case, or after a prefix.
func keyNeeds(value string) evidence {
	body := value[strings.IndexAny(value, "_-")+1:]
	prefix := value[:len(value)-len(body)]
	prefixed := len(prefix) > 2 && only(prefix, lower|underscore|dash)
	switch {
	case has(body, upper) && has(body, lower) && !prefixed:
		return possible
	case has(value, upper) || len(value) >= 20 && only(body, alnum):
		return likely
	}
	return expected
}

// signedNeeds grades a value with a sign, which may also be an address, a format, a pattern or code.
func signedNeeds(value string) evidence {
	switch {
	case len(value) < 8 || len(value) > 64 || !has(value, letter) || email(value) || escaped(value) || strings.Contains(value, `\`):
		return never
	case len(value) >= 12 && has(value, upper) && has(value, lower) && has(value, digit) && !strings.ContainsAny(value, "./") && surprise(value) >= len(value)/2:
		if strings.ContainsAny(value[1:], "!#^*&") {
			return nowhere
		}
		return possible
	case !is(value[0], letter) && !strings.HasSuffix(value, "!") || strings.ContainsAny(value, "./"):
		return evident
	case exclaimed(value):
		return nowhere
	case has(value, digit) && has(value, upper) && has(value, lower):
		return possible
	}
	return expected
}

// escaped reports whether a value's only signs are those of URL encoding.
func escaped(value string) bool {
	_, err := url.PathUnescape(value)
	return err == nil && only(strings.ReplaceAll(value, "%", ""), wordByte|base64Sign) && wordShare(value) > 0.5
}

// grouped reports whether a value is written as licence keys and recovery codes are, in groups of one length.
func grouped(value string) bool {
	size := strings.IndexByte(value, '-')
	if size < 4 || size > 6 || (len(value)+1)%(size+1) != 0 || !only(value, alnum|dash) || !has(value, letter) {
		return false
	}
	for i := range len(value) {
		if (value[i] == '-') != (i%(size+1) == size) {
			return false
		}
	}
	return surprise(value) > 0 || len(value) >= 19 && has(value, digit) && wordShare(value) < 0.5
}

// commitID reports whether a value is written as git's are.
func commitID(value string) bool { return len(value) == 40 && hexadecimal(value) }

// wordAndNumber reports whether a value is as "Summer2024" is.
func wordAndNumber(value string) bool {
	word := strings.TrimRight(value, "0123456789")
	return len(word) >= 4 && len(value)-len(word) >= 2 && capitalized(word)
}

// exclaimed reports whether a value ends as many passwords do and little else: a word, a number and an exclamation mark.
func exclaimed(value string) bool {
	return len(value) >= 8 && is(value[0], letter) && only(value, wordByte|symbol) && strings.HasSuffix(value, "!") && has(value, digit) && has(value, lower) && !technical(value)
}

func email(value string) bool {
	_, domain, _ := strings.Cut(value, "@")
	return has(domain, dot) && only(domain, wordByte)
}

// technical reports whether a value starts as the numbered names of machines, releases and formats do.
func technical(value string) bool {
	for part := range parts(value) {
		return among(strings.ToLower(part), "server host node worker web db app build backup release version cluster instance vm eth ethernet loopback tunnel vlan port office "+
			"ubuntu debian centos rhel fedora alpine windows win linux python java jdk openjdk php postgres mysql "+
			"sha md aes rsa ed ecdsa hs rs es hmac chacha poly ipv pbkdf bcrypt pkcs argon base utf iso rfc http tls oauth int uint float x amd arm")
	}
	return false
}
