package main

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/syl-tools/syl/lib/chat"
	"github.com/syl-tools/syl/tools/internal/chattest"
)

func TestPassingFaultsAreRetried(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		s := script(t, protocol,
			chattest.Turn{Cut: true, Text: "half", Calls: []chat.Call{{Name: "weather", Arguments: "{}"}}},
			chattest.Turn{Status: 429, RetryAfter: "0.02"}, chattest.Turn{Status: 500, RetryAfter: "0"}, chattest.Turn{Status: 529, RetryAfter: "0"},
			chattest.Turn{Text: "whole"})
		reply := s.Must("syl-model", "Go.")
		equal(t, "message", reply.Get("message").Raw, `{"role":"assistant","text":"whole"}`)
		contains(t, reply.Stdout+reply.Stderr, "cut short; retry 1 of 4", "retry 2 of 4 in 20ms")
		equal(t, "requests", len(s.Bodies()), 5)
	})
}

func TestFailures(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		for _, c := range []struct {
			turn          chattest.Turn
			outcome, says string
			requests      int
		}{
			{chattest.Turn{Status: 500, RetryAfter: "0"}, "failed/unavailable", "after 2 attempts", 2},
			{chattest.Turn{Cut: true, Text: "half"}, "failed/unavailable", "cut short", 2},
			{chattest.Turn{Status: 429, RetryAfter: "3600"}, "failed/busy", "try again in 1h", 1},
			{chattest.Turn{Status: 401, Text: "Incorrect: " + chattest.Key}, "failed/denied", "SYL_API_KEY", 1},
			{chattest.Turn{Status: 404}, "failed/not_found", "SYL_MODEL", 1},
			{chattest.Turn{Status: 400, Text: "prompt is too long: 9 tokens > 8 maximum"}, "failed/too_large", "SYL_CONTEXT", 1},
			{chattest.Turn{Status: 400, Text: "no such field"}, "failed/invalid", "no such field", 1},
		} {
			s := script(t, protocol, c.turn)
			s.set("SYL_MAX_RETRIES=1")
			reply := s.Want(c.outcome, "syl-model", "Go.")
			contains(t, reply.Line, c.says)
			equal(t, c.says, len(s.Bodies()), c.requests)
			if all := reply.Stdout + reply.Stderr; strings.Contains(all, chattest.Key) || strings.Contains(all, "half") {
				t.Errorf("a key or half a reply is shown: %s", all)
			}
		}
	})
}

func TestCancel(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		s := script(t, protocol, chattest.Turn{Hang: true}, chattest.Turn{Status: 429, RetryAfter: "110"}, chattest.Turn{Text: "ok"})
		stream := s.Stream("syl-model")
		for range 2 {
			stream.Send(`{"id":1,"op":"chat","prompt":"Go."}`)
			<-s.seen
			if len(s.Bodies()) == 2 {
				contains(t, stream.Next().Line, "retry 1 of 4 in 1m50s")
			}
			stream.Send(`{"op":"cancel","target":1}`)
			equal(t, "outcome", stream.Result().Outcome(), "cancelled/cancelled")
		}
		equal(t, "text", stream.Must(`{"op":"chat","prompt":"Go."}`).Text, "ok")
	})
}

func TestModelThatCannotBeForced(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		s := script(t, protocol, chattest.Turn{Status: 400, Text: "tool_choice: not supported for this model"}, chattest.Turn{Text: "ok"})
		ask(t, s.Box, chat.Request{Messages: []chat.Message{user("Go.")}, Tools: []chat.Tool{weather}, MustCall: true})
		first, second := <-s.seen, <-s.seen
		equal(t, "forced", []bool{first.MustCall, second.MustCall}, []bool{true, false})
		contains(t, second.System, "tool call")
	})
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for value, want := range map[string]time.Duration{
		"7": 7 * time.Second, "Thu, 01 Jan 2026 00:00:09 GMT": 9 * time.Second, "Thu, 01 Jan 2015 00:00:00 GMT": 0,
		"": -1, "-3": -1, "NaN": -1, "1e99": 1e9 * time.Second,
	} {
		equal(t, value, retryAfter(http.Header{"Retry-After": {value}}, now), want)
	}
}
