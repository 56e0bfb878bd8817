package network

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	cdpnetwork "github.com/chromedp/cdproto/network"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

const (
	maxRequests = 1000
	// maxURL bounds a URL as it is stored. Less is shown, so that a secret is masked before it is cut.
	maxURL = 4 << 10
	// followUp is how soon a request must follow an input, or a document's answer, to count as its result.
	followUp = time.Second
	// A long poll is held open for more than pollHeld, and renewed within pollRenewed of its answer.
	pollHeld    = time.Second
	pollRenewed = 100 * time.Millisecond
	// idleTime is how long the network must have been still to be idle.
	idleTime = 500 * time.Millisecond
)

// Traffic is the latest requests, oldest first. It and its requests need their owner's lock.
type Traffic []*Request

// Recorder builds Traffic from the browser's events.
type Recorder struct {
	Traffic
	// Logins learn from each answer whether they were accepted.
	Logins Logins
	// early has the requests that the network process reported on before their page announced them.
	early Traffic
}

// Record takes an event of the Network domain, and reports whether it may change how the tab's page looks.
func (tr *Recorder) Record(tab int, e devtools.Event) bool {
	var r *Request
	if sent, ok := devtools.As(e, cdpnetwork.RequestWillBeSent); ok && Origin(sent.Request.URL) != "" {
		r = tr.add(tab, sent)
		if early := tr.early.find(r.id); early != nil && sent.RedirectResponse == nil {
			r.progress = early.progress
		}
	} else if written, ok := devtools.As(e, cdpnetwork.RequestWillBeSentExtraInfo); ok {
		tr.progressOf(written.RequestID).sent = true
	} else if headers, ok := devtools.As(e, cdpnetwork.ResponseReceivedExtraInfo); ok {
		tr.progressOf(headers.RequestID).gotHeaders = true
	} else if got, ok := devtools.As(e, cdpnetwork.ResponseReceived); ok {
		if r = tr.find(got.RequestID); r != nil {
			tr.answer(r, got.Response.Status, got.Response.Headers)
		}
	} else if finished, ok := devtools.As(e, cdpnetwork.LoadingFinished); ok {
		if r = tr.find(finished.RequestID); r != nil {
			r.done = true
			r.finished = time.Now()
		}
	} else if failed, ok := devtools.As(e, cdpnetwork.LoadingFailed); ok {
		if r = tr.find(failed.RequestID); r != nil {
			r.done = true
			if r.Status == 0 {
				r.Error = failed.ErrorText
				r.blocked = failed.BlockedReason != "" || failed.CorsErrorStatus != nil
			}
		}
	}
	return r != nil && r.shapesPage()
}

func (tr *Recorder) answer(r *Request, status int64, headers cdpnetwork.Headers) {
	r.Status = int(status)
	r.answered = time.Now()
	r.Challenge = challengeOf(status, headers)
	tr.Logins.noteAnswer(r)
}

func (tr *Recorder) progressOf(id cdpnetwork.RequestID) *progress {
	r := cmp.Or(tr.find(id), tr.early.find(id))
	if r == nil {
		r = &Request{id: id}
		tr.early.push(r)
	}
	return &r.progress
}

func (tr *Traffic) push(r *Request) { *tr = append((*tr)[max(0, len(*tr)-maxRequests+1):], r) }

func (tr *Recorder) add(tab int, sent *cdpnetwork.EventRequestWillBeSent) *Request {
	if hop := tr.find(sent.RequestID); hop != nil && sent.RedirectResponse != nil {
		tr.answer(hop, sent.RedirectResponse.Status, sent.RedirectResponse.Headers)
		hop.done = true
	}
	r := &Request{
		Method: sent.Request.Method, URL: strings.Clone(wire.Shorten(sent.Request.URL, maxURL)), Type: strings.ToLower(string(sent.Type)),
		Tab: tab, id: sent.RequestID, frame: sent.FrameID, loader: sent.LoaderID, started: time.Now(),
	}
	r.polls = tr.renews(r)
	tr.push(r)
	return r
}

// renews reports whether a new request follows at once on the answer to one like it that was long open,
// as a long poll does.
func (tr Traffic) renews(next *Request) bool {
	path, _, _ := strings.Cut(next.URL, "?")
	for _, r := range slices.Backward(tr) {
		if earlier, _, _ := strings.Cut(r.URL, "?"); earlier == path && r.Method == next.Method && r.Tab == next.Tab {
			wasHeld := r.polls || r.answered.Sub(r.started) > pollHeld
			return wasHeld && next.started.Sub(r.answered) < pollRenewed
		}
	}
	return false
}

func (tr Traffic) find(id cdpnetwork.RequestID) *Request {
	for _, r := range slices.Backward(tr) {
		if r.id == id {
			return r
		}
	}
	return nil
}

// Navigation returns the request that loaded a document, or nil.
func (tr Traffic) Navigation(loader cdp.LoaderID) *Request {
	return tr.find(cdpnetwork.RequestID(loader))
}

// FailedNavigation returns the first request for a frame's document that got no answer, or nil.
func (tr Traffic) FailedNavigation(frame cdp.FrameID) *Request {
	for _, r := range tr {
		if r.Type == "document" && r.frame == frame && r.Error != "" {
			return r
		}
	}
	return nil
}

// LastNavigation returns the latest request for a frame's document, or nil.
func (tr Traffic) LastNavigation(frame cdp.FrameID) *Request {
	for _, r := range slices.Backward(tr) {
		if r.Type == "document" && r.frame == frame {
			return r
		}
	}
	return nil
}

// NavigatingTo returns the frames that wait for a document from an origin.
func (tr Traffic) NavigatingTo(origin string) (frames []cdp.FrameID) {
	for _, r := range tr {
		if r.Type == "document" && r.Pending() && Origin(r.URL) == origin {
			frames = append(frames, r.frame)
		}
	}
	return frames
}

// Since returns the requests that started at t or later.
func (tr Traffic) Since(t time.Time) Traffic {
	i, _ := slices.BinarySearchFunc(tr, t, func(r *Request, t time.Time) int { return r.started.Compare(t) })
	return tr[i:]
}

// Abandon ends a tab's requests, except those of one document. The browser reports no end for them.
func (tr Traffic) Abandon(tab int, except cdp.LoaderID) {
	for _, r := range tr {
		if r.Tab == tab && r.loader != except {
			r.done = true
		}
	}
}

// Pending reports whether an answer may still come to any request.
func (tr Traffic) Pending() bool { return slices.ContainsFunc(tr, (*Request).Pending) }

// AwaitsScript reports whether a script that a page of a tab has asked for is still to come.
func (tr Traffic) AwaitsScript(tab int) bool {
	return slices.ContainsFunc(tr, func(r *Request) bool { return r.Tab == tab && r.Type == "script" && r.shapesPage() && !r.done })
}

// UnansweredWrites returns the writes that are pending or were cut off.
func (tr Traffic) UnansweredWrites() (writes Traffic) {
	for _, r := range tr {
		if r.isWrite() && (r.Pending() || r.cutOff()) {
			writes = append(writes, r)
		}
	}
	return writes
}

// LoadingAt reports whether any request but a long poll counts as under way at t.
func (tr Traffic) LoadingAt(t time.Time) bool {
	return slices.ContainsFunc(tr, func(r *Request) bool { return !r.polls && r.awaitedUntil().After(t) })
}

// BusyUntil is when the requests that follow from input sent to a tab stop counting as under way. A request
// that comes long after the last one that counted is the page's own, such as a poll.
func (tr Traffic) BusyUntil(tab int, sent time.Time) (until time.Time) {
	horizon := sent.Add(followUp)
	var app startup
	for _, r := range tr {
		if r.Tab != tab {
			continue
		}
		follows := !r.started.After(horizon)
		if follows && r.Type == "document" {
			app.begin(r)
			horizon = Later(horizon, r.answered.Add(followUp))
		}
		if app.continuesWith(r) || follows {
			until = Later(until, r.awaitedUntil())
		}
	}
	return until
}

// startup follows an app that loads itself in steps: its document names a script, which names others, which ask
// for data. Each step asks the app's own origin for a new path, which a poll does not.
type startup struct {
	// asked has the paths so far, for the origin of each new document.
	asked map[string]map[string]bool
	// horizon is when the next step must have begun.
	horizon time.Time
}

func (s *startup) begin(document *Request) {
	if s.asked == nil {
		s.asked = map[string]map[string]bool{}
	}
	s.asked[Origin(document.URL)] = map[string]bool{}
	s.horizon = Later(s.horizon, document.started)
}

// continuesWith reports whether a request is a step, and takes it if so.
func (s *startup) continuesWith(r *Request) bool {
	if s.asked == nil || !r.shapesPage() || r.started.After(s.horizon) {
		return false
	}
	asked := s.asked[Origin(r.URL)]
	path, _, _ := strings.Cut(r.URL, "?")
	if asked == nil || asked[path] {
		return false
	}
	asked[path] = true
	s.horizon = Later(s.horizon, Later(r.answered, r.finished).Add(followUp))
	return true
}

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Idle reports whether a tab waits for no answer, and has had no request for half a second.
func (tr Traffic) Idle(tab int) bool {
	return !slices.ContainsFunc(tr, func(r *Request) bool {
		recent := time.Since(r.started) < idleTime || time.Since(r.answered) < idleTime
		return r.Tab == tab && (recent || (r.Pending() && r.loader != ""))
	})
}
