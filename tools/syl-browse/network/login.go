package network

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/chromedp/cdproto/fetch"
	cdpnetwork "github.com/chromedp/cdproto/network"

	"github.com/syl-tools/syl/lib/wire"
)

// The codes of a server's challenge that had no login for an answer, or a wrong one.
const (
	CodeLoginWanted  wire.Code = "login_required"
	CodeLoginRefused wire.Code = "login_refused"
)

// Login is a name and password for HTTP authentication.
type Login struct{ User, Password string }

var (
	schemePrefix = regexp.MustCompile(`^\w+://`)
	// userAndPassword splits a URL's login at its first colon outside a {{secret:NAME}}.
	userAndPassword = regexp.MustCompile(`(?s)^((?:\{\{[^{}]*\}\}|[^:])*):?(.*)@$`)
)

// CutLogin returns a URL without its user:password@, and that login, or nil if it has none. The URL may lack its scheme.
func CutLogin(address string) (string, *Login) {
	scheme := schemePrefix.FindString(address)
	written, host, path := splitAuthority(address[len(scheme):])
	if len(written) <= len("@") {
		return address, nil
	}
	parts := userAndPassword.FindStringSubmatch(written)
	return scheme + host + path, &Login{unescape(parts[1]), unescape(parts[2])}
}

// unescape leaves a text with a stray % as it is.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// Challenge is a server's request for a login, in a scheme that the browser speaks.
type Challenge struct{ Scheme, Realm string }

var (
	challengeScheme = regexp.MustCompile(`(?im)(?:^|,)\s*(Basic|Digest|NTLM)(?:[ ,].*|$)`)
	challengeRealm  = regexp.MustCompile(`(?i)\brealm\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*))`)
)

func challengeOf(status int64, headers cdpnetwork.Headers) *Challenge {
	if status != http.StatusUnauthorized {
		return nil
	}
	for name, value := range headers {
		offer := challengeScheme.FindStringSubmatch(fmt.Sprint(value))
		if offer == nil || !strings.EqualFold(name, "WWW-Authenticate") {
			continue
		}
		c := &Challenge{Scheme: offer[1]}
		if realm := challengeRealm.FindStringSubmatch(offer[0]); realm != nil {
			c.Realm = wire.Shorten(realm[1]+realm[2], maxURL)
		}
		return c
	}
	return nil
}

// Logins are those that a session was given, each for one origin. The zero value has none. It needs its owner's lock.
type Logins struct{ byOrigin map[string]*givenLogin }

type givenLogin struct {
	Login
	// offered has the URL of each request that it was offered to, until the server accepts it.
	offered map[fetch.RequestID]string
	// accepted says that it has worked at some time, and refused that it did not the last time.
	accepted, refused bool
}

// Give sets the login of an origin. The browser goes on sending one that works, and cannot be told to forget
// it, so that one cannot be replaced.
func (l *Logins) Give(origin string, login Login) error {
	old := l.byOrigin[origin]
	switch {
	case old == nil || !old.accepted || old.refused:
	case old.Login == login:
		return nil
	default:
		return wire.Errorf(wire.CodeBusy, "the browser has another login for %s, and keeps it until it closes", origin).
			WithHint("close it first, or give another session name")
	}
	if l.byOrigin == nil {
		l.byOrigin = map[string]*givenLogin{}
	}
	l.byOrigin[origin] = &givenLogin{Login: login, offered: map[fetch.RequestID]string{}}
	return nil
}

// Has reports whether the origin of a URL was given a login.
func (l *Logins) Has(address string) bool { return l.byOrigin[Origin(address)] != nil }

// AllTried reports whether each login has been accepted or refused. The browser repeats an accepted one by itself.
func (l *Logins) AllTried() bool {
	for _, given := range l.byOrigin {
		if !given.accepted && !given.refused {
			return false
		}
	}
	return true
}

// Offer returns the login with which to answer a challenge, or nil. No request gets it twice, and once a login
// that never worked has been refused, none gets it: servers lock an account after a few tries.
func (l *Logins) Offer(asked *fetch.EventAuthRequired) *Login {
	given := l.byOrigin[Origin(asked.AuthChallenge.Origin)]
	if given == nil || asked.AuthChallenge.Source == fetch.AuthChallengeSourceProxy {
		return nil
	}
	if _, again := given.offered[asked.RequestID]; again {
		delete(given.offered, asked.RequestID)
		given.refused = true
		return nil
	}
	if given.refused && !given.accepted {
		return nil
	}
	if len(given.offered) >= maxRequests {
		clear(given.offered)
	}
	given.offered[asked.RequestID] = wire.Shorten(asked.Request.URL, maxURL)
	return &given.Login
}

func (l *Logins) noteAnswer(r *Request) {
	if len(l.byOrigin) == 0 || r.Status == http.StatusUnauthorized {
		return
	}
	given := l.byOrigin[Origin(r.URL)]
	if given == nil {
		return
	}
	waiting := len(given.offered)
	maps.DeleteFunc(given.offered, func(_ fetch.RequestID, address string) bool { return address == r.URL })
	if len(given.offered) < waiting {
		given.accepted, given.refused = true, false
	}
}

// Explain says what the server of a request with a Challenge wants, and how to give it.
func (l *Logins) Explain(r *Request, mask func(string) string) *wire.Error {
	origin := Origin(r.URL)
	kind := fmt.Sprintf("HTTP %s, realm %q", r.Challenge.Scheme, wire.Shorten(mask(r.Challenge.Realm), 100))
	if given := l.byOrigin[origin]; given != nil && given.refused {
		return wire.Errorf(CodeLoginRefused, "%s refused the login (%s)", origin, kind).WithHint("open it with the right user and password")
	}
	return wire.Errorf(CodeLoginWanted, "%s asks for a login (%s)", origin, kind).
		WithHint("open it with user and password; the password can be a {{secret:NAME}}")
}
