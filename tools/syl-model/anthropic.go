package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/syl-tools/syl/lib/chat"
)

// The Messages API has no default for max_tokens, which thoughts count towards.
const anthropicMaxTokens = 16384

// block is one piece of a reply, as it is streamed.
type block struct {
	start           anthropic.ContentBlockStartEventContentBlockUnion
	body, signature strings.Builder
}

// place is where a block stood in a reply, so that signed thoughts go back in their order. It is
// a thought, so many bytes of the message's text, or else its next call.
type place struct {
	Thought json.RawMessage `json:"thought,omitempty"`
	Text    int             `json:"text,omitempty"`
}

// messages speaks Anthropic's Messages API. It gathers the stream itself, because the SDK's
// accumulator does not keep arguments that are broken JSON.
func messages(ctx context.Context, s *setup, request chat.Request) (reply chat.Reply, err error) {
	// A service made on its own reads no ANTHROPIC_ variable or profile.
	options := []option.RequestOption{option.WithBaseURL(s.BaseURL), option.WithHTTPClient(transport{}), option.WithMaxRetries(0), option.WithoutOpenTelemetry()}
	if s.key != "" {
		options = append(options, option.WithAPIKey(s.key))
	}
	service := anthropic.NewMessageService(options...)
	stream := service.NewStreaming(ctx, s.messageParams(request))
	defer stream.Close()
	var blocks []*block
	byIndex := map[int64]*block{}
	var fresh int64
	count := func(input, read, written, output int64) {
		t := &reply.Tokens
		fresh, t.CacheRead, t.CacheWrite, t.Output = cmp.Or(input, fresh), cmp.Or(read, t.CacheRead), cmp.Or(written, t.CacheWrite), cmp.Or(output, t.Output)
		t.Input = fresh + t.CacheRead + t.CacheWrite
	}
	var stop anthropic.StopReason
	for stream.Next() {
		switch event := stream.Current(); event.Type {
		case "message_start":
			u := event.Message.Usage
			count(u.InputTokens, u.CacheReadInputTokens, u.CacheCreationInputTokens, u.OutputTokens)
		case "message_delta":
			u := event.Usage
			count(u.InputTokens, u.CacheReadInputTokens, u.CacheCreationInputTokens, u.OutputTokens)
			stop = cmp.Or(event.Delta.StopReason, stop)
		case "content_block_start":
			byIndex[event.Index] = &block{start: event.ContentBlock}
			blocks = append(blocks, byIndex[event.Index])
		case "content_block_delta":
			b := byIndex[event.Index]
			if b == nil {
				return reply, errors.New("the stream continues a block that it never began")
			}
			b.body.WriteString(event.Delta.Text + event.Delta.PartialJSON + event.Delta.Thinking)
			b.signature.WriteString(event.Delta.Signature)
		}
	}
	if inStream, ok := errors.AsType[*anthropic.Error](stream.Err()); ok {
		return reply, parseRefusal(http.StatusInternalServerError, inStream.RawJSON())
	}
	if stream.Err() != nil || stop == "" {
		return reply, cmp.Or(stream.Err(), errCut)
	}
	reply.Message = s.joinBlocks(blocks)
	reply.Truncated = stop == anthropic.StopReasonMaxTokens || stop == anthropic.StopReasonModelContextWindowExceeded
	reply.Refused = stop == anthropic.StopReasonRefusal
	return reply, nil
}

func (s *setup) joinBlocks(blocks []*block) (m chat.Message) {
	var layout []place
	thought := false
	for _, b := range blocks {
		switch body := b.body.String(); b.start.Type {
		case "text":
			if text := b.start.Text + body; text != "" {
				m.Text, layout = m.Text+text, append(layout, place{Text: len(text)})
			}
		case "tool_use":
			m.Calls = append(m.Calls, chat.Call{ID: b.start.ID, Name: b.start.Name, Arguments: cmp.Or(body, b.start.JSON.Input.Raw())})
			layout = append(layout, place{})
		case "thinking":
			whole := anthropic.NewThinkingBlock(b.start.Signature+b.signature.String(), b.start.Thinking+body)
			thought, layout = true, append(layout, place{Thought: encode(whole)})
		case "redacted_thinking":
			thought, layout = true, append(layout, place{Thought: json.RawMessage(b.start.RawJSON())})
		}
	}
	if thought {
		m.Opaque = s.seal(layout)
	}
	return m
}

func (s *setup) messageParams(request chat.Request) anthropic.MessageNewParams {
	// One cache breakpoint keeps the tools and system prompt when the history is trimmed. The other follows the last message.
	params := anthropic.MessageNewParams{Model: s.Model, MaxTokens: int64(cmp.Or(request.MaxTokens, anthropicMaxTokens))}
	if strings.TrimSpace(request.System) != "" {
		params.System = []anthropic.TextBlockParam{{Text: request.System, CacheControl: anthropic.NewCacheControlEphemeralParam()}}
	}
	for _, t := range request.Tools {
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name: t.Name, Description: anthropic.String(t.Description), InputSchema: param.Override[anthropic.ToolInputSchemaParam](t.Schema),
		}})
	}
	if request.MustCall {
		params.ToolChoice.OfAny = &anthropic.ToolChoiceAnyParam{}
	}
	// The results of one turn's calls must share a message.
	var turn []anthropic.ContentBlockParamUnion
	for i, m := range request.Messages {
		switch m.Role {
		case chat.User:
			turn = append(turn, contentBlocks(m.Text, m.Images)...)
		case chat.Assistant:
			params.Messages = append(params.Messages, anthropic.NewAssistantMessage(s.assistantBlocks(m)...))
			continue
		case chat.ToolResult:
			result := &anthropic.ToolResultBlockParam{ToolUseID: notInName.ReplaceAllString(m.CallID, "_"), IsError: anthropic.Bool(m.Failed)}
			for _, b := range contentBlocks(m.Text, m.Images) {
				result.Content = append(result.Content, anthropic.ToolResultBlockParamContentUnion{OfText: b.OfText, OfImage: b.OfImage})
			}
			turn = append(turn, anthropic.ContentBlockParamUnion{OfToolResult: result})
		}
		last := i == len(request.Messages)-1
		// Writing to the cache costs extra, which a single question never earns back.
		if last && i > 0 && len(turn) > 0 {
			*turn[len(turn)-1].GetCacheControl() = anthropic.NewCacheControlEphemeralParam()
		}
		if last || request.Messages[i+1].Role == chat.Assistant {
			params.Messages, turn = append(params.Messages, anthropic.NewUserMessage(turn...)), nil
		}
	}
	return params
}

func contentBlocks(text string, images []chat.Image) (blocks []anthropic.ContentBlockParamUnion) {
	if strings.TrimSpace(text) != "" {
		blocks = append(blocks, anthropic.NewTextBlock(text))
	}
	for _, image := range images {
		blocks = append(blocks, anthropic.NewImageBlockBase64(image.MIME, image.Base64))
	}
	return blocks
}

func (s *setup) assistantBlocks(m chat.Message) (blocks []anthropic.ContentBlockParamUnion) {
	var layout []place
	s.unseal(m.Opaque, &layout)
	text, calls := m.Text, m.Calls
	addCall := func() {
		blocks = append(blocks, anthropic.NewToolUseBlock(notInName.ReplaceAllString(calls[0].ID, "_"), json.RawMessage(calls[0].Arguments), calls[0].Name))
		calls = calls[1:]
	}
	for _, p := range layout {
		switch {
		case p.Thought != nil:
			blocks = append(blocks, param.Override[anthropic.ContentBlockParamUnion](p.Thought))
		case p.Text > 0:
			n := min(p.Text, len(text))
			blocks, text = append(blocks, contentBlocks(text[:n], nil)...), text[n:]
		case len(calls) > 0:
			addCall()
		}
	}
	blocks = append(blocks, contentBlocks(text, nil)...)
	for len(calls) > 0 {
		addCall()
	}
	return blocks
}
