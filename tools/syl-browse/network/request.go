package network

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/chromedp/cdproto/cdp"
	cdpnetwork "github.com/chromedp/cdproto/network"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

const (
	// MaxWait is how long a request or a page that does not finish is waited for.
	MaxWait = 10 * time.Second
	// bodyWait is how long a response's body counts as coming. Some are streams that never end.
	bodyWait = 500 * time.Millisecond
)

// Request is one request of a page. Its headers and body are never kept.
type Request struct {
	Method, URL string
	// Type is the kind of resource in lower case, such as "document" or "xhr".
	Type   string
	Status int
	// Error is Chromium's reason, if the request failed with no status.
	Error string
	// Tab is the number of the tab that made it.
	Tab int

	id                cdpnetwork.RequestID
	frame             cdp.FrameID
	loader            cdp.LoaderID
	started, answered time.Time
	done              bool
	// polls says that it renews a request that the page had kept open.
	polls bool
}

// Line writes the request's method, masked URL and outcome.
func (r *Request) Line(mask func(string) string) string {
	outcome := cmp.Or(r.Error, "pending")
	if r.Status != 0 {
		outcome = strconv.Itoa(r.Status)
	}
	return r.Method + " " + wire.Shorten(tool.Redact(mask(r.URL)), 200) + " " + outcome
}

// Failed reports whether the request ended in an error, of the server or of the network.
func (r *Request) Failed() bool { return r.Status >= 400 || r.Error != "" }

// ByScript reports whether the page's script made the request.
func (r *Request) ByScript() bool { return r.Type == "fetch" || r.Type == "xhr" }

// Pending reports whether an answer may still come.
func (r *Request) Pending() bool { return !r.done && !r.Answered() }

// Answered reports whether the request has an answer.
func (r *Request) Answered() bool { return !r.answered.IsZero() }

// AnsweredAfter reports whether the request has an answer, which came after t.
func (r *Request) AnsweredAfter(t time.Time) bool { return r.answered.After(t) }

// beforeSending matches the network errors that come before any byte of a request has left.
var beforeSending = regexp.MustCompile(`ERR_(CACHE_MISS|CONNECTION_REFUSED|NAME_|ADDRESS_|UNSAFE_PORT|BLOCKED_BY_CLIENT|CERT_|PROXY_CONNECTION|SOCKS_|TUNNEL_CONNECTION)`)

// NeverSent reports whether the request failed before any of it had left.
func (r *Request) NeverSent() bool { return beforeSending.MatchString(r.Error) }

// cutOff matches the network errors of a request that left, and whose answer never came. A request that
// the page itself gave up, as it does with analytics when it navigates, is not among them.
var cutOff = regexp.MustCompile(`ERR_(EMPTY_RESPONSE|CONNECTION_(RESET|CLOSED|ABORTED)|TIMED_OUT|NETWORK_CHANGED|INVALID_HTTP_RESPONSE|(HTTP2|QUIC)_PROTOCOL_ERROR)`)

// isWrite reports whether the request may change something on its server. Beacons and polls do not count.
func (r *Request) isWrite() bool {
	safe := slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, r.Method)
	return !safe && !r.polls && r.shapesPage()
}

// shapesPage reports whether the page may look different once the request is answered. A worker's
// script, which has no loader, is never reported finished to the page.
func (r *Request) shapesPage() bool {
	return r.loader != "" && slices.Contains([]string{"document", "xhr", "fetch", "script", "stylesheet"}, r.Type)
}

// awaitedUntil is when the request stops counting as under way.
func (r *Request) awaitedUntil() time.Time {
	switch {
	case r.done || !r.shapesPage():
		return time.Time{}
	case r.answered.IsZero():
		return r.started.Add(MaxWait)
	}
	return r.answered.Add(bodyWait)
}
