package tool

import (
	"context"

	"github.com/syl-tools/syl/lib/trace"
	"github.com/syl-tools/syl/lib/wire"
)

func (f *front) startSpan(ctx context.Context, r *request) (context.Context, *trace.Span) {
	if f.tool.Unguarded || f.panel || r.op == nil || !trace.Enabled() {
		return ctx, nil
	}
	return trace.Start(trace.WithParent(ctx, r.Traceparent), trace.Server, "syl-"+f.tool.Name+" "+r.op.spec.Name)
}

// endSpan gives the span no more than the ledger has, and not even the command.
func (g *guard) endSpan(span *trace.Span, result wire.Result) {
	if span == nil {
		return
	}
	span.Set("syl.run", g.caller.Run, "syl.intent", g.intent, "syl.surface", result.Surface, "syl.session", result.Session,
		"syl.state", string(result.State), "syl.effect", string(result.Effect), "syl.class", g.risk.Class, "syl.approved", g.approved)
	span.End(result.Failure())
}
