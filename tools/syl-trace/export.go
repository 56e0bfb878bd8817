package main

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	api "go.opentelemetry.io/otel/trace"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/trace"
)

const (
	// conventions pins the GenAI conventions, which are not yet stable.
	conventions = "https://opentelemetry.io/schemas/1.41.0"
	// lastWait is how long the last spans have, once their process has ended.
	lastWait = 5 * time.Second
)

type exporter struct {
	provider *sdk.TracerProvider
	tracer   api.Tracer
}

func newExporter(ctx context.Context, service string) (*exporter, error) {
	for _, pair := range trace.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		if err := os.Setenv(name, value); err != nil {
			return nil, err
		}
	}
	otlp, err := otlptracehttp.New(ctx)
	if err != nil {
		return nil, err
	}
	about, err := resource.New(ctx, resource.WithHost(),
		resource.WithAttributes(attribute.String("service.name", service), attribute.String("service.version", tool.Version)), resource.WithFromEnv())
	if err != nil {
		return nil, err
	}
	provider := sdk.NewTracerProvider(sdk.WithBatcher(otlp, sdk.WithBatchTimeout(time.Second)), sdk.WithResource(about),
		sdk.WithIDGenerator(givenIDs{}), sdk.WithSampler(sdk.AlwaysSample()))
	return &exporter{provider, provider.Tracer("github.com/syl-tools/syl", api.WithSchemaURL(conventions))}, nil
}

// relay sends the spans of another process until that ends.
func relay(spans io.Reader, service string) error {
	e, err := newExporter(context.Background(), service)
	if err != nil {
		return err
	}
	for lines := json.NewDecoder(spans); ; {
		var s trace.Span
		if lines.Decode(&s) != nil {
			break
		}
		e.send(&s)
	}
	ctx, cancel := context.WithTimeout(context.Background(), lastWait)
	defer cancel()
	return e.provider.Shutdown(ctx)
}

func (e *exporter) send(s *trace.Span) {
	ctx := context.WithValue(context.Background(), givenIDs{}, s)
	if parent, err := api.SpanIDFromHex(s.Parent); err == nil {
		id, _ := api.TraceIDFromHex(s.Trace)
		ctx = api.ContextWithSpanContext(ctx, api.NewSpanContext(api.SpanContextConfig{TraceID: id, SpanID: parent, TraceFlags: api.FlagsSampled}))
	}
	kind := map[trace.Kind]api.SpanKind{trace.Internal: api.SpanKindInternal, trace.Client: api.SpanKindClient, trace.Server: api.SpanKindServer}[s.Kind]
	_, span := e.tracer.Start(ctx, s.Name, api.WithTimestamp(s.Began), api.WithSpanKind(kind))
	for name, value := range s.Strings {
		span.SetAttributes(attribute.String(name, value))
	}
	for name, n := range s.Numbers {
		span.SetAttributes(attribute.Int64(name, n))
	}
	if s.Failure != "" {
		span.SetAttributes(attribute.String("error.type", s.Failure))
		span.SetStatus(codes.Error, s.Failure)
	}
	span.End(api.WithTimestamp(s.Ended))
}

// givenIDs makes the SDK use the ids that a span came with: its children have named them already.
type givenIDs struct{}

func (g givenIDs) NewIDs(ctx context.Context) (api.TraceID, api.SpanID) {
	id, _ := api.TraceIDFromHex(ctx.Value(g).(*trace.Span).Trace)
	return id, g.NewSpanID(ctx, id)
}

func (g givenIDs) NewSpanID(ctx context.Context, _ api.TraceID) api.SpanID {
	id, _ := api.SpanIDFromHex(ctx.Value(g).(*trace.Span).ID)
	return id
}
