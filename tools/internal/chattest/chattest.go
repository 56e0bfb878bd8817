// Package chattest is a scripted model provider on loopback. It speaks the real wire formats, and
// fails the test on a request that the provider's documentation forbids.
package chattest

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/chat"
)

// The protocols that a server speaks.
const (
	OpenAI    = "openai"
	Anthropic = "anthropic"
)

// Key is the API key that a server demands.
const Key = "scripted-key-5f0c1d7e"

// Turn is the answer to one request.
type Turn struct {
	Text string
	// Calls get an ID if they have none. Their Arguments are sent as written, even if broken.
	Calls  []chat.Call
	Tokens chat.Tokens
	// OutOfTokens and Refused are why the model stopped, if it did not finish.
	OutOfTokens, Refused bool
	// Status is an HTTP error to answer with, whose message is Text.
	Status     int
	RetryAfter string
	// Cut drops the connection in mid-reply, and Hang blocks until the client goes away.
	Cut, Hang bool
}

// Server is a running provider.
type Server struct {
	// Env points syl-model at the server, as a model with vision and no known price.
	Env []string

	mu     sync.Mutex
	bodies []string
}

// Bodies returns the body of every request so far.
func (s *Server) Bodies() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.bodies)
}

func (s *Server) record(body string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bodies = append(s.bodies, body)
	return len(s.bodies)
}

type format struct {
	provider, base, path, keyHeader, keyValue string

	decode func(gjson.Result, forbid) chat.Request
	// events is a reply as the frames of a stream, of which the last two say that it is complete.
	events func(Turn) []string
	whole  func(Turn) object
}

var formats = map[string]format{
	OpenAI:    {"custom", "/v1", "/v1/chat/completions", "Authorization", "Bearer " + Key, decodeOpenAI, openAIEvents, openAIWhole},
	Anthropic: {"anthropic", "", "/v1/messages", "Authorization", "Bearer " + Key, decodeAnthropic, anthropicEvents, anthropicWhole},
}

// forbid fails the test with a message if its condition holds.
type forbid func(condition bool, format string, args ...any)

// object is a reply's JSON, written out so that it shares no type with the code under test.
type object = map[string]any

// Serve starts a provider that lasts until the test ends. Calls of script never overlap.
func Serve(t testing.TB, protocol string, script func(chat.Request) Turn) *Server {
	t.Helper()
	f, ok := formats[protocol]
	if !ok {
		t.Fatalf("chattest: no protocol %q", protocol)
	}
	forbid := func(condition bool, format string, args ...any) {
		if condition {
			t.Errorf("chattest: %s would refuse this request: %s", protocol, fmt.Sprintf(format, args...))
		}
	}
	s := &Server{}
	var oneAtATime sync.Mutex
	next := func(request chat.Request) Turn {
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		return script(request)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		raw, err := io.ReadAll(r.Body)
		if err != nil {
			return // the client was killed while sending
		}
		n, body := s.record(string(raw)), gjson.ParseBytes(raw)
		forbid(r.Method != http.MethodPost || r.URL.Path != f.path, "%s %s", r.Method, r.URL.Path)
		forbid(r.Header.Get(f.keyHeader) != f.keyValue, "wrong key in %s", f.keyHeader)
		forbid(!json.Valid(raw), "not JSON")
		forbid(body.Get("model").Str == "", "no model")
		request := f.decode(body, forbid)
		check(request, forbid)
		turn := next(request)
		turn.Calls = slices.Clone(turn.Calls)
		for i := range turn.Calls {
			turn.Calls[i].ID = cmp.Or(turn.Calls[i].ID, fmt.Sprintf("call_%d_%d", n, i))
		}
		f.answer(w, r, turn, body.Get("stream").Bool())
	}))
	t.Cleanup(func() {
		_ = server.Listener.Close()
		server.CloseClientConnections()
		server.Close()
	})
	s.Env = []string{
		"SYL_PROVIDER=" + f.provider, "SYL_BASE_URL=" + server.URL + f.base, "SYL_MODEL=scripted", "SYL_API_KEY=" + Key, "SYL_VISION=1",
	}
	return s
}

func (f format) answer(w http.ResponseWriter, r *http.Request, turn Turn, stream bool) {
	w.Header().Set("Content-Type", "application/json")
	switch {
	case turn.Hang:
		<-r.Context().Done()
		return
	case turn.Status != 0:
		if turn.RetryAfter != "" {
			w.Header().Set("Retry-After", turn.RetryAfter)
		}
		w.WriteHeader(turn.Status)
		fmt.Fprint(w, encode(object{"type": "error", "error": object{"type": "api_error", "message": cmp.Or(turn.Text, http.StatusText(turn.Status))}}))
		return
	}
	var parts []string
	if stream {
		w.Header().Set("Content-Type", "text/event-stream")
		parts = f.events(turn)
	} else {
		first, second := halves(encode(f.whole(turn)))
		parts = []string{first, second, "\n"}
	}
	for i, part := range parts {
		if turn.Cut && i == len(parts)-2 {
			_ = http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		}
		fmt.Fprint(w, part)
	}
}

var identifier = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// check holds a conversation to the rules that all providers share.
func check(request chat.Request, forbid forbid) {
	forbid(len(request.Messages) == 0, "no messages")
	forbid(request.MustCall && len(request.Tools) == 0, "tool_choice without tools")
	seen := map[string]bool{}
	for _, tool := range request.Tools {
		forbid(!identifier.MatchString(tool.Name) || seen["tool "+tool.Name], "bad or repeated tool name %q", tool.Name)
		forbid(gjson.GetBytes(tool.Schema, "type").Str != "object", "the schema of %s is not of type object", tool.Name)
		seen["tool "+tool.Name] = true
	}
	var open []string
	for i, m := range request.Messages {
		if m.Role == chat.ToolResult {
			forbid(!slices.Contains(open, m.CallID), "message %d answers %q, which is not an open call", i, m.CallID)
			open = slices.DeleteFunc(open, func(id string) bool { return id == m.CallID })
		} else {
			forbid(len(open) > 0, "message %d comes before the results of %q", i, open)
			open = nil
		}
		for _, call := range m.Calls {
			forbid(!identifier.MatchString(call.ID) || seen[call.ID], "bad or repeated call id %q", call.ID)
			forbid(!identifier.MatchString(call.Name), "bad name %q in a call", call.Name)
			forbid(!json.Valid([]byte(call.Arguments)) || !gjson.Parse(call.Arguments).IsObject(), "the arguments of %s are not an object", call.ID)
			open, seen[call.ID] = append(open, call.ID), true
		}
		for _, image := range m.Images {
			data, err := base64.StdEncoding.DecodeString(image.Base64)
			forbid(err != nil || http.DetectContentType(data) != image.MIME, "message %d has an image that is not %s", i, image.MIME)
		}
	}
	forbid(len(open) > 0, "no results for %q", open)
}

func encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}

// halves splits text between characters, so that a client must join deltas.
func halves(text string) (first, second string) {
	runes := []rune(text)
	return string(runes[:len(runes)/2]), string(runes[len(runes)/2:])
}

func (t Turn) stop(outOfTokens, refused, called, ended string) string {
	switch {
	case t.OutOfTokens:
		return outOfTokens
	case t.Refused:
		return refused
	case len(t.Calls) > 0:
		return called
	}
	return ended
}
