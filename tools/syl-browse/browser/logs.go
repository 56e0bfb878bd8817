package browser

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
	"github.com/syl-tools/syl/tools/syl-browse/outline"
)

const (
	maxLogged = 1000
	// maxKept bounds an entry as it is stored. Less is shown, so that a secret is masked before it is cut.
	maxKept, maxShown = 4 << 10, 1 << 10
)

func shortURL(address string) string { return outline.Shorten(address, maxShown) }

// Request is one request of a page. Its headers and body are never kept.
type Request struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	Type   string `json:"type"`
	Status int    `json:"status,omitempty"`
	Error  string `json:"error,omitempty"`

	id                network.RequestID
	tab               *tab
	frame             cdp.FrameID
	loader            cdp.LoaderID
	started, answered time.Time
	done              bool
}

func (r Request) masked(mask func(string) string) Request {
	r.URL = outline.Shorten(tool.Redact(mask(r.URL)), 200)
	return r
}

func (r Request) line() string {
	outcome := cmp.Or(r.Error, "pending")
	if r.Status != 0 {
		outcome = strconv.Itoa(r.Status)
	}
	return r.Method + " " + r.URL + " " + outcome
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
		return r.started.Add(slowest)
	}
	return r.answered.Add(bodyWait)
}

// traffic is the latest requests, oldest first.
type traffic []*Request

func (tr traffic) find(id network.RequestID) *Request {
	for _, r := range slices.Backward(tr) {
		if r.id == id {
			return r
		}
	}
	return nil
}

func (tr traffic) since(t time.Time) traffic {
	i, _ := slices.BinarySearchFunc(tr, t, func(r *Request, t time.Time) int { return r.started.Compare(t) })
	return tr[i:]
}

// abandon ends a tab's requests, but for those of one document: no word comes of the rest.
func (tr traffic) abandon(t *tab, except cdp.LoaderID) {
	for _, r := range tr {
		if r.tab == t && r.loader != except {
			r.done = true
		}
	}
}

func (b *Browser) onNetwork(t *tab, e devtools.Event) {
	var r *Request
	if sent, ok := devtools.As(e, network.RequestWillBeSent); ok && originOf(sent.Request.URL) != "" {
		if hop := b.traffic.find(sent.RequestID); hop != nil && sent.RedirectResponse != nil {
			hop.Status, hop.answered, hop.done = int(sent.RedirectResponse.Status), time.Now(), true
		}
		r = &Request{
			Method: sent.Request.Method, URL: strings.Clone(outline.Shorten(sent.Request.URL, maxKept)), Type: strings.ToLower(string(sent.Type)),
			id: sent.RequestID, tab: t, frame: sent.FrameID, loader: sent.LoaderID, started: time.Now(),
		}
		b.traffic = append(b.traffic[max(0, len(b.traffic)-maxLogged+1):], r)
	} else if got, ok := devtools.As(e, network.ResponseReceived); ok {
		if r = b.traffic.find(got.RequestID); r != nil {
			r.Status, r.answered = int(got.Response.Status), time.Now()
		}
	} else if finished, ok := devtools.As(e, network.LoadingFinished); ok {
		if r = b.traffic.find(finished.RequestID); r != nil {
			r.done = true
		}
	} else if failed, ok := devtools.As(e, network.LoadingFailed); ok {
		if r = b.traffic.find(failed.RequestID); r != nil {
			if r.done = true; r.Status == 0 {
				r.Error = failed.ErrorText
			}
		}
	}
	if r != nil && r.shapesPage() && t == b.current {
		b.active = time.Now()
	}
}

// Message is one line of the console.
type Message struct {
	Level string `json:"level"`
	Text  string `json:"text"`
	tab   *tab
	// thrown is the time of an uncaught error.
	thrown time.Time
}

func (b *Browser) onConsole(t *tab, e devtools.Event) {
	m := Message{tab: t}
	if called, ok := devtools.As(e, runtime.ConsoleAPICalled); ok {
		words := make([]string, len(called.Args))
		for i, arg := range called.Args {
			words[i] = describe(arg)
		}
		m.Level, m.Text = string(called.Type), strings.Join(words, " ")
	} else if uncaught, ok := devtools.As(e, runtime.ExceptionThrown); ok {
		m.Level, m.Text, m.thrown = "error", "Uncaught "+thrown(uncaught.ExceptionDetails).Error(), time.Now()
	} else if added, ok := devtools.As(e, log.EntryAdded); ok {
		m.Level, m.Text = string(added.Entry.Level), strings.TrimSpace(added.Entry.Text+" "+added.Entry.URL)
	} else {
		return
	}
	m.Text = outline.Shorten(m.Text, maxKept)
	b.console = append(b.console[max(0, len(b.console)-maxLogged+1):], m)
}

func describe(value *runtime.RemoteObject) string {
	var text string
	if devtools.Decode(value.Value, &text) == nil && value.Type == runtime.RemoteObjectTypeString {
		return text
	}
	if value.Preview == nil || value.Subtype == runtime.RemoteObjectSubtypeError {
		return cmp.Or(value.Description, string(value.Value), string(value.Type))
	}
	var members []string
	for _, property := range value.Preview.Properties {
		members = append(members, property.Name+": "+property.Value)
	}
	return "{" + strings.Join(members, ", ") + "}"
}

// LogsRequest asks for a log of the current tab.
type LogsRequest struct {
	Kind   string `json:"kind" syl:"arg" default:"console" enum:"console,network"`
	Errors bool   `json:"errors" syl:"rare" help:"Only errors"`
	Match  string `json:"match" syl:"rare" help:"Only lines that hold this text"`
	Lines  int    `json:"lines" default:"50" min:"1" max:"1000" syl:"rare" help:"How many of the latest lines"`
	onPage
}

// Logged is a log, oldest line first.
type Logged struct {
	Text    string `json:"text"`
	Count   int    `json:"count"`
	Omitted int    `json:"omitted,omitempty"`
}

// Logs returns the console's messages or the page's requests.
func (b *Browser) Logs(c *tool.Call, r *LogsRequest) (*Logged, error) {
	t, err := b.front(c)
	if err != nil {
		return nil, err
	}
	var lines []string
	add := func(line string, isError bool) {
		if (isError || !r.Errors) && strings.Contains(strings.ToLower(line), strings.ToLower(r.Match)) {
			lines = append(lines, line)
		}
	}
	mask := b.secrets.passwords.masker()
	b.locked(func() {
		for _, m := range b.console {
			if r.Kind == "console" && m.tab == t {
				add(m.Level+": "+wire.Printable(outline.Shorten(tool.Redact(mask(m.Text)), maxShown)), m.Level == "error" || m.Level == "assert")
			}
		}
		for _, request := range b.traffic {
			if r.Kind == "network" && request.tab == t {
				add(fmt.Sprint(request.masked(mask).line(), " ", request.Type), request.Status >= 400 || request.Error != "")
			}
		}
	})
	// The newest lines matter most, so it is the oldest that make room.
	first, size := len(lines), 0
	for first > 0 && len(lines)-first < r.Lines && size+len(lines[first-1]) < c.MaxText() {
		first--
		size += len(lines[first]) + 1
	}
	return &Logged{strings.Join(lines[first:], "\n"), len(lines) - first, first}, nil
}
