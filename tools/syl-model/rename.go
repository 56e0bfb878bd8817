package main

import (
	"context"
	"slices"

	"github.com/syl-tools/syl/lib/chat"
)

// llama-server constrains a tool's calls by a grammar rule named tool-NAME, and has a rule tool-call of its
// own. A tool named call is lost to that, and a forced call never ends.
const clashing, spare = "call", "call_tool"

// attempt makes one request. At any address but the provider's own, the tool goes by its spare name.
func (s *setup) attempt(ctx context.Context, request chat.Request) (chat.Reply, error) {
	has := func(name string) int {
		return slices.IndexFunc(request.Tools, func(t chat.Tool) bool { return t.Name == name })
	}
	i := has(clashing)
	if s.BaseURL == s.address || i < 0 || has(spare) >= 0 {
		return s.protocol(ctx, s, request)
	}
	request.Tools, request.Messages = slices.Clone(request.Tools), slices.Clone(request.Messages)
	request.Tools[i].Name = spare
	for i, m := range request.Messages {
		request.Messages[i].Calls = renamed(m.Calls, clashing, spare)
	}
	reply, err := s.protocol(ctx, s, request)
	reply.Message.Calls = renamed(reply.Message.Calls, spare, clashing)
	return reply, err
}

func renamed(calls []chat.Call, from, to string) []chat.Call {
	calls = slices.Clone(calls)
	for i, call := range calls {
		if call.Name == from {
			calls[i].Name = to
		}
	}
	return calls
}
