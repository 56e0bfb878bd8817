// Command syl-trace sends spans over OTLP. It is the only binary with the OpenTelemetry SDK; the others
// start it when they have a span to send.
package main

import (
	"context"
	"errors"
	"os"
	"sync/atomic"

	"go.opentelemetry.io/otel"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/trace"
	"github.com/syl-tools/syl/lib/wire"
)

func main() {
	if len(os.Args) == 3 && os.Args[1] == trace.RelayFlag {
		if err := relay(os.Stdin, os.Args[2]); err != nil {
			os.Exit(wire.ExitFailed)
		}
		return
	}
	tool.Main(tool.Tool{
		Name: "trace", Summary: "spans over OTLP", Unguarded: true,
		Ops: []tool.Op{
			tool.Local(tool.Spec{
				Name: "check", Kind: wire.Read, Operator: true, Summary: "Send one span, and say whether the endpoint took it.",
				Example: "OTEL_EXPORTER_OTLP_ENDPOINT=http://localhost:4318 syl-trace check",
			}, check),
		},
	})
}

type checked struct {
	Trace string `json:"trace"`
}

func check(c *tool.Call, _ *tool.None) (*checked, error) {
	if !trace.Enabled() {
		return nil, wire.Errorf(wire.CodeUnavailable, "tracing is off").WithHint("set OTEL_EXPORTER_OTLP_ENDPOINT, such as to http://localhost:4318")
	}
	var refused atomic.Pointer[error]
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { refused.Store(&err) }))
	e, err := newExporter(c, "syl-trace")
	if err != nil {
		return nil, err
	}
	_, span := trace.Start(c, trace.Internal, "syl.trace check")
	span.Ended = span.Began
	e.send(span)
	if err = errors.Join(e.provider.ForceFlush(c), e.provider.Shutdown(context.WithoutCancel(c))); err == nil && refused.Load() != nil {
		err = *refused.Load()
	}
	return &checked{span.Trace}, err
}
