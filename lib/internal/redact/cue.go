package redact

import (
	"path"
	"strings"
)

// The words by which the surroundings of a value are judged, besides the names of secrets.
const (
	// topics are about credentials, without naming one.
	topics = "auth authenticate authentication oauth login signin logon bind credential credentials creds secrets passwords tokens apikeys " +
		"encrypt decrypt crypt hmac jwt jwk signer signing fernet unlock unseal obscure keyring keystore keychain wifi wlan wpa radius tacacs isakmp " +
		"otp totp mfa mnemonic seed pin community createuser license licence webhook dsn priv enroll activate activation sasl backupcodes recoverycodes wallet"
	// accounts are the users that systems come with.
	accounts = "admin administrator root sa sys system sysdba postgres elastic neo4j scott oracle guest pi ubuntu vagrant minio minioadmin operator superuser"
	// userLabels precede the name of a user.
	userLabels = "user username userid uid login logon account createuser adduser useradd -u /u /user"
	// fillers may stand between a secret's name and its value.
	fillers = "is was to now set as -> -v value content string ascii ascii-text text plain cleartext clear simple encrypted enc cipher local remote level md5 sha sha1 sha256 aes des"
	// familiar programs take their passwords in known ways, and many ids and numbered names as arguments.
	familiar = "git gh docker podman kubectl helm psql pg_dump pg_restore createdb ssh scp rsync chown chgrp chmod mkdir cp mv rm ls cd ln tar grep sed awk find install " +
		"go cargo npm npx yarn pip make gcc cc clang ld apt apt-get systemctl journalctl aws az gcloud terraform ps kill su usermod mysql mysqldump tmux mktemp"
	// otherLabels precede values that are no secrets, as attributes and digests do.
	otherLabels = "for by from at in on of job task run pod container hostname database db schema table bucket region realm provider model namespace " +
		"service app title description message class method mode algorithm alg ssid email mail author owner group role etag serial session release metadata order since"
)

// role is what a word says about the words after it.
type role struct {
	// cue says that it is about credentials, and password that it names one.
	cue, password bool
	// account is a user's name, and userLabel precedes one.
	account, userLabel bool
	// otherKey makes a following "key" no secret, and familiar is a well-known program.
	otherKey, familiar bool
}

func roleOf(word string) role {
	const longest = 120
	if len(word) > longest || !has(word, letter) {
		return role{}
	}
	folded := strings.ToLower(word)
	r := role{
		cue:       strings.LastIndexByte(word, '/') <= 0 && cueOf(word) > nowhere,
		account:   among(folded, accounts) || email(word),
		userLabel: among(folded, userLabels) || among(lastPart(word), "username login") || strings.HasSuffix(folded, "user"),
		otherKey:  among(folded, otherKeys),
		familiar:  among(path.Base(word), familiar),
	}
	r.password = r.cue && (classify(word) == passwordName || among(strings.TrimPrefix(folded, "#"), "pass pw pwd") && word != "PWD" && word != "PASS" || strings.Contains(folded, "_pw_"))
	return r
}

// handlesData reports whether a function tests, converts or prints its arguments, which may then be any data.
func handlesData(callee string) bool {
	for part := range parts(callee) {
		if among(strings.ToLower(part), "assert expect eq equal check test run decode hex fromhex unhexlify base string sprintf printf errorf fatalf print compile join path size calcobjsize") {
			return true
		}
	}
	return false
}

// cueOf returns the evidence that a word gives for the values around it.
func cueOf(word string) evidence {
	name := classify(word)
	if name > hinted {
		return expected
	}
	found, previous := nowhere, ""
	for part := range parts(word) {
		switch part = strings.ToLower(part); {
		case among(part, topics), among(previous+part, topics), strings.HasPrefix(part, "snmp"), name == hinted && among(part, "key keys cookie salt pepper sessionid pat"):
			found = likely
		case among(part, attributes), among(part, "provider method mode algorithm realm"):
			found = nowhere
		case classifyPart(part, previous) == passwordName:
			found = likely
		}
		previous = part
	}
	return found
}

// namesOther reports whether a label says that its value is no secret.
func namesOther(label string) bool {
	if at(label, 0) == '-' && len(label) == 2 {
		return false
	}
	if among(label, "n x y kid x5c x5t") { // the public fields of a JSON Web Key
		return true
	}
	last := lastPart(label)
	return among(last, attributes) || among(last, digests) || among(last, otherLabels) || among(last, otherKeys) ||
		among(last, "key keys token") || strings.HasSuffix(last, "id") && len(last) > 4 || strings.HasPrefix(label, "ssh-") || strings.HasPrefix(label, "ecdsa-")
}

// plainPassword reports whether a value that does not look made up can still be a password.
func plainPassword(value string) bool {
	return (len(value) >= 8 || has(value, digit)) && has(value, lower) && (only(value, alnum) || only(value, wordByte|symbol) && has(value, digit) || only(value, base64Byte) && surprise(value) > 0) &&
		!capitalized(value) && !inflected(value) && !label(value) && !technical(value) && !version(value)
}

// inflected reports whether a plain word reads as part of a sentence, as "expired" and "policy" do.
func inflected(word string) bool {
	for ending := range strings.SplitSeq("ed ing ion ions ly ble ent ect ory ive ity ient ite ful less icy ance ence ate ates ure ures ers ays al", " ") {
		if strings.HasSuffix(word, ending) {
			return true
		}
	}
	return among(word, "invalid mismatch strength database settings history expires changes contains matches without")
}
