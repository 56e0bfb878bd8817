package guard

import (
	"context"

	"github.com/syl-tools/syl/lib/internal/ops"
	"github.com/syl-tools/syl/lib/trace"
	"github.com/syl-tools/syl/lib/wire"
)

func (s *Sequence) startSpan(ctx context.Context, r *ops.Request) (context.Context, *trace.Span) {
	if s.Tool.Unguarded || s.Panel || r.Def == nil || !trace.Enabled() {
		return ctx, nil
	}
	return trace.Start(trace.WithParent(ctx, r.Traceparent), trace.Server, "syl-"+s.Tool.Name+" "+r.Def.Spec.Name)
}

// endSpan gives the span no more than the ledger has, and not even the command.
func (g *guard) endSpan(span *trace.Span, result wire.Result) {
	if span == nil {
		return
	}
	span.Set("syl.run", g.Caller.Run, "syl.intent", g.Intent, "syl.surface", result.Surface, "syl.session", result.Session,
		"syl.state", string(result.State), "syl.effect", string(result.Effect), "syl.class", g.Risk.Class, "syl.approved", g.approved)
	span.End(result.Failure())
}
