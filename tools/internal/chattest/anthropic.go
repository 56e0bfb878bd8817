package chattest

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/chat"
)

func decodeAnthropic(body gjson.Result, forbid forbid) chat.Request {
	request := chat.Request{
		System:    anthropicContent(body.Get("system"), forbid).Text,
		MustCall:  body.Get("tool_choice.type").Str == "any",
		MaxTokens: int(body.Get("max_tokens").Int()),
	}
	forbid(request.MaxTokens < 1, "no max_tokens")
	forbid(strings.Count(body.Raw, `"cache_control":`) > 4, "over 4 cache breakpoints")
	forbid(body.Get("messages.@reverse.0.role").Str != chat.User, "the last message is not the user's")
	for _, tool := range body.Get("tools").Array() {
		request.Tools = append(request.Tools, chat.Tool{
			Name: tool.Get("name").Str, Description: tool.Get("description").Str, Schema: json.RawMessage(tool.Get("input_schema").Raw),
		})
	}
	for i, w := range body.Get("messages").Array() {
		role, content := w.Get("role").Str, w.Get("content")
		forbid(len(content.Array()) == 0, "message %d is empty", i)
		if role != chat.User || !content.IsArray() {
			m := anthropicContent(content, forbid)
			m.Role = role
			forbid(role != chat.User && role != chat.Assistant, "the role %q", role)
			forbid(len(m.Images) > 0, "an image in an assistant message")
			request.Messages = append(request.Messages, m)
			continue
		}
		for j, block := range content.Array() {
			m := anthropicContent(block, forbid)
			m.Role = chat.User
			switch last := len(request.Messages) - 1; {
			case block.Get("type").Str == "tool_result":
				forbid(j == 0 && last >= 0 && request.Messages[last].Role != chat.Assistant, "message %d does not follow its calls", i)
				m = anthropicContent(block.Get("content"), forbid)
				m.Role, m.CallID, m.Failed = chat.ToolResult, block.Get("tool_use_id").Str, block.Get("is_error").Bool()
				forbid(m.Failed && m.Text == "", "an error result without content")
			case len(m.Images) > 0 && j > 0 && request.Messages[last].Role == chat.User:
				request.Messages[last].Images = append(request.Messages[last].Images, m.Images...)
				continue
			}
			request.Messages = append(request.Messages, m)
		}
	}
	return request
}

// anthropicContent reads a string, a block or a list of blocks.
func anthropicContent(content gjson.Result, forbid forbid) chat.Message {
	m := chat.Message{Text: content.Str}
	for _, block := range content.Array() {
		switch block.Get("type").Str {
		case "text":
			forbid(strings.TrimSpace(block.Get("text").Str) == "", "a blank text block")
			m.Text += block.Get("text").Str
		case "image":
			m.Images = append(m.Images, chat.Image{MIME: block.Get("source.media_type").Str, Base64: block.Get("source.data").Str})
		case "tool_use":
			m.Calls = append(m.Calls, chat.Call{ID: block.Get("id").Str, Name: block.Get("name").Str, Arguments: block.Get("input").Raw})
		}
	}
	return m
}

func anthropicStop(turn Turn) string {
	return turn.stop("max_tokens", "refusal", "tool_use", "end_turn")
}

func anthropicMessage(t chat.Tokens, content []object, stop any) object {
	return object{
		"id": "msg_1", "type": "message", "role": "assistant", "model": "scripted", "content": content, "stop_reason": stop,
		"usage": object{
			"input_tokens": t.Input - t.CacheRead - t.CacheWrite, "output_tokens": t.Output,
			"cache_read_input_tokens": t.CacheRead, "cache_creation_input_tokens": t.CacheWrite,
		},
	}
}

func anthropicWhole(turn Turn) object {
	content := []object{}
	if turn.Text != "" {
		content = append(content, object{"type": "text", "text": turn.Text})
	}
	for _, call := range turn.Calls {
		var input any = call.Arguments
		if json.Valid([]byte(call.Arguments)) {
			input = json.RawMessage(call.Arguments)
		}
		content = append(content, object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": input})
	}
	return anthropicMessage(turn.Tokens, content, anthropicStop(turn))
}

func anthropicEvents(turn Turn) (events []string) {
	add := func(kind string, fields object) {
		fields["type"] = kind
		events = append(events, "event: "+kind+"\ndata: "+encode(fields)+"\n\n")
	}
	index := 0
	block := func(start object, kind, field, text string) {
		add("content_block_start", object{"index": index, "content_block": start})
		first, second := halves(text)
		for _, half := range []string{first, second} {
			add("content_block_delta", object{"index": index, "delta": object{"type": kind, field: half}})
		}
		add("content_block_stop", object{"index": index})
		index++
	}
	atStart := turn.Tokens
	atStart.Output = min(atStart.Output, 1)
	add("message_start", object{"message": anthropicMessage(atStart, []object{}, nil)})
	add("ping", object{})
	if turn.Text != "" {
		block(object{"type": "text", "text": ""}, "text_delta", "text", turn.Text)
	}
	for _, call := range turn.Calls {
		block(object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": object{}}, "input_json_delta", "partial_json", call.Arguments)
	}
	add("message_delta", object{"delta": object{"stop_reason": anthropicStop(turn)}, "usage": object{"output_tokens": turn.Tokens.Output}})
	add("message_stop", object{})
	return events
}
