package redact

import (
	"slices"
	"strings"
)

// address finds the credentials in an address: scheme://user:password@host, a webhook's path, and the
// user:password@tcp(host) and user/password@host of MySQL and Oracle.
func (s *scanner) address(start, end int) {
	text := s.text
	switch word := text[start:end]; {
	case strings.HasPrefix(text[end:], "://"):
		s.userInfo(end + len("://"))
	case at(text, end) == '(' && at(text, start-1) == '@' && among(word, "tcp unix"):
		line := before(text, start-1)
		user := skipBack(line, len(line), ^(space | quote))
		if _, password, ok := strings.Cut(line[user:], ":"); ok {
			s.addIf(span{start - 1 - len(password), start - 1}, passwordName, true)
		}
	case word == "thin" && at(text, end) == ':':
		s.after(bare(text, end+1, false), "/", "@")
	case at(text, end) == '/' && has(word, dot):
		s.webhook(word, end)
	}
}

// after masks the password that follows sign in a value, up to the last stop if one is named.
func (s *scanner) after(value span, sign, stop string) {
	content := s.text[value.start:value.end]
	if i := strings.LastIndex(content, stop); i >= 0 {
		content = content[:i]
	}
	if user, _, ok := strings.Cut(content, sign); ok && !strings.Contains(user, "/") {
		s.addIf(span{value.start + len(user) + len(sign), value.start + len(content)}, passwordName, true)
	}
}

// userInfo judges what precedes the host in a URL whose authority starts at i.
func (s *scanner) userInfo(i int) {
	user, password := credentialsOfURL(s.text[i:])
	if password != "" {
		s.addIf(span{i + len(user) + 1, i + len(user) + 1 + len(password)}, passwordName, true)
	}
	if len(user) >= 20 && only(user, urlSafe) && random(user) && (password == "" || among(password, "x-oauth-basic x")) {
		s.add(i, i+len(user))
	}
}

// credentialsOfURL takes the text after "://". People leave signs in passwords unescaped, so the
// host starts after the last @ that is not clearly in a path.
func credentialsOfURL(rest string) (user, password string) {
	const longest = 4 * maxValue
	rest = rest[:min(len(rest), longest)]
	rest, _, _ = strings.Cut(rest[:skip(rest, 0, ^(space|quote))], "://")
	sign := strings.IndexByte(rest, '@')
	if sign < 0 {
		return "", ""
	}
	authority, _, _ := strings.Cut(rest[sign:], "/")
	user, password, _ = strings.Cut(rest[:sign+strings.LastIndexByte(authority, '@')], ":")
	port := skip(password, 0, digit)
	if strings.ContainsAny(user, "/?#[") || (oneOf(at(password, port), "/?#,") && (port > 1 || strings.HasPrefix(password, "/"))) {
		return "", ""
	}
	return user, password
}

func hasURLPassword(value string) bool {
	for _, rest := range strings.Split(value, "://")[1:] {
		if _, password := credentialsOfURL(rest); password != "" {
			return true
		}
	}
	return false
}

// webhook masks the end of a path at i that is all that is needed to use a service.
func (s *scanner) webhook(host string, i int) {
	keyed := slices.ContainsFunc([]string{".webhook.office.com", ".infura.io", ".alchemy.com", ".quiknode.pro", "hc-ping.com"}, func(domain string) bool {
		return strings.HasSuffix(host, domain)
	})
	if !keyed && !strings.HasPrefix(host, "hooks.") && !strings.HasPrefix(s.text[i:], "/api/webhooks/") {
		return
	}
	near := s.text[:min(len(s.text), i+maxValue)]
	for at(near, i) == '/' {
		end := skip(near, i+1, urlSafe)
		if part := near[i+1 : end]; len(part) >= 20 && !only(part, digit) && !placeholder(part) {
			s.add(i+1, end)
		}
		if i = end; at(near, i) == '@' {
			i = skip(near, i+1, urlSafe)
		}
	}
}

func isScheme(word string) bool {
	return among(strings.ToLower(word), "bearer basic token apikey api-key key bot ssws splunk negotiate ntlm oauth sharedkey geniekey dpop")
}

// header judges the credentials of HTTP, if the name that ends at i starts any, and reports whether it did.
func (s *scanner) header(t setting, i int) bool {
	text, name := s.text, strings.ToLower(t.word)
	if name == "bearer" && is(at(text, i), blank) {
		start := skip(text, i, blank)
		value := bare(text, start, false)
		content := text[start:value.end]
		return len(content) >= 16 && (mixed(content) || random(content)) && s.addIf(value, tokenName, false)
	}
	sign, i := assignment(text, skip(text, i, blank))
	if sign == "" {
		return false
	}
	i = skip(text, i, blank|quote)
	switch {
	case strings.HasSuffix(name, "authorization"):
		scheme := skip(text, i, urlSafe)
		if !isScheme(text[i:scheme]) || !is(at(text, scheme), blank) {
			return strings.HasPrefix(text[i:], "AWS4-") // its signature has a name of its own
		}
		value := bare(text, skip(text, scheme, blank), false)
		s.addIf(value, tokenName, !only(text[value.start:value.end], lower))
		return true
	case name == "cookie" || name == "set-cookie":
		return s.cookies(i)
	}
	return false
}

// cookies masks those of the cookies at i that can be a session's, and reports whether there were any.
func (s *scanner) cookies(i int) (found bool) {
	for text := s.text; ; found = true {
		equals := skip(text, i, wordByte)
		if equals == i || at(text, equals) != '=' || is(at(text, equals+1), space|padding) {
			return found
		}
		end := equals + 1
		for !is(at(text, end), space|quote) && !oneOf(text[end], `;\`) {
			end++
		}
		if value := text[equals+1 : end]; isSession(text[i:equals], value) {
			s.addIf(span{equals + 1, end}, tokenName, false)
		}
		if at(text, end) != ';' {
			return true
		}
		i = skip(text, end+1, blank)
	}
}

func isSession(name, value string) bool {
	if among(strings.ToLower(name), "domain path") || strings.HasPrefix(name, "__utm") {
		return false
	}
	return random(value) || (classify(name) > unnamed && len(value) >= 8 && scrambled(value))
}
