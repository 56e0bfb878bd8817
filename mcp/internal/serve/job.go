package serve

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/syl-tools/syl/lib/client"
	"github.com/syl-tools/syl/lib/trace"
	"github.com/syl-tools/syl/lib/wire"
)

const (
	// parkWait is how long a call waits for the client to come back with an answer. Its session waits too.
	parkWait = 2 * time.Minute
	// progressEvery keeps clients that give up after a silent minute waiting.
	progressEvery = 10 * time.Second
	questionID    = "approval"
)

// job is a tool call. From revision 2026-07-28 on, a question ends the client's request, and its retry
// brings the answer; so a job outlives requests, and a retry resumes it rather than running anything again.
type job struct {
	cancel    context.CancelFunc
	questions chan wire.Approval
	answers   chan *mcp.ElicitationResult
	done      chan *mcp.CallToolResult
}

func (s *service) handle(ctx context.Context, request mcp.CallToolRequest, w work) *mcp.CallToolResult {
	var j *job
	state := request.Params.RequestState
	if state == "" {
		w = s.inTurn(request.Params, w)
	}
	s.intake.admit()
	if state == "" {
		j = s.start(ctx, request.Params, w)
	} else if j = s.unpark(state); j != nil {
		j.answers <- server.ElicitationResponse(request.Params.InputResponses, questionID)
	} else {
		return toResult(refuse(wire.Errorf(wire.CodeNotFound, "that question has been answered, or has run out; nothing was run again").
			WithHint("look before repeating the call: it may have run already")))
	}
	progress := time.NewTicker(progressEvery)
	defer progress.Stop()
	for ticks, cancelled := 1, ctx.Done(); ; {
		select {
		case result := <-j.done:
			return result
		case q := <-j.questions:
			return server.NewInputRequestBuilder(s.park(j)).Elicit(questionID, question(q)).ToolResult()
		case <-cancelled:
			cancelled = nil
			j.cancel()
		case <-progress.C:
			s.reportProgress(ctx, request.Params.Meta, ticks)
			ticks++
		}
	}
}

func (s *service) start(request context.Context, call mcp.CallToolParams, w work) *job {
	ctx, cancel := context.WithCancel(s.life)
	if request.Err() != nil {
		cancel()
	}
	j := &job{cancel, make(chan wire.Approval), make(chan *mcp.ElicitationResult, 1), make(chan *mcp.CallToolResult, 1)}
	var approve client.Approver
	peer := peerOf(request)
	switch {
	case !peer.canAsk:
	case server.IsModernRequest(request):
		approve = j.ask
	default:
		approve = func(_ context.Context, q wire.Approval) (wire.Answer, error) {
			reply, err := s.server.RequestElicitation(request, mcp.ElicitationRequest{Params: question(q)})
			if err != nil {
				return wire.No, err
			}
			return answerIn(reply, q)
		}
	}
	go func() {
		defer cancel()
		ctx, span := startSpan(ctx, call)
		view, state := w(ctx, call.RawArguments, approve)
		if state == wire.Confirmed {
			span.End("")
		} else {
			span.End("tool_error")
		}
		result := toResult(view, state)
		if view.Image != nil && peer.losesPicturesOfErrors() {
			result.IsError = false // the text still starts with the state
		}
		j.done <- result
	}()
	return j
}

// startSpan joins the trace that the client names in _meta.
func startSpan(ctx context.Context, call mcp.CallToolParams) (context.Context, *trace.Span) {
	if call.Meta != nil {
		parent, _ := call.Meta.AdditionalFields["traceparent"].(string)
		ctx = trace.WithParent(ctx, parent)
	}
	return trace.Start(ctx, trace.Server, "tools/call "+call.Name, "mcp.method.name", "tools/call", "gen_ai.tool.name", call.Name)
}

func (j *job) ask(ctx context.Context, q wire.Approval) (wire.Answer, error) {
	select {
	case j.questions <- q:
	case <-ctx.Done():
		return wire.No, errNoAnswer
	}
	select {
	case reply := <-j.answers:
		return answerIn(reply, q)
	case <-ctx.Done():
		return wire.No, errNoAnswer
	}
}

func (s *service) park(j *job) (state string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	state = rand.Text()
	s.parked[state] = j
	time.AfterFunc(parkWait, func() {
		if s.unpark(state) != nil {
			j.cancel()
		}
	})
	return state
}

func (s *service) unpark(state string) *job {
	s.mu.Lock()
	defer s.mu.Unlock()
	j := s.parked[state]
	delete(s.parked, state)
	return j
}

func (s *service) reportProgress(ctx context.Context, meta *mcp.Meta, ticks int) {
	if meta != nil && meta.ProgressToken != nil {
		_ = s.server.SendNotificationToClient(ctx, "notifications/progress", map[string]any{"progressToken": meta.ProgressToken, "progress": ticks})
	}
}

// toResult gives no structuredContent: with it some clients drop the text and pictures.
func toResult(view client.View, state wire.State) *mcp.CallToolResult {
	result := &mcp.CallToolResult{Content: []mcp.Content{mcp.NewTextContent(view.Text)}, IsError: state != wire.Confirmed}
	if view.Image != nil {
		result.Content = append(result.Content, mcp.NewImageContent(base64.StdEncoding.EncodeToString(view.Image), view.MIME))
	}
	return result
}
