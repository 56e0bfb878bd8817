package redact

import (
	"iter"
	"strings"
)

// naming is how strongly a name says that its value is a secret.
type naming int

const (
	unnamed naming = iota
	// neutral names say nothing either way. Only a value that is made like a key counts.
	neutral
	// hinted names, such as "key", are mostly used for other things. Only a random value counts.
	hinted
	// tokenName is for what a machine makes up, which is no plain word.
	tokenName
	// passwordName is for what a person makes up, which can be anything.
	passwordName
)

// parts yields the runs of letters in a name, split also where camel case starts a word.
func parts(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := skip(name, 0, ^letter); i < len(name); {
			end := skip(name, i, upper)
			switch {
			case end-i <= 1:
				end = skip(name, end, lower)
			case is(at(name, end), lower):
				end-- // the last capital of "APIKey" starts the next part
			}
			if !yield(name[i:end]) {
				return
			}
			i = skip(name, end, ^letter)
		}
	}
}

// classify judges a name by its last part that says anything: DB_PASSWORD_PROD holds a password, and
// password_file does not. It leaves neutral names to public.
func classify(name string) naming {
	const longest = 120
	if len(name) > longest {
		return unnamed
	}
	found, previous := unnamed, ""
	for part := range parts(name) {
		switch own := classifyPart(part, previous); {
		case own != unnamed:
			found = own
		case found == unnamed || among(strings.ToLower(part), qualifiers):
		case strings.EqualFold(previous, "secret") && strings.EqualFold(part, "id"): // the password of Vault and Consul
			found = hinted
		case found == passwordName && strings.EqualFold(part, "sha"): // a hash of one
		case among(strings.ToLower(part), attributes):
			found = unnamed
		default:
			found = hinted
		}
		previous = part
	}
	return found
}

const (
	// qualifiers follow a secret's name and leave it one.
	qualifiers = "base data value val string str text plain plaintext raw hex b v hash hashed digest encrypted enc pem json txt phrase ident content " +
		"prod production staging stage dev development test live local old new current previous primary secondary confirmation confirm"
	// attributes follow a secret's name to name something about it.
	attributes = "id ids name names file files path dir url uri endpoint type kind ref arn count length len size version field label " +
		"header prefix suffix pattern regex re format policy fingerprint sha checksum uid uuid etag accessor chars alphabet"
	// digests name values that look random and are none of anybody's secrets.
	digests = "hash hashes digest md sum integrity commit rev revision ref tag image nonce cert certificate crt ca authority thumbprint " +
		"client tenant subscription account org zone user username guid trace request build h address peer pin resolution"
	// secretKeys and otherKeys precede "key".
	secretKeys = "api access secret private priv client license licence encryption encrypt signing sign master account app application " +
		"auth shared preshared subscription service admin consumer session hmac jwt crypto cipher aes deploy write ingest unseal recovery storage role webhook"
	otherKeys = "public pub publishable cache host idempotency partition sort row object foreign site gpg pgp ssh project websocket socket recv device"
	// otherTokens precede "token" where it grants nothing, and a caller needs to pass it on.
	otherTokens = "next page continuation pagination sync cursor csrf xsrf authenticity idempotency cancel cancellation max min num key forward backward starting request"
)

// public reports whether a part of a name says that its value, however random, is no secret.
func public(name string) bool {
	for part := range parts(name) {
		if among(strings.ToLower(part), attributes+" "+otherKeys+" "+otherTokens+" "+digests) {
			return true
		}
	}
	return false
}

func classifyPart(part, previous string) naming {
	var buffer [32]byte
	if len(part) < 2 || len(part) > len(buffer) {
		return unnamed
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
			return tokenName
		}
	case "phrase":
		if among(strings.ToLower(previous), "pass seed recovery") {
			return passwordName
		}
	case "key", "keys":
		return classifyKey(strings.ToLower(previous))
	case "token":
		if among(strings.ToLower(previous), otherTokens) {
			return unnamed
		}
		return tokenName
	case "pass", "pwd", "pw":
		if previous == "" || among(strings.ToLower(previous), "proxy fastcgi uwsgi grpc first second last render") {
			return tokenName
		}
		return passwordName
	case "masterauth", "rootpw", "bindpw", "psk", "passcode", "authtok", "rocommunity", "rwcommunity",
		"passwort", "kennwort", "contrasena", "senha", "motdepasse", "wachtwoord", "haslo", "pswd", "passw":
		return passwordName
	case "pat":
		return hinted // a pattern, as often as a personal access token
	case "auth", "authorization", "credential", "credentials", "cred", "creds", "dockerconfigjson", "dockercfg", "mnemonic", "bearer", "fernet":
		return tokenName
	case "cookie", "sig", "signature", "salt", "pepper", "session", "sessionid", "sid", "jwt", "tokens", "secrets", "passwords", "login", "appid", "encrypt", "hmac":
		return hinted
	case "nopasswd", "nopassword", "bypass", "compass", "encompass", "surpass", "lowpass", "highpass", "bandpass", "multipass", "askpass", "subpass":
		return unnamed
	}
	switch {
	case ends("password"), ends("passwd"), ends("passphrase"), ends("pass"):
		return passwordName
	case ends("sessionid"), ends("sessid"):
		return hinted
	case ends("secret"), ends("token"), ends("passwordsalt"):
		return tokenName
	case ends("key") && among(string(word[:len(word)-len("key")]), secretKeys):
		return tokenName
	}
	return unnamed
}

func classifyKey(previous string) naming {
	switch {
	case among(previous, secretKeys):
		return tokenName
	case among(previous, otherKeys):
		return unnamed
	}
	return hinted
}

func lastPart(name string) (last string) {
	for part := range parts(name) {
		last = part
	}
	return strings.ToLower(last)
}
