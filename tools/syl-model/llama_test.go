//go:build models

package main

import (
	"os"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/chat"
	"github.com/syl-tools/syl/lib/tooltest"
)

func TestLlamaServer(t *testing.T) {
	address := os.Getenv("SYL_TEST_LLAMA_URL")
	if address == "" {
		t.Fatal("SYL_TEST_LLAMA_URL is not set: run make test-models")
	}
	for _, provider := range []string{"custom", "anthropic", "openai"} {
		t.Run(provider, func(t *testing.T) {
			box := tooltest.New(t)
			box.Env = append(box.Env, "SYL_PROVIDER="+provider, "SYL_BASE_URL="+address+"/v1", "SYL_MODEL=tiny", "SYL_MAX_RETRIES=0")
			request := chat.Request{System: "Be brief.", Messages: []chat.Message{user("Is it dry?")}, Tools: []chat.Tool{weather}, MustCall: true, MaxTokens: 400}
			first := ask(t, box, request)
			calls := first.Message.Calls
			if first.Truncated || len(calls) != 1 || calls[0].Name != "weather" || gjson.Get(calls[0].Arguments, "city").Type != gjson.String {
				t.Fatalf("not one call of weather: %s", encode(first))
			}
			request.Messages = append(request.Messages, first.Message, chat.Message{Role: chat.ToolResult, CallID: calls[0].ID, Text: "dry"})
			request.MustCall = false
			second := ask(t, box, request)
			equal(t, "follow-up", second.Message.Text, "ok")
			if first.Tokens.Output == 0 || second.Tokens.Input <= first.Tokens.Input {
				t.Errorf("tokens: %+v, then %+v", first.Tokens, second.Tokens)
			}
		})
	}
}
