package place

import (
	"path"
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
	"github.com/syl-tools/syl/lib/internal/redact/evidence"
	"github.com/syl-tools/syl/lib/internal/redact/looks"
	"github.com/syl-tools/syl/lib/internal/redact/names"
)

var (
	// accounts are the users that systems come with.
	accounts = chars.Words{List: "admin administrator root sa sys system sysdba postgres elastic neo4j scott oracle guest pi ubuntu vagrant minio minioadmin operator superuser"}
	// userLabels precede the name of a user.
	userLabels = chars.Words{List: "user username userid uid login logon account createuser adduser useradd -u /u /user"}
	// fillers may stand between a secret's name and its value.
	fillers = chars.Words{List: "is was to now set as -> -v value content string ascii ascii-text text plain cleartext clear simple encrypted enc cipher local remote level md5 sha sha1 sha256 aes des"}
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
	if len(word) > longest || !chars.Has(word, chars.Letter) {
		return role{}
	}
	folded := strings.ToLower(word)
	r := role{
		cue:       strings.LastIndexByte(word, '/') <= 0 && names.Cue(word) > evidence.Nowhere,
		account:   accounts.Has(folded) || looks.Email(word),
		userLabel: userLabels.Has(folded) || chars.Among(names.LastPart(word), "username login") || strings.HasSuffix(folded, "user"),
		otherKey:  names.OtherKeys.Has(folded),
		familiar:  names.FamiliarPrograms.Has(path.Base(word)),
	}
	r.password = r.cue && (names.Classify(word) == names.Password || chars.Among(strings.TrimPrefix(folded, "#"), "pass pw pwd") && word != "PWD" && word != "PASS" || strings.Contains(folded, "_pw_"))
	return r
}

// handlesData reports whether a function tests, converts or prints its arguments, which may then be any data.
func handlesData(callee string) bool {
	for part := range names.Parts(callee) {
		if chars.Among(strings.ToLower(part), "assert expect eq equal check test run decode hex fromhex unhexlify base string sprintf printf errorf fatalf print compile join path size calcobjsize") {
			return true
		}
	}
	return false
}
