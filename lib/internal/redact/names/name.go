// Package names judges what a name or a label says about the value beside it.
package names

import (
	"iter"
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
)

// Strength is how strongly a name says that its value is a secret.
type Strength int

// The strengths, from weakest to strongest.
const (
	Unnamed Strength = iota
	// Neutral names say nothing either way. Only a value that is made like a key counts.
	Neutral
	// Hinted names, such as "key", are mostly used for other things. Only a random value counts.
	Hinted
	// Token is for what a machine makes up, which is no plain word.
	Token
	// Secret is for what either makes up, such as the key that signs sessions, which can be a long word or a phrase.
	Secret
	// Password is for what a person makes up, which can be anything.
	Password
)

// Parts yields the runs of letters in a name, split also where camel case starts a word.
func Parts(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := chars.Skip(name, 0, ^chars.Letter); i < len(name); {
			end := chars.Skip(name, i, chars.Upper)
			switch {
			case end-i <= 1:
				end = chars.Skip(name, end, chars.Lower)
			case chars.Is(chars.At(name, end), chars.Lower):
				end-- // the last capital of "APIKey" starts the next part
			}
			if !yield(name[i:end]) {
				return
			}
			i = chars.Skip(name, end, ^chars.Letter)
		}
	}
}

// Classify judges a name by its last part that says anything: DB_PASSWORD_PROD holds a password, and
// password_file does not. It leaves neutral names to Public.
func Classify(name string) Strength {
	const longest = 120
	if len(name) > longest {
		return Unnamed
	}
	found, previous := Unnamed, ""
	for part := range Parts(name) {
		switch own := classifyPart(part, previous); {
		case own != Unnamed:
			found = own
		case found == Unnamed || qualifiers.Has(strings.ToLower(part)):
		case strings.EqualFold(previous, "secret") && strings.EqualFold(part, "id"): // the password of Vault and Consul
			found = Hinted
		case found == Password && strings.EqualFold(part, "sha"): // a hash of one
		case Attributes.Has(strings.ToLower(part)):
			found = Unnamed
		default:
			found = Hinted
		}
		previous = part
	}
	return found
}

var (
	// qualifiers follow a secret's name and leave it one.
	qualifiers = chars.Words{List: "base data value val string str text plain plaintext raw hex b v hash hashed digest encrypted enc pem json txt phrase ident content " +
		"prod production staging stage dev development test live local old new current previous primary secondary confirmation confirm"}
	// Attributes follow a secret's name to name something about it.
	Attributes = chars.Words{List: "id ids name names file files path dir url uri endpoint type kind ref arn count length len size version field label " +
		"header prefix suffix pattern regex re format policy fingerprint sha checksum uid uuid etag accessor chars alphabet"}
	// Digests name values that look random and are none of anybody's secrets.
	Digests = chars.Words{List: "hash hashes digest md sum integrity commit rev revision ref tag image nonce cert certificate crt ca authority thumbprint " +
		"client tenant subscription account org zone user username guid trace request build h address peer pin resolution"}
	// secretKeys precede "key" where it is a secret.
	secretKeys = chars.Words{List: "api access secret private priv client license licence encryption encrypt signing sign master account app application " +
		"auth shared preshared subscription service admin consumer session hmac jwt crypto cipher aes deploy write ingest unseal recovery storage role webhook"}
	// OtherKeys precede "key" where it is none.
	OtherKeys = chars.Words{List: "public pub publishable cache host idempotency partition sort row object foreign site gpg pgp ssh project websocket socket recv device"}
	// otherTokens precede "token" where it grants nothing, and a caller needs to pass it on.
	otherTokens = chars.Words{List: "next page continuation pagination sync cursor csrf xsrf authenticity idempotency cancel cancellation max min num key forward backward starting request"}
)

// Public reports whether a part of a name says that its value, however random, is no secret.
func Public(name string) bool {
	for part := range Parts(name) {
		if part = strings.ToLower(part); Attributes.Has(part) || OtherKeys.Has(part) || otherTokens.Has(part) || Digests.Has(part) {
			return true
		}
	}
	return false
}

func classifyPart(part, previous string) Strength {
	var buffer [32]byte
	if len(part) < 2 || len(part) > len(buffer) {
		return Unnamed
	}
	for i := range len(part) {
		buffer[i] = part[i] | 0x20 // lower case, without the allocation that every word of a text would cost
	}
	word := buffer[:len(part)]
	ends := func(suffix string) bool {
		return len(word) >= len(suffix) && string(word[len(word)-len(suffix):]) == suffix
	}
	switch string(word) {
	case "hash":
		if strings.EqualFold(previous, "api") {
			return Token
		}
	case "phrase":
		if chars.Among(strings.ToLower(previous), "pass seed recovery") {
			return Password
		}
	case "key", "keys":
		return ClassifyKey(strings.ToLower(previous))
	case "token":
		if otherTokens.Has(strings.ToLower(previous)) {
			return Unnamed
		}
		return Token
	case "pass", "pwd", "pw":
		if previous == "" {
			return Secret
		}
		if chars.Among(strings.ToLower(previous), "proxy fastcgi uwsgi grpc first second last render") {
			return Token
		}
		return Password
	case "masterauth", "rootpw", "bindpw", "psk", "passcode", "authtok", "rocommunity", "rwcommunity",
		"passwort", "kennwort", "contrasena", "senha", "motdepasse", "wachtwoord", "haslo", "pswd", "passw", "userpwd":
		return Password
	case "pat":
		return Hinted // a pattern, as often as a personal access token
	case "auth", "authorization", "credential", "credentials", "cred", "creds", "dockerconfigjson", "dockercfg", "mnemonic", "bearer", "fernet":
		return Token
	case "cookie", "sig", "signature", "salt", "pepper", "session", "sessionid", "sid", "jwt", "tokens", "secrets", "passwords", "login", "appid", "encrypt", "hmac":
		return Hinted
	case "nopasswd", "nopassword", "bypass", "compass", "encompass", "surpass", "lowpass", "highpass", "bandpass", "multipass", "askpass", "subpass":
		return Unnamed
	}
	switch {
	case ends("password"), ends("passwd"), ends("passphrase"), ends("pass"):
		return Password
	case ends("sessionid"), ends("sessid"):
		return Hinted
	case ends("secret"):
		return Secret
	case ends("token"), ends("passwordsalt"):
		return Token
	case ends("key") && secretKeys.Has(string(word[:len(word)-len("key")])):
		return ClassifyKey(string(word[:len(word)-len("key")]))
	}
	return Unnamed
}

// ClassifyKey judges the word "key" by the word before it, which is in lower case.
func ClassifyKey(previous string) Strength {
	switch {
	case chars.Among(previous, "secret jwt signing encryption hmac preshared"):
		return Secret
	case secretKeys.Has(previous):
		return Token
	case OtherKeys.Has(previous):
		return Unnamed
	}
	return Hinted
}

// LastPart returns the last of a name's parts, in lower case.
func LastPart(name string) (last string) {
	for part := range Parts(name) {
		last = part
	}
	return strings.ToLower(last)
}
