package scan

import (
	"strings"
	"sync"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
	"github.com/syl-tools/syl/lib/internal/redact/looks"
	"github.com/syl-tools/syl/lib/internal/redact/names"
)

// A shape is how the tokens of one issuer look: a prefix, and then so many bytes or more of a class.
type shape struct {
	prefixes string
	body     chars.Class
	length   int
}

var shapes = [...]shape{
	// Code hosts and CI.
	{"ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", chars.Identifier, 20},
	{"glffct- glwt- glpat- gldt- glrt- glptt- glcbt- glft- gloas- glsoat- glagent- glimt- GR1348941", chars.WordByte, 20},
	{"ATATT3 ATCTT3 ATBB BBDC-", chars.URLSafe | chars.Padding | chars.Base64Sign, 28},
	{"CCIPAT_ CCIPRJ_ bkua_ bkct_ sqp_ squ_ sqa_ sgp_ bkar_ bkaa_", chars.Identifier, 36},
	// Package registries.
	{"npm_", chars.Alnum, 30},
	{"pypi-", chars.URLSafe, 50},
	{"rubygems_ CLOJARS_ oy2 AKCp cmVmdGtu", chars.Alnum, 40},
	{"dckr_pat_ dckr_oat_", chars.URLSafe, 24},
	// Clouds and hosting.
	{"AKIA ASIA", chars.Upper | chars.Digit, 16},
	{"AIza GOCSPX- 1//0", chars.URLSafe, 28},
	{"ya29.", chars.WordByte, 30},
	{"eyJwYXlsb2FkIjoi eyJhIjoi", chars.Base64Byte, 100}, // JSON in base64, for Amazon's registry and Cloudflare's tunnels
	{"ABSK bedrock-api-key-", chars.Base64Byte, 100},
	{"LTAI", chars.Alnum, 16},
	{"dop_v1_ doo_v1_ dor_v1_ dapi sbp_ nfp_ rnd_ napi_ vcp_", chars.Alnum, 28},
	{"HRKU- sb_secret_ AVNS_ pul- tskey- fo1_ pscale_tkn_ pscale_pw_ pscale_oauth_", chars.URLSafe, 16},
	{"fm1a_ fm1r_ fm2_", chars.URLSafe | chars.Base64Byte, 80},
	// Databases.
	{"md5", chars.Lower | chars.Digit, 32},
	{"SCRAM-SHA-256$4096: pbkdf2_sha256$ pbkdf2:sha256: scrypt:32768:", ^(chars.Space | chars.Quote), 60},
	// Secret stores.
	{"hvs. hvb. hvr. dp.pt. dp.st. dp.sa. dp.ct. atlasv1.", chars.WordByte, 20},
	{"AGE-SECRET-KEY-1 ops_eyJ", chars.Identifier | chars.Base64Byte, 20},
	{"SWMTKN-1- sha256~", chars.URLSafe, 43},
	{"SWMKEY-1-", chars.Base64Byte, 43},
	// Models.
	{"sk-", chars.URLSafe, 20},
	{"xai- gsk_ pplx- r8_ hf_ api_org_ pcsk_ lsv2_pt_ lsv2_sk_ tvly-", chars.Identifier, 30},
	{"nvapi-", chars.URLSafe, 40},
	// Payments and shops.
	{"sk_live_ sk_prod_ rk_prod_ sk_test_ rk_live_ rk_test_ whsec_", chars.Base64Byte, 16},
	{"shpat_ shpss_ shpca_ shppa_ sq0atp- sq0csp- FLWSECK- FLWSECK_TEST- duffel_live_ duffel_test_ shippo_live_ shippo_test_", chars.URLSafe, 22},
	{"EZAK EZTK", chars.Alnum, 54},
	{"EAAA EAAC EAAM", chars.URLSafe, 56},
	// Messages.
	{"xoxb- xoxp- xoxa- xoxe- xoxr- xoxs- xoxc- xoxd- xapp-", chars.URLSafe, 10},
	{"SG.", chars.WordByte, 60},
	{"xkeysib- xsmtpsib-", chars.URLSafe, 64},
	// Monitoring and other services.
	{"glsa_ glc_ sntrys_ sntryu_ dt0c01. eyJrIjoi", chars.TokenByte, 32},
	{"NRAK- NRII- PMAK- lin_api_ ntn_ figd_ phx_ pat-na1- pat-eu1- CFPAT- pnu_ pnb_ rdme_ p8e- fio-u- tk-us- ico- s-s4t2ud- s-s4t2af-", chars.URLSafe, 27},
}

// shapesByStart has a shape for each prefix, by its first byte.
var shapesByStart = sync.OnceValue(func() *[256][]shape {
	var table [256][]shape
	for _, s := range shapes {
		for prefix := range strings.SplitSeq(s.prefixes, " ") {
			table[prefix[0]] = append(table[prefix[0]], shape{prefix, s.body, s.length})
		}
	}
	return &table
})

// tokens finds what is a credential by its shape alone, at the start of a word or of one of its parts.
func (s *scanner) tokens(start, end int) {
	text := s.text
	if chars.At(text, start-1) == '$' {
		s.passwordHash(start, end)
	}
	if chars.At(text, start-1) == '{' && chars.At(text, end) == '}' && chars.Among(text[start:end], "SHA SSHA SSHA256 SSHA512 MD5 SMD5") { // LDAP's hashes
		if last := chars.Skip(text, end+1, chars.Base64Byte); last-end > 20 {
			s.add(start-1, last)
		}
	}
	if chars.At(text, start-1) == '{' && strings.HasPrefix(text[start:], "noop}") { // Spring's mark of a password in clear
		s.addIf(chars.Bare(text, end+1, false), names.Password, true)
	}
	if word := text[start:end]; chars.At(text, start-1) == '*' && len(word) == 40 && chars.Only(word, chars.Upper|chars.Digit) && looks.Hexadecimal(word) { // MySQL's
		s.add(start-1, end)
	}
	if chars.At(text, start-1) == '%' { // after an escape in a URL
		start = min(start+2, end)
	}
	s.twoPartToken(start, end)
	for i := start; i < end; i = chars.Skip(text[:end], chars.Skip(text[:end], i, chars.Alnum), ^chars.Alnum) {
		if last := tokenEnd(text, i); last > i {
			s.add(i, last)
			if chars.Among(text[i:i+4], "AKIA ASIA") {
				s.pairedKey(last)
			}
			i = min(last, end)
		}
	}
}

// twoPartToken finds the tokens that are an id, a sign and a key. The id ends the word text[start:end].
func (s *scanner) twoPartToken(start, end int) {
	text := s.text
	if start == end || chars.At(text, end) != ':' && chars.At(text, end) != '!' {
		return
	}
	last := chars.Skip(text[:min(len(text), end+chars.MaxValue)], end+1, chars.URLSafe)
	id, key := text[start:end], text[end+1:last]
	switch numbered := chars.Is(text[end-1], chars.Digit); {
	case numbered && strings.HasPrefix(key, "AA") && len(key) >= 33 && len(key) <= 36: // Telegram
		s.add(chars.SkipBack(text, end, chars.Digit), last)
	case len(id) == 15 && strings.HasPrefix(id, "00D") && strings.HasPrefix(key, "A") && chars.Skip(text, last, chars.WordByte)-end > 40: // Salesforce
		s.add(start, chars.Skip(text, last, chars.WordByte))
	case len(id) == 11 && strings.HasPrefix(id, "AAAA") && strings.HasPrefix(key, "APA91b"): // Firebase
		s.add(start, last)
	case len(id) == 16 && chars.Only(id, chars.Digit) && chars.At(text, start-1) == '/' && len(key) == 32 && looks.Hexadecimal(key): // Asana
		s.add(chars.SkipBack(text, start, chars.Digit|chars.Base64Sign), last)
	}
}

// tokenEnd returns the end of the token that starts at i, or i.
func tokenEnd(text string, i int) int {
	rest := text[i:]
	if length := dottedTokenLength(rest); length > 0 {
		return i + length
	}
	const shortest = 15
	near := rest[:min(len(rest), chars.MaxValue)]
	if chars.Skip(near[:min(len(near), shortest)], 0, ^chars.Space) < shortest {
		return i
	}
	for _, s := range shapesByStart()[rest[0]] {
		prefix := s.prefixes
		if rest[1] != prefix[1] || !strings.HasPrefix(rest, prefix) {
			continue
		}
		body := near[len(prefix):chars.Skip(near, len(prefix), s.body)]
		if len(body) >= s.length && issued(body) && (chars.Has(prefix, chars.Underscore|chars.Dash|chars.Dot) || len(prefix) > 4 || len(body) < 2*s.length+8) {
			return i + len(strings.TrimRight(rest[:chars.Skip(rest, len(prefix), s.body)], "."))
		}
	}
	return i
}

// issued tells a token's body from a name that starts alike, and from an example.
func issued(body string) bool {
	if looks.Random(body) {
		return true
	}
	return !looks.Placeholder(body) && (chars.Has(body, chars.Digit) && (looks.WordShare(body) < 0.8 || chars.Only(body, chars.Alnum)) || chars.Only(body, chars.Alnum) && chars.Has(body, chars.Upper) && len(body) < 24)
}

// dottedTokenLength is the length of the JSON Web Token or Discord token that starts text, or 0.
func dottedTokenLength(text string) int {
	web := strings.HasPrefix(text, "eyJ")
	if !web && !chars.OneOf(text[0], "MNO") {
		return 0
	}
	header := chars.Skip(text[:min(len(text), 2*chars.MaxValue)], 0, chars.URLSafe)
	if header < 11 || chars.At(text, header) != '.' {
		return 0
	}
	discord := header >= 24 && header <= 28 && chars.At(text, header+7) == '.' && looks.Random(text[:header])
	if !web && !discord {
		return 0
	}
	token := strings.TrimRight(text[:chars.Skip(text, header, chars.WordByte)], ".")
	if len(token)-header < 9 {
		return 0
	}
	return len(token)
}

// pairedKey masks the secret key that follows the id of an AWS key, which ends at i.
func (s *scanner) pairedKey(i int) {
	const reach, length = 120, 40
	near := s.text[:min(len(s.text), i+reach)]
	for i < len(near) {
		start := chars.Skip(near, i, ^(chars.Alnum | chars.Base64Sign))
		i = chars.Skip(s.text, start, chars.Alnum|chars.Base64Sign)
		if key := s.text[start:i]; len(key) == length && chars.Has(key, chars.Upper) && looks.Random(key) {
			s.add(start, i)
		}
	}
}

// passwordHash masks a hash in the format of crypt(3), whose scheme is text[start:end].
func (s *scanner) passwordHash(start, end int) {
	text := s.text
	if chars.At(text, end) != '$' || !chars.Among(text[start:end], "1 2a 2b 2y 5 6 7 8 9 y gy apr1 argon2i argon2id scrypt pbkdf2-sha256 P") {
		return
	}
	last := end
	for last-end < chars.MaxValue && (chars.Is(chars.At(text, last), chars.TokenByte) || chars.At(text, last) == '$' || chars.At(text, last) == ',' && chars.At(text, last+2) == '=') {
		last++
	}
	if last-end > 20 && looks.Random(strings.ReplaceAll(text[end:last], "$", "")) {
		s.add(len(strings.TrimRight(text[:start], "$")), last) // Compose and make double each dollar sign
	}
}
