package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const (
	maxReply = 64 << 20
	// maxSilence is generous because a local model reads a long prompt without a word.
	maxSilence = 5 * time.Minute
)

var (
	errCut      = errors.New("the reply was cut short")
	errSilent   = fmt.Errorf("nothing came for %v", maxSilence)
	errTooLarge = errors.New("the reply is over 64 MiB")
)

// refusal is an answer that is not a reply.
type refusal struct {
	status  int
	message string
	// kind is the provider's own name for the cause.
	kind string
	// wait is negative unless the provider said how long to wait.
	wait time.Duration
}

func (r *refusal) Error() string { return fmt.Sprintf("HTTP %d: %s", r.status, r.message) }

// transport is the HTTP client of both SDKs, so that errors and limits are the same for every provider.
type transport struct{}

// A redirect is not followed: it would carry the key elsewhere.
var httpClient = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func (transport) Do(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	body := &watchedBody{cancel: cancel, silence: time.AfterFunc(maxSilence, func() { cancel(errSilent) })}
	response, err := httpClient.Do(request.WithContext(ctx))
	if err != nil {
		body.stop()
		return nil, err
	}
	body.ReadCloser, response.Body = response.Body, body
	kind := response.Header.Get("Content-Type")
	if response.StatusCode < 300 && !strings.HasPrefix(kind, "application/json") && !strings.HasPrefix(kind, "text/html") {
		return response, nil
	}
	defer body.Close()
	text, _ := io.ReadAll(io.LimitReader(body, 64<<10))
	r := parseRefusal(response.StatusCode, string(text))
	r.wait = retryAfter(response.Header, time.Now())
	if location := response.Header.Get("Location"); location != "" {
		r.message = "redirected to " + location
	} else if r.status < 300 {
		r.message = "not an event stream: " + r.message
	}
	return nil, r
}

func parseRefusal(status int, body string) *refusal {
	// Gemini wraps its error in a list.
	parsed := gjson.Parse(body)
	if parsed.IsArray() {
		parsed = parsed.Get("0")
	}
	return &refusal{
		status: status, wait: -1, kind: cmp.Or(parsed.Get("error.code").Str, parsed.Get("error.type").Str),
		message: cmp.Or(parsed.Get("error.message").Str, parsed.Get("error").Str, parsed.Get("message").Str, strings.TrimSpace(body), http.StatusText(status)),
	}
}

func retryAfter(header http.Header, now time.Time) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, 1e9) * float64(time.Second))
	}
	if at, err := http.ParseTime(value); err == nil {
		return max(at.Sub(now), 0)
	}
	return -1
}

// watchedBody ends a reply that stalls or never ends.
type watchedBody struct {
	io.ReadCloser
	cancel  context.CancelCauseFunc
	silence *time.Timer
	read    int
}

func (b *watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.silence.Reset(maxSilence)
	if b.read += n; b.read > maxReply {
		return 0, errTooLarge
	}
	return n, err
}

func (b *watchedBody) Close() error {
	defer b.stop()
	return b.ReadCloser.Close()
}

func (b *watchedBody) stop() {
	b.silence.Stop()
	b.cancel(nil)
}
