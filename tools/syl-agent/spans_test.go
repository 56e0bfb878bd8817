package main

import (
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/syl-tools/syl/lib/tooltest"
	"github.com/syl-tools/syl/tools/internal/chattest"
)

const receiverKey = "canary-of-the-receiver"

// receiver is an OTLP endpoint.
type receiver struct {
	mu    sync.Mutex
	spans []*otlp.Span
	raw   string
}

func receive(t *testing.T, b *tooltest.Box) *receiver {
	t.Helper()
	r := &receiver{}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		var data otlp.TracesData // the same on the wire as an export request
		if err := proto.Unmarshal(body, &data); err != nil || request.URL.Path != "/v1/traces" || request.Header.Get("X-Key") != receiverKey {
			t.Errorf("%s %v: %v", request.URL, request.Header, err)
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.raw += string(body)
		for _, resource := range data.ResourceSpans {
			for _, scope := range resource.ScopeSpans {
				r.spans = append(r.spans, scope.Spans...)
			}
		}
	}))
	t.Cleanup(server.Close)
	b.Env = append(b.Env, "OTEL_EXPORTER_OTLP_ENDPOINT="+server.URL, "OTEL_EXPORTER_OTLP_HEADERS=X-Key="+receiverKey)
	return r
}

// paths waits for the exporters to end, and gives each span as its trace and the names of its ancestors.
func (r *receiver) paths(b *tooltest.Box) (paths []string, raw string) {
	b.Eventually("the last spans are sent", func() bool { return len(b.Processes()) == 0 })
	r.mu.Lock()
	defer r.mu.Unlock()
	byID := map[string]*otlp.Span{}
	for _, span := range r.spans {
		byID[string(span.TraceId)+string(span.SpanId)] = span
	}
	for _, span := range r.spans {
		path, top := span.Name, span
		for parent := byID[string(top.TraceId)+string(top.ParentSpanId)]; parent != nil; parent = byID[string(top.TraceId)+string(top.ParentSpanId)] {
			path, top = parent.Name+" > "+path, parent
		}
		paths = append(paths, hex.EncodeToString(top.ParentSpanId)+" > "+path+" "+span.Status.GetMessage())
	}
	slices.Sort(paths)
	return paths, r.raw
}

func TestOneTraceRunsThroughAgentRunnerMCPAndTools(t *testing.T) {
	t.Parallel()
	s := newScene(t, chattest.OpenAI, call("cli_run", `{"shell":"env; echo private words; false"}`), call("cli_delegate", `{"runner":"other","job":"private words"}`), finish())
	r := receive(t, s.Box)
	// The runner is an MCP client, which passes on the trace as the conventions say.
	s.Write(s.ConfigDir+"/env", "OTEL_EXPORTER_OTLP_HEADERS=X-Key="+receiverKey)
	s.Write(s.ConfigDir+"/runners/other.toml", "argv = ['"+s.Write("client", `#!/bin/sh
mkfifo answered
{ echo '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}'
  echo '{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"cli_run","arguments":{"shell":"true"},"_meta":{"traceparent":"'$TRACEPARENT'"}}}'
  cat answered
} | TRACEPARENT= syl-mcp | { grep -m1 '"id":2'; : >answered; }
`)+"']")
	s.Env = append(s.Env, "SYL_MODEL=m", "SYL_SANDBOX=off", "TRACEPARENT=00-"+strings.Repeat("ab", 16)+"-00000000000000cd-01")
	s.ends("done/verified", 0, "--yes", "private words")
	const root, runner = "00000000000000cd > invoke_agent syl-agent ", "> execute_tool cli_delegate > syl-run delegate "
	want := []string{
		root, root + "> chat m ", root + "> chat m ", root + "> chat m ", root + "> chat m ",
		root + "> execute_tool cli_delegate ", root + runner, root + runner + "> tools/call cli_run ", root + runner + "> tools/call cli_run > execute_tool cli_run ",
		root + runner + "> tools/call cli_run > execute_tool cli_run > syl-run run ",
		root + "> execute_tool cli_run > syl-run run exit_status", root + "> execute_tool cli_run exit_status",
	}
	got, raw := r.paths(s.Box)
	if !slices.Equal(got, want) {
		t.Errorf("the spans are\n%s", strings.Join(got, "\n"))
	}
	if strings.Contains(raw, "private") || !strings.Contains(raw, "syl.prompt.hash") || strings.Contains(strings.Join(s.server.Bodies(), ""), receiverKey) {
		t.Errorf("a span holds a prompt, or the model was shown the receiver's key:\n%q", raw)
	}
	s.Must("syl-trace", "check")
	s.Env = append(s.Env, "OTEL_EXPORTER_OTLP_ENDPOINT=http://"+closedPort(t))
	s.Want("failed/unavailable", "syl-trace", "check")
	s.Must("syl-run", "--", "true")
}
