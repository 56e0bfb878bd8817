package main

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/syl-tools/syl/lib/chat"
)

// textCall is a tool call as a model without native ones writes it.
type textCall struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
}

// toolsAsText rewrites a request as plain turns that alternate, which is all that some chat templates accept.
func toolsAsText(request chat.Request) chat.Request {
	plain := chat.Request{System: request.System, MaxTokens: request.MaxTokens}
	if len(request.Tools) > 0 {
		var b strings.Builder
		b.WriteString(request.System + "\n\nYou have these tools, each with the JSON Schema of its arguments:\n")
		for _, t := range request.Tools {
			fmt.Fprintf(&b, "- %s: %s %s\n", t.Name, t.Description, encode(t.Schema))
		}
		b.WriteString("\nTo call one, reply with one JSON object and nothing else, then wait for its result:\n" + `{"tool":"NAME","arguments":{}}`)
		if request.MustCall {
			b.WriteString("\nThis reply must be such a call.")
		}
		plain.System = strings.TrimSpace(b.String())
	}
	names := map[string]string{}
	for _, m := range request.Messages {
		turn := chat.Message{Role: m.Role, Text: m.Text, Images: m.Images}
		for _, call := range m.Calls {
			names[call.ID] = call.Name
			turn.Text = strings.TrimSpace(turn.Text + "\n" + string(encode(textCall{call.Name, json.RawMessage(call.Arguments)})))
		}
		if m.Role == chat.ToolResult {
			turn.Role, turn.Text = chat.User, "Result of "+names[m.CallID]+":\n"+resultText(m)
		}
		if last := len(plain.Messages) - 1; last >= 0 && plain.Messages[last].Role == turn.Role {
			plain.Messages[last].Text += "\n\n" + turn.Text
			plain.Messages[last].Images = append(plain.Messages[last].Images, turn.Images...)
			continue
		}
		plain.Messages = append(plain.Messages, turn)
	}
	return plain
}

// callsFromText takes the first call out of a reply, and drops what follows: small models go on to
// invent its result. Thoughts are not calls, and nothing inside broken JSON is one.
func callsFromText(m chat.Message) chat.Message {
	text := m.Text
	if _, after, thought := strings.Cut(text, "</think>"); thought && !strings.HasPrefix(strings.TrimSpace(text), "{") {
		text = after
	} else if strings.HasPrefix(strings.TrimSpace(text), "<think>") {
		return m
	}
	for at := 0; ; {
		next := strings.IndexByte(text[at:], '{')
		if next < 0 {
			return m
		}
		at += next
		if !strings.HasPrefix(strings.TrimSpace(text[at+1:]), `"`) {
			at++
			continue
		}
		// Models trained on another form of call often keep its field names.
		var found struct {
			textCall
			Name       string          `json:"name"`
			Args       json.RawMessage `json:"args"`
			Parameters json.RawMessage `json:"parameters"`
		}
		decoder := json.NewDecoder(strings.NewReader(text[at:]))
		if decoder.Decode(&found) != nil {
			return m
		}
		call := chat.Call{Name: found.Tool}
		for _, raw := range []json.RawMessage{found.Parameters, found.Args, found.Arguments} {
			if raw != nil && json.Unmarshal(raw, &call.Arguments) != nil {
				call.Arguments = string(raw)
			}
		}
		if call.Name == "" && call.Arguments != "" {
			call.Name = found.Name
		}
		if call.Name != "" {
			before := strings.TrimSpace(text[:at])
			for _, opener := range []string{"[", "json", "```", "<tool_call>"} {
				before = strings.TrimSpace(strings.TrimSuffix(before, opener))
			}
			return chat.Message{Text: before, Calls: []chat.Call{call}}
		}
		at += int(decoder.InputOffset())
	}
}

// resultText is a tool's result for a format that has no field for failure.
func resultText(m chat.Message) string {
	if m.Failed {
		return "[failed] " + m.Text
	}
	return m.Text
}
