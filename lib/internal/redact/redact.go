// Package redact masks secrets in derived text, such as command output and errors.
package redact

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Mask replaces a secret.
const Mask = "[redacted]"

type span struct{ start, end int }

// A rule masks the last group that took part in each match. It is compiled and run only when the
// lower-cased text holds one of its cues, which keeps regexp off the path of nearly every call.
type rule struct {
	cues    []string
	pattern func() *regexp.Regexp
}

func newRule(cues, pattern string) rule {
	return rule{strings.Fields(cues), sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
}

const (
	nameCues = "passw passphrase secret token api_key api-key apikey access_key access-key private_key private-key key-data _pwd \"auth dockerconfig"
	// secretName ends a name, so that token_count and secretName are left alone.
	secretName = `(?:passw(?:or)?d|passphrase|secret|token|api[_-]?key|(?:access|private|secret)[_-]?key|key-data|_pwd|dockerconfigjson)`
	// gap is blank space in a shell command, line continuations included, raw or JSON-escaped.
	gap = `(?:[ \t]|\\\r?\n|\\\\(?:\\r)?\\n)`
	// newline is raw, or JSON-escaped any number of times.
	newline = `(?:\r?\n|(?:\\+r)?\\+n)`
	// word is a shell value: quoted, or bare and perhaps continued on the next line.
	word = `(?:"((?:[^"\\]|\\[\s\S])+)"|'([^']+)'|\\"((?:[^"\\]|\\[^"])+)\\"|((?:\\\r?\n|\\[^\sn"]|[^\s"'\\&;|$])(?:\\\r?\n|\\[^\sn"]|[^\s"'\\&;|])*))`
	// options is what may lie between a program and one of its options.
	options = `(?:` + gap + `+[^\s;&|\\]+)*?` + gap + `+`
	keyTag  = `[A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----`
)

var urlPassword = newRule("://", `[a-zA-Z][a-zA-Z0-9+.-]*://[^\s/:@"']*:([^\s/"']+)@`)

var rules = []rule{
	urlPassword,
	newRule("private", `-----BEGIN`+keyTag+`([\s\S]*?)-----END`+keyTag),
	// A key that was cut short, by head or by tail.
	newRule("private", `-----BEGIN`+keyTag+`((?:(?:\s|\\[rn])+(?:[A-Za-z0-9+/=]{16,}|[\w-]+: \S+))+)`),
	newRule("private", `((?:[A-Za-z0-9+/=]{16,}(?:\s|\\[rn])+)+(?:[A-Za-z0-9+/=]*(?:\s|\\[rn])+)?)-----END`+keyTag),
	newRule("sk- sk_ rk_ xai- ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xox npm_ hf_ pypi- hvs. age-secret",
		`(?:\b|\\[nrt])(sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}|xai-\w{20,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|`+
			`xox[abeprs]-[\w-]{10,}|npm_[A-Za-z0-9]{30,}|hf_[A-Za-z0-9]{30,}|pypi-[\w-]{50,}|hvs\.[\w-]{20,}|AGE-SECRET-KEY-1\w{20,})`),
	newRule("akia asia aiza eyj", `((?:AKIA|ASIA)[0-9A-Z]{16}\b|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`),
	newRule("authorization", `(?i)authorization\\*["']?[ \t]*[:=][ \t]*\\*["']?(?:(?:bearer|basic|token|digest)[ \t]+([^\s"'\\$][^\s"'\\]*)|([\w.~+/=-]{16,}))`),
	newRule("bearer", `(?i)\bbearer[ \t]+([\w.~+/=-]{16,})`),
	newRule(nameCues, `(?i)--[\w-]*`+secretName+`(?:=|`+gap+`+)`+word),
	newRule("mysql mariadb", `\b(?:mysql|mariadb)[\w-]*`+options+`-p`+word),
	newRule("sshpass", `\bsshpass`+gap+`+-p`+gap+`*`+word),
	newRule("curl", `\bcurl`+options+`(?:-u|--user)`+gap+`+["']?[^\s:"']*:([^\s"'$\\][^\s"'\\]*)`),
	// Files with a syntax of their own: .netrc, .pgpass, redis.conf, wp-config.php and XML.
	newRule("login", `(?m)(?:^|\bmachine[ \t]+\S+|\bdefault)[ \t]*\blogin[ \t]+\S+\s+password[ \t]+("[^"\n]+"|\S+)`),
	newRule(":5432: :5433: :6432: :*:", `(?m)^[^\s:]+:(?:\*|\d{4}):[^\s:]+:[^\s:]+:((?:[^\s:\\]|\\.)+)\r?$`),
	newRule("requirepass masterauth", `(?m)(?:^[ \t]*|--)(?:requirepass|masterauth)[ \t]+`+word),
	newRule("define", `(?i)\bdefine ?\( *["']\w*(?:`+secretName+`|_key|_salt)["'] *, *`+word),
	newRule("</passw </secret </token </apikey", `(?i)<`+secretName+`>([^<\s$][^<\n]*)</`),
	// The hashes of /etc/shadow and htpasswd.
	newRule(":$", `:(\$(?:1|2[aby]|5|6|7|y|gy|apr1)\$[\w./=$]{20,})`),
	newRule(nameCues, `(?i)`+secretName+`=(?:=[^\s]*|`+word+`)`),
	// In capitals these are variables' names. In prose and code they are too common.
	newRule("_pass= _key= _pat= _dsn= _cookie= _credential", `\b[A-Z0-9_]+_(?:PASS|KEY|PAT|DSN|COOKIE|CREDENTIALS?)=`+word),
	// JSON, plain or escaped, and quoted values in YAML, TOML and source code.
	newRule(nameCues, `(?i)(?:`+secretName+`["']?|"auth")[ \t]*[:=][ \t]*(?:"((?:[^"\\\n]|\\.)+)"|'([^'\n]+)')`),
	newRule(nameCues, `(?i)(?:`+secretName+`(?:\\+")?|"auth\\+")[ \t]*:[ \t]*\\+"((?:[^"\\\n]|\\+[^"\\])+)\\+"`),
	// YAML, INI and headers: a bare value that runs to the end of the line, or of a quoted string.
	newRule(nameCues, `(?im)`+secretName+`(?::|[ \t]+=)[ \t]+([^\s"'|>{\[$\\][^\s"'\\(),;]{3,})[ \t]*(?:\r?$|\\+[rn]|["'#])`),
	// YAML folds a long value onto the next line.
	newRule(nameCues, `(?im)`+secretName+`:[ \t]*`+newline+` +([\w.+/=-]{16,})[ \t]*(?:\r?$|\\+[rn"]|")`),
}

// blockHeader starts a YAML block scalar, in plain text or inside a JSON string.
var blockHeader = newRule(nameCues, `(?i)`+secretName+`:[ \t]*(?:[|>]|\\+u003e)[+\d-]{0,2}[ \t]*(?:#[^\r\n\\]*)?(`+newline+`)( +)`)

// encodedPEM is a PEM file in base64, as in a Kubernetes secret, where only its content says what it is.
var encodedPEM = newRule("ls0tls1crudjti", `LS0tLS1CRUdJTi[A-Za-z0-9+/]{34,}(?:`+newline+` *[A-Za-z0-9+/]{16,})*=*`)

func hasURLPassword(value string) bool { return urlPassword.pattern().MatchString(value) }

// String masks the secrets in s.
func String(s string) string { return Part(s, 0, len(s)) }

// Part masks the secrets in s[from:to], even those that lie partly outside it.
func Part(s string, from, to int) string { return apply(s, find(s), from, to) }

// Known masks only the credentials of this process's environment and env file. It is for text, such
// as a screen, that must otherwise stay exact.
func Known(s string) string { return apply(s, literals(s), 0, len(s)) }

// ForApproval is String for a command that a person must judge. It masks nothing that holds shell
// syntax or several words, since a command could hide there by posing as a password.
func ForApproval(s string) string {
	spans := slices.DeleteFunc(find(s), func(secret span) bool {
		return strings.ContainsAny(s[secret.start:secret.end], "$`;|&<>()\n\t ")
	})
	return apply(s, append(spans, literals(s)...), 0, len(s))
}

func literals(s string) []span {
	var spans []span
	for _, secret := range slices.Concat(known(), learnt()) {
		for at := 0; ; {
			i := strings.Index(s[at:], secret)
			if i < 0 {
				break
			}
			at += i + len(secret)
			spans = append(spans, span{at - len(secret), at})
		}
	}
	return spans
}

func find(s string) []span {
	spans := literals(s)
	lower := strings.ToLower(s)
	matches := func(r rule) [][]int {
		if !slices.ContainsFunc(r.cues, func(cue string) bool { return strings.Contains(lower, cue) }) {
			return nil
		}
		return r.pattern().FindAllStringSubmatchIndex(s, -1)
	}
	for _, r := range rules {
		for _, m := range matches(r) {
			for i := len(m) - 2; i >= 2; i -= 2 {
				if m[i] >= 0 {
					spans = append(spans, span{m[i], m[i+1]})
					break
				}
			}
		}
	}
	end := 0
	for _, m := range matches(blockHeader) {
		if m[0] >= end { // a header inside a block is masked with it
			end = blockEnd(s, m[1], s[m[2]:m[3]], s[m[4]:m[5]])
			spans = append(spans, span{m[1], end})
		}
	}
	for _, m := range matches(encodedPEM) {
		if label, _ := base64.StdEncoding.DecodeString(s[m[0]:][:48]); bytes.Contains(label, []byte("PRIVATE")) {
			spans = append(spans, span{m[0], m[1]})
		}
	}
	return spans
}

// blockEnd returns where the lines that start at the given indent end, or the JSON string that holds them.
func blockEnd(s string, at int, newline, indent string) int {
	escaped := newline[0] == '\\'
	for ; at < len(s); at++ {
		switch rest := s[at:]; {
		case strings.HasPrefix(rest, newline):
			for strings.HasPrefix(rest, newline) {
				rest = rest[len(newline):]
			}
			if !strings.HasPrefix(rest, indent) {
				return at
			}
			at = len(s) - len(rest)
		case escaped && rest[0] == '\\':
			at++
		case escaped && (rest[0] == '"' || rest[0] == '\n'):
			return at
		}
	}
	return len(s)
}

// apply returns s[from:to] with every span masked, even one that lies partly outside.
func apply(s string, spans []span, from, to int) string {
	if len(spans) == 0 {
		return s[from:to]
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	at, masking := from, false
	for _, secret := range spans {
		if secret.end <= at || secret.start >= to {
			continue
		}
		if secret.start > at || !masking {
			out.WriteString(s[at:max(at, secret.start)])
			out.WriteString(Mask)
		}
		at, masking = min(secret.end, to), true
	}
	out.WriteString(s[at:to])
	return out.String()
}
