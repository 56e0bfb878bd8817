package names

import (
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
	"github.com/syl-tools/syl/lib/internal/redact/evidence"
)

// The words by which the surroundings of a value are judged, besides the names of secrets.
var (
	// topics are about credentials, without naming one.
	topics = chars.Words{List: "auth authenticate authentication oauth login signin logon bind credential credentials creds secrets passwords tokens apikeys " +
		"encrypt decrypt crypt hmac jwt jwk signer signing fernet unlock unseal obscure keyring keystore keychain wifi wlan wpa radius tacacs isakmp " +
		"otp totp mfa mnemonic seed pin community createuser license licence webhook dsn priv enroll activate activation sasl backupcodes recoverycodes wallet"}
	// FamiliarPrograms take their passwords in known ways, and many ids and numbered names as arguments.
	FamiliarPrograms = chars.Words{List: "git gh docker podman kubectl helm psql pg_dump pg_restore createdb ssh scp rsync chown chgrp chmod mkdir cp mv rm ls cd ln tar grep sed awk find install " +
		"go cargo npm npx yarn pip make gcc cc clang ld apt apt-get systemctl journalctl aws az gcloud terraform ps kill su usermod mysql mysqldump tmux mktemp"}
	// otherLabels precede values that are no secrets, as attributes and digests do.
	otherLabels = chars.Words{List: "for by from at in on of job task run pod container hostname database db schema table bucket region realm provider model namespace " +
		"service app title description message class method mode algorithm alg ssid email mail author owner group role etag serial session release metadata order since"}
)

// Cue returns the evidence that a word gives for the values around it.
func Cue(word string) evidence.Level {
	name := Classify(word)
	if name > Hinted {
		return evidence.Expected
	}
	found, previous := evidence.Nowhere, ""
	for part := range Parts(word) {
		part = strings.ToLower(part)
		switch {
		case topics.Has(part), topics.Has(previous + part), strings.HasPrefix(part, "snmp"), name == Hinted && chars.Among(part, "key keys cookie salt pepper sessionid pat"):
			found = evidence.Likely
		case found > evidence.Nowhere && (Attributes.Has(part) || chars.Among(part, "provider method mode algorithm realm")):
			found = evidence.Nowhere
		case classifyPart(part, previous) == Password:
			found = evidence.Likely
		}
		previous = part
	}
	return found
}

// OtherLabel reports whether a label says that its value is no secret.
func OtherLabel(label string) bool {
	if chars.At(label, 0) == '-' && len(label) == 2 {
		return false
	}
	if chars.Among(label, "n x y kid x5c x5t") { // the public fields of a JSON Web Key
		return true
	}
	last := LastPart(label)
	return Attributes.Has(last) || Digests.Has(last) || otherLabels.Has(last) || OtherKeys.Has(last) ||
		chars.Among(last, "key keys token") || strings.HasSuffix(last, "id") && len(last) > 4 || strings.HasPrefix(label, "ssh-") || strings.HasPrefix(label, "ecdsa-")
}
