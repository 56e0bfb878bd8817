package agent

import (
	"cmp"
	"context"

	"github.com/syl-tools/syl/lib/chat"
	"github.com/syl-tools/syl/lib/trace"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/agent/journal"
)

// startSpan begins a span of the GenAI conventions, which have their own names for two providers.
func (r *run) startSpan(ctx context.Context, kind trace.Kind, operation, subject string) (context.Context, *trace.Span) {
	provider := cmp.Or(map[string]string{"gemini": "gcp.gemini", "xai": "x_ai"}[r.setup.Provider], r.setup.Provider)
	return trace.Start(ctx, kind, operation+" "+subject, "gen_ai.operation.name", operation, "gen_ai.provider.name", provider,
		"gen_ai.request.model", r.setup.Model, "gen_ai.conversation.id", r.ID)
}

func (r *run) tracedLoop(ctx context.Context) *journal.Ending {
	ctx, span := r.startSpan(ctx, trace.Internal, "invoke_agent", "syl-agent")
	span.Hash("syl.prompt.hash", r.Task.Task)
	end := r.loop(ctx)
	span.Set("gen_ai.agent.name", "syl-agent", "syl.run", r.tools.Run, "syl.outcome", end.Outcome)
	if end.Outcome == journal.Done {
		span.End("")
	} else {
		span.End(end.Reason)
	}
	return end
}

func (r *run) chat(ctx context.Context, request chat.Request) (chat.Reply, error) {
	ctx, span := r.startSpan(ctx, trace.Client, "chat", r.setup.Model)
	span.Hash("syl.prompt.hash", request)
	reply, err := r.model.Send(ctx, request)
	if err != nil {
		span.End(string(wire.AsError(err).Code))
		return reply, err
	}
	used := reply.Tokens
	span.Count("gen_ai.usage.input_tokens", used.Input)
	span.Count("gen_ai.usage.cache_read.input_tokens", used.CacheRead)
	span.Count("gen_ai.usage.cache_creation.input_tokens", used.CacheWrite)
	span.Count("gen_ai.usage.output_tokens", used.Output)
	span.End("")
	return reply, nil
}
