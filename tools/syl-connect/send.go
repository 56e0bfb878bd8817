package main

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/mask"
	"github.com/syl-tools/syl/tools/internal/vault"
)

const (
	maxRedirects = 5
	// maxJudged is how much of the answer to a write is searched for an error. A longer one is data.
	maxJudged = 16 << 20
	// margin is read beyond what is shown, so that a secret across the cut is still masked.
	margin = 256 << 10
)

type answer struct {
	Status      int    `json:"status"`
	ContentType string `json:"content_type,omitempty"`
	Location    string `json:"location,omitempty"`
	Link        string `json:"link,omitempty"`
	RetryAfter  string `json:"retry_after,omitempty"`
	// Accepted is set for a 202, where only the handing over of the work is proven.
	Accepted string `json:"accepted,omitempty"`
	Text     string `json:"text"`
}

// once makes a connection for each request. On one that it had used before, net/http may send a request again.
func once() *http.Transport {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.DisableKeepAlives, t.Protocols, t.TLSClientConfig = true, new(http.Protocols), nil
	t.Protocols.SetHTTP1(true)
	return t
}

func (c *call) send(call *tool.Call, args tool.Args) (*answer, error) {
	var secrets mask.Mask
	hide := func(text string) string { return secrets.Apply(text, "[redacted]") }
	v, err := vault.Load(call.StateRoot(), tool.ConfigDir())
	if err != nil {
		return nil, err
	}
	// One call can read back what another has written, so not only this call's own are masked.
	values, refusal := v.BoundTo(c.of.origin)
	for _, value := range values {
		secrets.Add(value)
	}
	r, sent, err := c.request(call, args, func(text string, hidden bool) string {
		if refusal == nil {
			text, _, refusal = v.Fill(text, vault.Place{Origin: c.of.origin, Hidden: hidden})
		}
		return text
	})
	if err = cmp.Or(refusal, err); err != nil {
		return nil, err
	}
	response, err := c.exchange(call, r)
	if failed, ok := errors.AsType[*url.Error](err); ok && call.Err() == nil {
		return nil, wire.Errorf(wire.CodeUnavailable, "%s: %s", c.of.origin, hide(failed.Err.Error()))
	} else if err != nil {
		return nil, cmp.Or(call.Err(), err)
	}
	defer response.Body.Close()
	return c.conclude(call, sent, response, hide)
}

// conclude reads an answer, masks it with hide, and judges it.
func (c *call) conclude(call *tool.Call, sent []byte, response *http.Response, hide func(string) string) (*answer, error) {
	header := func(name string) string { return tool.Redact(hide(response.Header.Get(name))) }
	out := &answer{
		Status: response.StatusCode, ContentType: header("Content-Type"), Location: header("Location"), Link: header("Link"), RetryAfter: header("Retry-After"),
	}
	if out.Status == http.StatusAccepted {
		out.Accepted = "the work is queued and not done yet: do not send it again, and read its outcome later"
	}
	bodyDecides := out.Status == http.StatusOK && !c.StatusOnly
	needsWhole := bodyDecides && c.writes() && strings.Contains(strings.ToLower(out.ContentType), "json")
	limit := call.MaxText() + margin
	toRead := limit
	if needsWhole {
		toRead = maxJudged
	}
	body, cut := io.ReadAll(io.LimitReader(response.Body, int64(toRead)))
	switch { // a body that was cut off is not shown, as its end could be half of a secret
	case cut == nil:
		head := body[:min(len(body), limit)]
		out.Text = shown(hide(string(head)), len(head), call.MaxText())
	case !c.writes() || needsWhole:
		return out, cmp.Or(call.Err(), errors.New("the answer was cut off"))
	default:
		call.Cleanup(errors.New("the answer's body was cut off"))
	}
	if bodyDecides && gjson.ValidBytes(body) {
		return out, c.judgeBody(gjson.ParseBytes(sent), gjson.ParseBytes(body))
	}
	return out, c.of.judgeStatus(out.Status)
}

// shown bounds a masked body of which read bytes were read.
func shown(body string, read, limit int) string {
	const noteRoom = 100
	whole := read < limit+margin
	if !whole {
		body = body[:max(0, len(body)-margin/2)]
	}
	if body = strings.ToValidUTF8(tool.Redact(body), "\ufffd"); whole && len(body) <= limit {
		return body
	}
	return strings.ToValidUTF8(body[:min(len(body), limit-noteRoom)], "") + "\n[the rest of the answer is left out: ask for less, or raise max_text]"
}

// exchange sends the request. A write is dispatched once there is a connection, and follows no redirect.
func (c *call) exchange(call *tool.Call, r *http.Request) (*http.Response, error) {
	client := &http.Client{CheckRedirect: func(next *http.Request, before []*http.Request) error {
		origin, _ := vault.Origin(next.URL.String())
		below := strings.HasPrefix(next.URL.EscapedPath()+"/", c.of.base.EscapedPath()+"/") && !climbs(next.URL.EscapedPath())
		if c.writes() || origin != c.of.origin || !below || len(before) > maxRedirects {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	if !c.writes() {
		return client.Do(r)
	}
	var refused error
	client.Transport = once()
	response, err := client.Do(r.WithContext(httptrace.WithClientTrace(call, &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) {
		if refused = call.Dispatch(); refused != nil {
			_ = got.Conn.Close()
		}
	}})))
	return response, cmp.Or(refused, err)
}
