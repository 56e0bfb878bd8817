package chattest

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/chat"
)

// decodeOpenAI also undoes what syl-model does for want of a field: the mark on a failed result, and
// the user message that carries a result's images. One script then serves both protocols.
func decodeOpenAI(body gjson.Result, forbid forbid) chat.Request {
	request := chat.Request{
		MustCall:  body.Get("tool_choice").Str == "required",
		MaxTokens: int(max(body.Get("max_tokens").Int(), body.Get("max_completion_tokens").Int())),
	}
	forbid(body.Get("tools").Raw == "[]", "an empty list of tools")
	forbid(body.Get("tools.#").Int() > 128, "over 128 tools")
	for _, tool := range body.Get("tools.#.function").Array() {
		request.Tools = append(request.Tools, chat.Tool{
			Name: tool.Get("name").Str, Description: tool.Get("description").Str, Schema: json.RawMessage(tool.Get("parameters").Raw),
		})
	}
	wired := body.Get("messages").Array()
	for i, w := range wired {
		m := chat.Message{Role: w.Get("role").Str, CallID: w.Get("tool_call_id").Str, Text: w.Get("content").Str}
		for _, part := range w.Get("content").Array() {
			m.Text += part.Get("text").Str
			if url := part.Get("image_url.url"); url.Exists() {
				mime, data, _ := strings.Cut(strings.TrimPrefix(url.Str, "data:"), ";base64,")
				m.Images = append(m.Images, chat.Image{MIME: mime, Base64: data})
			}
		}
		for _, call := range w.Get("tool_calls").Array() {
			forbid(call.Get("type").Str != "function", "message %d has a call that is not of type function", i)
			m.Calls = append(m.Calls, chat.Call{ID: call.Get("id").Str, Name: call.Get("function.name").Str, Arguments: call.Get("function.arguments").Str})
		}
		forbid(m.Role != chat.User && len(m.Images) > 0, "an image in a %s message", m.Role)
		forbid(w.Get("content").Type == gjson.Null && len(m.Calls) == 0, "message %d has no content", i)
		forbid(w.Get("tool_calls").Raw == "[]", "message %d has an empty list of calls", i)
		switch m.Role {
		case "system":
			request.System += m.Text
			continue
		case chat.ToolResult:
			forbid(i == 0 || wired[i-1].Get("role").Str == chat.User, "message %d does not follow its call", i)
			m.Text, m.Failed = strings.CutPrefix(m.Text, "[failed] ")
		case chat.User:
			owner := slices.IndexFunc(request.Messages, func(r chat.Message) bool { return m.Text == "From tool call "+r.CallID+":" })
			if owner >= 0 {
				request.Messages[owner].Images = m.Images
				continue
			}
		default:
			forbid(m.Role != chat.Assistant, "the role %q", m.Role)
		}
		request.Messages = append(request.Messages, m)
	}
	return request
}

func openAIUsage(t chat.Tokens) object {
	return object{
		"prompt_tokens": t.Input, "completion_tokens": t.Output, "total_tokens": t.Input + t.Output,
		"prompt_tokens_details": object{"cached_tokens": t.CacheRead, "cache_write_tokens": t.CacheWrite},
	}
}

func openAIStop(turn Turn) string { return turn.stop("length", "content_filter", "tool_calls", "stop") }

func openAIWhole(turn Turn) object {
	var calls []object
	for _, call := range turn.Calls {
		calls = append(calls, object{"id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": call.Arguments}})
	}
	message := object{"role": "assistant", "content": turn.Text, "tool_calls": calls}
	return object{
		"id": "chatcmpl-1", "object": "chat.completion", "model": "scripted", "usage": openAIUsage(turn.Tokens),
		"choices": []object{{"index": 0, "message": message, "finish_reason": openAIStop(turn)}},
	}
}

func openAIEvents(turn Turn) []string {
	chunk := func(choices []object, usage object) string {
		return "data: " + encode(object{"id": "chatcmpl-1", "object": "chat.completion.chunk", "model": "scripted", "choices": choices, "usage": usage}) + "\n\n"
	}
	delta := func(delta object, finish any) string {
		return chunk([]object{{"index": 0, "delta": delta, "finish_reason": finish}}, nil)
	}
	first, second := halves(turn.Text)
	events := []string{delta(object{"role": "assistant", "content": first}, nil), delta(object{"content": second}, nil)}
	for i, call := range turn.Calls {
		first, second := halves(call.Arguments)
		events = append(events,
			delta(object{"tool_calls": []object{{"index": i, "id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": first}}}}, nil),
			delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": second}}}}, nil))
	}
	return append(events, delta(object{}, openAIStop(turn))+chunk([]object{}, openAIUsage(turn.Tokens)), "data: [DONE]\n\n")
}
