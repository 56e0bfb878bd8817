package network

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	cdpnetwork "github.com/chromedp/cdproto/network"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

const (
	// MaxWait is how long a request or a page that does not finish is waited for.
	MaxWait = 10 * time.Second
	// bodyWait is how long the body of a document or of data counts as coming. Some are streams that never end.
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
	// Challenge is the login that its server asked for instead of answering, or nil.
	Challenge *Challenge

	id                cdpnetwork.RequestID
	frame             cdp.FrameID
	loader            cdp.LoaderID
	started, answered time.Time
	// finished is when the last of its body came.
	finished time.Time
	done     bool
	progress
	// blocked says that a rule of the web, such as CORS, kept it from its server or its answer from the page.
	blocked bool
	// polls says that it renews a request that the page had kept open.
	polls bool
}

// progress is how far the network process got with a request, which the page is not always told.
type progress struct {
	// sent says that an attempt wrote it to a connection, and gotHeaders that an answer began.
	sent, gotHeaders bool
}

// Line writes the request's method, masked URL and outcome.
func (r *Request) Line(mask func(string) string) string { return r.LineFrom("", mask) }

// LineFrom is Line with only the path of a URL that is of an origin.
func (r *Request) LineFrom(origin string, mask func(string) string) string {
	outcome := cmp.Or(r.Error, "pending")
	if r.Status != 0 {
		outcome = strconv.Itoa(r.Status)
	}
	address := tool.Redact(mask(r.URL))
	if strings.HasPrefix(address, origin+"/") {
		address = address[len(origin):]
	}
	return r.Method + " " + wire.Shorten(address, 200) + " " + outcome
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

// beforeSending matches the network errors that end an attempt before any byte of its request has left.
var beforeSending = regexp.MustCompile(`ERR_(CACHE_MISS|CONNECTION_(REFUSED|TIMED_OUT)|NAME_|DNS_|ADDRESS_|INTERNET_DISCONNECTED|UNSAFE_PORT|` +
	`INSUFFICIENT_RESOURCES|BLOCKED_BY_(CLIENT|ADMINISTRATOR)|CERT_|SSL_(VERSION|CLIENT_AUTH|UNRECOGNIZED)|PROXY_|SOCKS_|TUNNEL_CONNECTION)`)

// NeverSent reports whether the request failed before any of it had left. The error alone cannot say so:
// when a reused connection is cut, Chromium tries another, and reports only how that attempt failed.
func (r *Request) NeverSent() bool { return !r.sent && beforeSending.MatchString(r.Error) }

// notCutOff matches the errors of a request whose answer came and was rejected, or that the page itself gave
// up, as it does with analytics when it navigates.
var notCutOff = regexp.MustCompile(`ERR_(ABORTED|BLOCKED_BY_|\w+_REDIRECT|HTTP_RESPONSE_CODE_FAILURE|\w+_AUTH_(CREDENTIALS|SCHEME)|RESPONSE_HEADERS_(MULTIPLE|TOO_BIG))`)

// cutOff reports whether the request may have left, and its answer never came. Chromium has many names for a
// broken connection, so every error counts that is not known to mean something else.
func (r *Request) cutOff() bool {
	rejected := r.gotHeaders && r.Error == "net::ERR_FAILED" // as a redirect is that the page has forbidden
	return r.Error != "" && !r.blocked && !rejected && !r.NeverSent() && !notCutOff.MatchString(r.Error)
}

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
	case r.answered.IsZero(), r.Type == "script", r.Type == "stylesheet":
		return r.started.Add(MaxWait)
	}
	return r.answered.Add(bodyWait)
}
