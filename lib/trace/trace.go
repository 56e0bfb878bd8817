// Package trace records spans for OpenTelemetry, without its SDK: they go as NDJSON to syl-trace, which is
// started only once there is a span and an endpoint. Without an endpoint every span is nil and costs nothing.
package trace

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/syl-tools/syl/lib/internal/config"
)

// Span is one piece of work, and the line that syl-trace reads. All methods accept nil.
type Span struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind,omitempty"`
	// Trace, ID and Parent are in hex.
	Trace   string            `json:"trace"`
	ID      string            `json:"id"`
	Parent  string            `json:"parent,omitempty"`
	Began   time.Time         `json:"began"`
	Ended   time.Time         `json:"ended"`
	Strings map[string]string `json:"strings,omitempty"`
	Numbers map[string]int64  `json:"numbers,omitempty"`
	// Failure is the class of error that it ended with.
	Failure string `json:"failure,omitempty"`
}

// Kind says which side of a remote call a span is.
type Kind string

// The kinds of span.
const (
	Internal Kind = ""
	Client   Kind = "client"
	Server   Kind = "server"
)

// Enabled reports whether spans are recorded.
func Enabled() bool { return enabled() }

var enabled = sync.OnceValue(func() bool {
	return cmp.Or(config.Get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"), config.Get("OTEL_EXPORTER_OTLP_ENDPOINT")) != "" &&
		!strings.EqualFold(config.Get("OTEL_SDK_DISABLED"), "true") && !strings.EqualFold(config.Get("OTEL_TRACES_EXPORTER"), "none")
})

type parentKey struct{}

// WithParent makes the spans started under ctx children of a W3C traceparent, if that is one.
func WithParent(ctx context.Context, traceparent string) context.Context {
	if _, _, ok := split(traceparent); !ok {
		return ctx
	}
	return context.WithValue(ctx, parentKey{}, traceparent)
}

// Parent is the traceparent of the span that ctx is in, or else the one in TRACEPARENT, or "".
func Parent(ctx context.Context) string {
	if !Enabled() {
		return ""
	}
	traceparent, _ := ctx.Value(parentKey{}).(string)
	return cmp.Or(traceparent, os.Getenv("TRACEPARENT"))
}

func split(traceparent string) (trace, span string, ok bool) {
	parts := strings.Split(traceparent, "-")
	isID := func(id string, length int) bool {
		return len(id) == length && strings.Trim(id, "0123456789abcdef") == "" && strings.Trim(id, "0") != ""
	}
	if len(parts) != 4 || len(parts[0]) != 2 || len(parts[3]) != 2 || !isID(parts[1], 32) || !isID(parts[2], 16) {
		return "", "", false
	}
	return parts[1], parts[2], true
}

func newID(bytes int) string {
	id := make([]byte, bytes)
	_, _ = rand.Read(id) // it never fails
	return hex.EncodeToString(id)
}

// Start begins a span with string attributes, given as names and values in turn.
func Start(ctx context.Context, kind Kind, name string, attributes ...string) (context.Context, *Span) {
	if !Enabled() {
		return ctx, nil
	}
	trace, parent, _ := split(Parent(ctx))
	s := &Span{
		Name: name, Kind: kind, Trace: cmp.Or(trace, newID(16)), ID: newID(8), Parent: parent, Began: time.Now(),
		Strings: map[string]string{}, Numbers: map[string]int64{},
	}
	s.Set(attributes...)
	return context.WithValue(ctx, parentKey{}, "00-"+s.Trace+"-"+s.ID+"-01"), s
}

// Set adds string attributes, given as names and values in turn. Empty ones are left out.
func (s *Span) Set(attributes ...string) {
	for i := 0; s != nil && i+1 < len(attributes); i += 2 {
		if attributes[i+1] != "" {
			s.Strings[attributes[i]] = attributes[i+1]
		}
	}
}

// Count adds a number.
func (s *Span) Count(name string, n int64) {
	if s != nil {
		s.Numbers[name] = n
	}
}

// End sends the span, with the class of its error if it had one.
func (s *Span) End(failure string) {
	if s != nil {
		s.Ended, s.Failure = time.Now(), failure
		export(s)
	}
}
