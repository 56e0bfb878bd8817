package main

import (
	"testing"

	"github.com/syl-tools/syl/lib/chat"
	"github.com/syl-tools/syl/tools/internal/chattest"
)

func TestJSONMode(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		const call = `{"tool":"weather","arguments":{"city":"Oslo"}}`
		s := script(t, protocol, chattest.Turn{Text: call})
		s.set("SYL_BRAIN_MODE=JSON")
		reply, request := followUp(t, s.Box)
		equal(t, "arguments", reply.Message.Calls[0].Arguments, `{"city":"Oslo"}`)
		first := <-s.seen
		equal(t, "native tools", len(first.Tools), 0)
		contains(t, first.System, string(weather.Schema))
		ask(t, s.Box, request)
		second := (<-s.seen).Messages
		equal(t, "history", []string{second[1].Text, second[2].Role, second[2].Text}, []string{call, chat.User, "Result of weather:\ndry"})
	})
}

func TestCallsFromText(t *testing.T) {
	for text, want := range map[string]string{
		"So {x}:\n```json\n{\"tool\":\"a\",\"arguments\":{\"b\":\"}\"}}\n```": `So {x}:|a{"b":"}"}`,
		`<think>{"tool":"no"}</think>{"name":"a","parameters":{}}`:            `|a{}`,
		`{"tool":"a","arguments":"{\"b\":1}"} Result: ok {"tool":"done"}`:     `|a{"b":1}`,
		`{"tool":"a","arguments":{"b":"</think>"}}`:                           `|a{"b":"</think>"}`,
		`{"tool":"steps","arguments":{"steps":[{"tool":"a","arguments":{}}`:   "",
		`<think>perhaps {"tool":"a"}`:                                         "",
		`{"name":"Ada"}`:                                                      "",
		`no call {`:                                                           "",
	} {
		m := callsFromText(chat.Message{Text: text})
		if want == "" {
			equal(t, text, m, chat.Message{Text: text})
		} else {
			equal(t, text, m.Text+"|"+m.Calls[0].Name+m.Calls[0].Arguments, want)
		}
	}
}
