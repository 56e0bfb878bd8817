package scan

import (
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
	"github.com/syl-tools/syl/lib/internal/redact/looks"
	"github.com/syl-tools/syl/lib/internal/redact/names"
)

// address finds the credentials in an address: scheme://user:password@host, a webhook's path, and the
// user:password@tcp(host) and user/password@host of MySQL and Oracle.
func (s *scanner) address(start, end int) {
	text := s.text
	switch word := text[start:end]; {
	case strings.HasPrefix(text[end:], "://"):
		s.userInfo(end + len("://"))
	case chars.At(text, end) == '(' && chars.At(text, start-1) == '@' && chars.Among(word, "tcp unix"):
		line := chars.Before(text, start-1)
		user := chars.SkipBack(line, len(line), ^(chars.Space | chars.Quote))
		if _, password, ok := strings.Cut(line[user:], ":"); ok {
			s.addIf(chars.Span{Start: start - 1 - len(password), End: start - 1}, names.Password, true)
		}
	case word == "thin" && chars.At(text, end) == ':':
		s.after(chars.Bare(text, end+1, false), "/", "@")
	case chars.At(text, end) == '/' && chars.Has(word, chars.Dot):
		s.webhook(word, end)
	}
}

// after masks the password that follows sign in a value, up to the last stop if one is named.
func (s *scanner) after(value chars.Span, sign, stop string) {
	content := s.text[value.Start:value.End]
	if i := strings.LastIndex(content, stop); i >= 0 {
		content = content[:i]
	}
	if user, _, ok := strings.Cut(content, sign); ok && !strings.Contains(user, "/") {
		s.addIf(chars.Span{Start: value.Start + len(user) + len(sign), End: value.Start + len(content)}, names.Password, true)
	}
}

// userInfo judges what precedes the host in a URL whose authority starts at i.
func (s *scanner) userInfo(i int) {
	user, password := credentialsOfURL(s.text[i:])
	example := chars.Among(strings.ToLower(user), "user username") && chars.Among(strings.ToLower(password), "password pass passwd pwd")
	if password != "" && !example {
		s.addIf(chars.Span{Start: i + len(user) + 1, End: i + len(user) + 1 + len(password)}, names.Password, true)
	}
	if len(user) >= 20 && chars.Only(user, chars.URLSafe) && looks.Random(user) && (password == "" || chars.Among(password, "x-oauth-basic x")) {
		s.add(i, i+len(user))
	}
}

// credentialsOfURL takes the text after "://". People leave signs in passwords unescaped, so the
// host starts after the last @ that is not clearly in a path.
func credentialsOfURL(rest string) (user, password string) {
	const longest = 4 * chars.MaxValue
	rest = rest[:min(len(rest), longest)]
	rest, _, _ = strings.Cut(rest[:chars.Skip(rest, 0, ^(chars.Space|chars.Quote))], "://")
	sign := strings.IndexByte(rest, '@')
	if sign < 0 {
		return "", ""
	}
	authority, _, _ := strings.Cut(rest[sign:], "/")
	user, password, _ = strings.Cut(rest[:sign+strings.LastIndexByte(authority, '@')], ":")
	port := chars.Skip(password, 0, chars.Digit)
	if strings.ContainsAny(user, "/?#[") || (chars.OneOf(chars.At(password, port), "/?#,") && (port > 1 || strings.HasPrefix(password, "/"))) {
		return "", ""
	}
	return user, password
}

// HasURLPassword reports whether any URL in a value has a password.
func HasURLPassword(value string) bool {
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
	near := s.text[:min(len(s.text), i+chars.MaxValue)]
	for chars.At(near, i) == '/' {
		end := chars.Skip(near, i+1, chars.URLSafe)
		if part := near[i+1 : end]; len(part) >= 20 && !chars.Only(part, chars.Digit) && !looks.Placeholder(part) {
			s.add(i+1, end)
		}
		if i = end; chars.At(near, i) == '@' {
			i = chars.Skip(near, i+1, chars.URLSafe)
		}
	}
}

func isScheme(word string) bool {
	return chars.Among(strings.ToLower(word), "bearer basic token apikey api-key key bot ssws splunk negotiate ntlm oauth sharedkey geniekey dpop")
}

// header judges the credentials of HTTP, if the name that ends at i starts any, and reports whether it did.
func (s *scanner) header(t setting, i int) bool {
	text, name := s.text, strings.ToLower(t.word)
	if name == "bearer" && chars.Is(chars.At(text, i), chars.Blank) {
		start := chars.Skip(text, i, chars.Blank)
		value := chars.Bare(text, start, false)
		content := text[start:value.End]
		return len(content) >= 16 && (looks.Mixed(content) || looks.Random(content)) && s.addIf(value, names.Token, false)
	}
	sign, i := assignment(text, chars.Skip(text, i, chars.Blank))
	if sign == "" {
		return false
	}
	i = chars.Skip(text, i, chars.Blank|chars.Quote)
	switch {
	case strings.HasSuffix(name, "authorization"):
		scheme := chars.Skip(text, i, chars.URLSafe)
		if !isScheme(text[i:scheme]) || !chars.Is(chars.At(text, scheme), chars.Blank) {
			return strings.HasPrefix(text[i:], "AWS4-") // its signature has a name of its own
		}
		value := chars.Bare(text, chars.Skip(text, scheme, chars.Blank), false)
		s.addIf(value, names.Token, !chars.Only(text[value.Start:value.End], chars.Lower))
		return true
	case name == "cookie" || name == "set-cookie":
		return s.cookies(i)
	}
	return false
}

// cookies masks those of the cookies at i that can be a session's, and reports whether there were any.
func (s *scanner) cookies(i int) (found bool) {
	for text := s.text; ; found = true {
		equals := chars.Skip(text, i, chars.WordByte)
		if equals == i || chars.At(text, equals) != '=' || chars.Is(chars.At(text, equals+1), chars.Space|chars.Padding) {
			return found
		}
		end := equals + 1
		for !chars.Is(chars.At(text, end), chars.Space|chars.Quote) && !chars.OneOf(text[end], `;\`) {
			end++
		}
		if value := text[equals+1 : end]; isSession(text[i:equals], value) {
			s.addIf(chars.Span{Start: equals + 1, End: end}, names.Token, false)
		}
		if chars.At(text, end) != ';' {
			return true
		}
		i = chars.Skip(text, end+1, chars.Blank)
	}
}

func isSession(name, value string) bool {
	if chars.Among(strings.ToLower(name), "domain path") || strings.HasPrefix(name, "__utm") {
		return false
	}
	return looks.Random(value) || (names.Classify(name) > names.Unnamed && len(value) >= 8 && looks.Scrambled(value))
}
