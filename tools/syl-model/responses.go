package main

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"

	"github.com/syl-tools/syl/lib/chat"
)

// reasoning is what the Responses API wants back with a turn when it stores nothing.
type reasoning struct {
	Items []json.RawMessage `json:"items,omitempty"`
	Phase string            `json:"phase,omitempty"`
}

// respond speaks the Responses API: OpenAI's reasoning models refuse tools on Chat Completions.
func respond(ctx context.Context, s *setup, request chat.Request) (chat.Reply, error) {
	service := responses.NewResponseService(s.openAIOptions()...)
	stream := service.NewStreaming(ctx, s.responseParams(request))
	defer stream.Close()
	for stream.Next() {
		switch event := stream.Current(); event.Type {
		case "response.completed", "response.incomplete":
			return s.responseReply(event.Response), nil
		case "response.failed":
			return chat.Reply{}, parseRefusal(http.StatusInternalServerError, event.Response.RawJSON())
		case "error":
			return chat.Reply{}, parseRefusal(http.StatusInternalServerError, event.RawJSON())
		}
	}
	return chat.Reply{}, cmp.Or(streamError(stream.Err()), errCut)
}

func (s *setup) responseReply(response responses.Response) chat.Reply {
	u := response.Usage
	reply := chat.Reply{
		Tokens:  chat.Tokens{Input: u.InputTokens, Output: u.OutputTokens, CacheRead: u.InputTokensDetails.CachedTokens, CacheWrite: u.InputTokensDetails.CacheWriteTokens},
		Refused: response.IncompleteDetails.Reason == "content_filter",
	}
	reply.Truncated = response.Status == responses.ResponseStatusIncomplete && !reply.Refused
	var kept reasoning
	for _, item := range response.Output {
		switch item.Type {
		case "reasoning":
			if item.EncryptedContent != "" {
				kept.Items = append(kept.Items, json.RawMessage(item.RawJSON()))
			}
		case "function_call":
			call := item.AsFunctionCall()
			reply.Message.Calls = append(reply.Message.Calls, chat.Call{ID: call.CallID, Name: call.Name, Arguments: call.Arguments})
		case "message":
			kept.Phase = string(item.Phase)
			for _, part := range item.Content {
				reply.Message.Text += part.Text + part.Refusal
				reply.Refused = reply.Refused || part.Refusal != ""
			}
		}
	}
	if kept.Items != nil || kept.Phase != "" {
		reply.Message.Opaque = s.seal(kept)
	}
	return reply
}

func (s *setup) responseParams(request chat.Request) responses.ResponseNewParams {
	params := responses.ResponseNewParams{Model: s.Model, Store: openai.Bool(false)}
	if !withoutReasoning.MatchString(s.Model) {
		params.Include = []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent}
	}
	if request.System != "" {
		params.Instructions = openai.String(request.System)
	}
	if request.MaxTokens > 0 {
		params.MaxOutputTokens = openai.Int(int64(max(request.MaxTokens, 16))) // the API's least
	}
	for _, t := range request.Tools {
		// Strict, the default, would make the model fill in every optional argument.
		function := &responses.FunctionToolParam{Name: t.Name, Description: openai.String(t.Description), Strict: openai.Bool(false)}
		function.SetExtraFields(map[string]any{"parameters": t.Schema})
		params.Tools = append(params.Tools, responses.ToolUnionParam{OfFunction: function})
	}
	if request.MustCall {
		params.ToolChoice.OfToolChoiceMode = openai.Opt(responses.ToolChoiceOptionsRequired)
	}
	for _, m := range request.Messages {
		params.Input.OfInputItemList = append(params.Input.OfInputItemList, s.responseItems(m)...)
	}
	return params
}

func (s *setup) responseItems(m chat.Message) (items []responses.ResponseInputItemUnionParam) {
	switch m.Role {
	case chat.User:
		parts := responses.ResponseInputMessageContentListParam{{OfInputText: &responses.ResponseInputTextParam{Text: m.Text}}}
		for _, image := range m.Images {
			parts = append(parts, responses.ResponseInputContentUnionParam{OfInputImage: &responses.ResponseInputImageParam{
				ImageURL: openai.String(dataURL(image)), Detail: responses.ResponseInputImageDetailAuto,
			}})
		}
		items = append(items, responses.ResponseInputItemParamOfMessage(parts, responses.EasyInputMessageRoleUser))
	case chat.Assistant:
		var kept reasoning
		s.unseal(m.Opaque, &kept)
		for _, item := range kept.Items {
			items = append(items, param.Override[responses.ResponseInputItemUnionParam](item))
		}
		if m.Text != "" {
			item := responses.ResponseInputItemParamOfMessage(m.Text, responses.EasyInputMessageRoleAssistant)
			item.OfMessage.Type, item.OfMessage.Phase = responses.EasyInputMessageTypeMessage, responses.EasyInputMessagePhase(kept.Phase)
			items = append(items, item)
		}
		for _, call := range m.Calls {
			items = append(items, responses.ResponseInputItemParamOfFunctionCall(call.Arguments, call.ID, call.Name))
		}
	case chat.ToolResult:
		parts := responses.ResponseFunctionCallOutputItemListParam{{OfInputText: &responses.ResponseInputTextContentParam{Text: resultText(m)}}}
		for _, image := range m.Images {
			parts = append(parts, responses.ResponseFunctionCallOutputItemUnionParam{OfInputImage: &responses.ResponseInputImageContentParam{ImageURL: openai.String(dataURL(image))}})
		}
		item := responses.ResponseInputItemParamOfFunctionCallOutput(parts)
		item.OfFunctionCallOutput.CallID = openai.String(m.CallID)
		items = append(items, item)
	}
	return items
}
