package redact

import "strings"

// A shape is how the tokens of one issuer look: a prefix, and then so many bytes or more of a class.
type shape struct {
	prefixes string
	body     class
	length   int
}

var shapes = [...]shape{
	// Code hosts and CI.
	{"ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", identifier, 20},
	{"glffct- glwt- glpat- gldt- glrt- glptt- glcbt- glft- gloas- glsoat- glagent- glimt- GR1348941", wordByte, 20},
	{"ATATT3 ATCTT3 ATBB BBDC-", urlSafe | padding | base64Sign, 28},
	{"CCIPAT_ CCIPRJ_ bkua_ bkct_ sqp_ squ_ sqa_ sgp_ bkar_ bkaa_", identifier, 36},
	// Package registries.
	{"npm_", alnum, 30},
	{"pypi-", urlSafe, 50},
	{"rubygems_ CLOJARS_ oy2 AKCp cmVmdGtu", alnum, 40},
	{"dckr_pat_ dckr_oat_", urlSafe, 24},
	// Clouds and hosting.
	{"AKIA ASIA", upper | digit, 16},
	{"AIza GOCSPX- 1//0", urlSafe, 28},
	{"ya29.", wordByte, 30},
	{"eyJwYXlsb2FkIjoi eyJhIjoi", base64Byte, 100}, // JSON in base64, for Amazon's registry and Cloudflare's tunnels
	{"ABSK bedrock-api-key-", base64Byte, 100},
	{"LTAI", alnum, 16},
	{"dop_v1_ doo_v1_ dor_v1_ dapi sbp_ nfp_ rnd_ napi_ vcp_", alnum, 28},
	{"HRKU- sb_secret_ AVNS_ pul- tskey- fo1_ pscale_tkn_ pscale_pw_ pscale_oauth_", urlSafe, 16},
	{"fm1a_ fm1r_ fm2_", urlSafe | base64Byte, 80},
	// Databases.
	{"md5", lower | digit, 32},
	{"SCRAM-SHA-256$4096: pbkdf2_sha256$ pbkdf2:sha256: scrypt:32768:", ^(space | quote), 60},
	// Secret stores.
	{"hvs. hvb. hvr. dp.pt. dp.st. dp.sa. dp.ct. atlasv1.", wordByte, 20},
	{"AGE-SECRET-KEY-1 ops_eyJ", identifier | base64Byte, 20},
	{"SWMTKN-1- sha256~", urlSafe, 43},
	{"SWMKEY-1-", base64Byte, 43},
	// Models.
	{"sk-", urlSafe, 20},
	{"xai- gsk_ pplx- r8_ hf_ api_org_ pcsk_ lsv2_pt_ lsv2_sk_ tvly-", identifier, 30},
	{"nvapi-", urlSafe, 40},
	// Payments and shops.
	{"sk_live_ sk_prod_ rk_prod_ sk_test_ rk_live_ rk_test_ whsec_", base64Byte, 16},
	{"shpat_ shpss_ shpca_ shppa_ sq0atp- sq0csp- FLWSECK- FLWSECK_TEST- duffel_live_ duffel_test_ shippo_live_ shippo_test_", urlSafe, 22},
	{"EZAK EZTK", alnum, 54},
	{"EAAA EAAC EAAM", urlSafe, 56},
	// Messages.
	{"xoxb- xoxp- xoxa- xoxe- xoxr- xoxs- xoxc- xoxd- xapp-", urlSafe, 10},
	{"SG.", wordByte, 60},
	{"xkeysib- xsmtpsib-", urlSafe, 64},
	// Monitoring and other services.
	{"glsa_ glc_ sntrys_ sntryu_ dt0c01. eyJrIjoi", tokenByte, 32},
	{"NRAK- NRII- PMAK- lin_api_ ntn_ figd_ phx_ pat-na1- pat-eu1- CFPAT- pnu_ pnb_ rdme_ p8e- fio-u- tk-us- ico- s-s4t2ud- s-s4t2af-", urlSafe, 27},
}

// shapesByStart lets nearly every word be passed over after one lookup of its first two bytes.
var shapesByStart = func() (table [128][128 / 8]byte) {
	for _, s := range shapes {
		for prefix := range strings.SplitSeq(s.prefixes, " ") {
			table[prefix[0]][prefix[1]/8] |= 1 << (prefix[1] % 8)
		}
	}
	return table
}()

// tokens finds what is a credential by its shape alone, at the start of a word or of one of its parts.
func (s *scanner) tokens(start, end int) {
	text := s.text
	if at(text, start-1) == '$' {
		s.passwordHash(start, end)
	}
	if at(text, start-1) == '{' && at(text, end) == '}' && among(text[start:end], "SHA SSHA SSHA256 SSHA512 MD5 SMD5") { // LDAP's hashes
		if last := skip(text, end+1, base64Byte); last-end > 20 {
			s.add(start-1, last)
		}
	}
	if word := text[start:end]; at(text, start-1) == '*' && len(word) == 40 && only(word, upper|digit) && hexadecimal(word) { // MySQL's
		s.add(start-1, end)
	}
	if at(text, start-1) == '%' { // after an escape in a URL
		start = min(start+2, end)
	}
	if at(text, end) == ':' && is(text[end-1], digit) && strings.HasPrefix(text[end:], ":AA") { // a Telegram bot's
		if last := skip(text, end+1, urlSafe); last-end > 33 && last-end < 38 {
			s.add(end+1, last)
		}
	}
	for i := start; i < end; i = skip(text[:end], skip(text[:end], i, alnum), ^alnum) {
		if last := tokenEnd(text, i); last > i {
			s.add(i, last)
			if among(text[i:i+4], "AKIA ASIA") {
				s.pairedKey(last)
			}
			i = min(last, end)
		}
	}
}

// tokenEnd returns the end of the token that starts at i, or i.
func tokenEnd(text string, i int) int {
	rest := text[i:]
	if length := dottedTokenLength(rest); length > 0 {
		return i + length
	}
	if len(rest) < 2 || rest[0]|rest[1] >= 128 || shapesByStart[rest[0]][rest[1]/8]&(1<<(rest[1]%8)) == 0 {
		return i
	}
	near := rest[:min(len(rest), maxValue)]
	if skip(near, 0, tokenByte) < len("sha256") {
		return i
	}
	for _, s := range shapes {
		for prefix := range strings.SplitSeq(s.prefixes, " ") {
			if !strings.HasPrefix(rest, prefix) {
				continue
			}
			body := near[len(prefix):skip(near, len(prefix), s.body)]
			if len(body) >= s.length && issued(body) && (has(prefix, underscore|dash|dot) || len(prefix) > 4 || len(body) < 2*s.length+8) {
				return i + len(strings.TrimRight(rest[:skip(rest, len(prefix), s.body)], "."))
			}
		}
	}
	return i
}

// issued tells a token's body from a name that starts alike, and from an example.
func issued(body string) bool {
	if random(body) {
		return true
	}
	return !placeholder(body) && (has(body, digit) && (wordShare(body) < 0.8 || only(body, alnum)) || only(body, alnum) && has(body, upper) && len(body) < 24)
}

// dottedTokenLength is the length of the JSON Web Token or Discord token that starts text, or 0.
func dottedTokenLength(text string) int {
	web := strings.HasPrefix(text, "eyJ")
	if !web && !oneOf(text[0], "MNO") {
		return 0
	}
	header := skip(text[:min(len(text), 2*maxValue)], 0, urlSafe)
	if header < 11 || at(text, header) != '.' {
		return 0
	}
	discord := header >= 24 && header <= 28 && at(text, header+7) == '.' && random(text[:header])
	if !web && !discord {
		return 0
	}
	token := strings.TrimRight(text[:skip(text, header, wordByte)], ".")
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
		start := skip(near, i, ^(alnum | base64Sign))
		i = skip(s.text, start, alnum|base64Sign)
		if key := s.text[start:i]; len(key) == length && has(key, upper) && random(key) {
			s.add(start, i)
		}
	}
}

// passwordHash masks a hash in the format of crypt(3), whose scheme is text[start:end].
func (s *scanner) passwordHash(start, end int) {
	text := s.text
	if at(text, end) != '$' || !among(text[start:end], "1 2a 2b 2y 5 6 7 8 9 y gy apr1 argon2i argon2id scrypt pbkdf2-sha256 P") {
		return
	}
	last := end
	for last-end < maxValue && (is(at(text, last), tokenByte) || at(text, last) == '$' || at(text, last) == ',' && at(text, last+2) == '=') {
		last++
	}
	if last-end > 20 && random(strings.ReplaceAll(text[end:last], "$", "")) {
		s.add(len(strings.TrimRight(text[:start], "$")), last) // Compose and make double each dollar sign
	}
}
