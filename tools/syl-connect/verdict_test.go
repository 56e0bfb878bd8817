package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/tooltest"
)

const mirror = `url = "URL"
[call.rest]
method = "POST"
path = "/rest"
params = { answer = {}, status = { type = "integer", key = "http" }, success = { type = "boolean" } }
[call.read]
method = "POST"
write = false
path = "/rest"
params = { answer = {}, query = {} }
[call.graph]
method = "POST"
path = "/api"
params = { answer = {}, query = {} }
[call.store]
method = "POST"
path = "/rest"
status_only = true
params = { answer = {} }
`

// mirrored connects to an API that gives the answer which each request names. PAD in it is a megabyte, and CUT breaks it off.
func mirrored(t *testing.T) *tooltest.Stream {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(max(http.StatusOK, int(gjson.GetBytes(body, "http").Int())))
		answer, _, cut := strings.Cut(gjson.GetBytes(body, "answer").Str, "CUT")
		fmt.Fprint(w, strings.ReplaceAll(answer, "PAD", strings.Repeat("a ", 1<<19)))
		if cut {
			w.(http.Flusher).Flush()
			panic(http.ErrAbortHandler)
		}
	}))
	t.Cleanup(server.Close)
	b := tooltest.New(t)
	b.Write(b.ConfigDir+"/connectors/m.toml", strings.ReplaceAll(mirror, "URL", server.URL))
	return b.Stream("syl-connect", "--yes")
}

func TestTheBodyOfA200IsJudged(t *testing.T) {
	const (
		done, refused, doubt = "confirmed", "failed/api_error", "indeterminate/api_error"
		rest, read           = `"m_rest"`, `"m_read"`
		mutation, query      = `"m_graph","query":"mutation { a }"`, `"m_read","query":"{ a }"`
		nested               = `"m_graph","query":"mutation M($v: In = {x: 1}) { b: a(text: \") } c\", in: {y: $v}) { id name } # d\n}"`
		two                  = `"m_graph","query":"mutation { a(x: 1){id}b(x: 2){id} }"`
	)
	s := mirrored(t)
	for _, c := range [][3]string{
		{refused, rest, `{"ok":false,"error":"missing_scope","needed":"chat:write"}`},
		{refused, read, `{"ok":false,"error":"channel_not_found"}`},
		{doubt, rest, `{"ok":false,"error":"fatal_error"}`},
		{refused, rest, `{"success":false,"errors":[{"code":1004}],"result":null}`},
		{refused, rest, `{"status":"error","message":"no"}`},
		{refused, rest, `{"error":{"code":"badtoken"}}`},
		{doubt, rest, `{"error":{"code":503}}`},
		{refused, rest, `{"echo":"PAD","ok":false,"error":"msg_too_long"}`},
		{done, rest, `{"ok":true,"warning":"superfluous_charset","errors":["x"]}`},
		{done, rest, `{"status":"success","errors":["one address was skipped"]}`},
		{done, rest, `{"error":null,"errors":[],"message":"saved"}`},
		{done, rest, `{"id":7,"name":"nightly","success":false}`},
		{done, rest, `{"id":7,"error":"the job's own"}`},
		{done, read, `{"id":7,"success":false,"error":"the job's own"}`},
		{done, rest + `,"success":false`, `{"success":false}`},
		{done, rest + `,"status":201`, `{"ok":false,"error":"stored"}`},
		{done, `"m_store"`, `{"ok":false,"error":"stored"}`},
		{done, rest, `ok`},
		{"indeterminate/unavailable", rest, `{"ok":CUT`},
		{done, rest + `,"status":201`, `{"id":CUT`},

		{done, rest, `{"jsonrpc":"2.0","id":1,"result":false}`},
		{refused, rest, `{"jsonrpc":"2.0","id":1,"error":{"code":-32602}}`},
		{doubt, rest, `{"jsonrpc":"2.0","id":1,"error":{"code":-32603}}`},

		{done, mutation, `{"data":{"a":null}}`},
		{done, mutation, `{"data":{"a":{"item":{"id":1},"userErrors":[]}}}`},
		{refused, mutation, `{"data":{"a":{"item":null,"userErrors":[{"message":"blank"}]}}}`},
		{refused, mutation, `{"errors":[{"message":"Field 'timeouts' is unknown","extensions":{"code":"GRAPHQL_VALIDATION_FAILED"}}]}`},
		{refused, mutation, `{"errors":[{"message":"Parse error"}]}`},
		{refused, mutation, `{"data":{"a":null},"errors":[{"type":"NOT_FOUND","path":["a"]}]}`},
		{refused, mutation, `{"data":null,"errors":[{"extensions":{"code":"FORBIDDEN"},"path":["a"]}]}`},
		{refused, nested, `{"data":null,"errors":[{"extensions":{"code":"FORBIDDEN"},"path":["b"]}]}`},
		{doubt, two, `{"data":null,"errors":[{"extensions":{"code":"FORBIDDEN"},"path":["b"]}]}`},
		{doubt, mutation, `{"data":{"a":null},"errors":[{"message":"nil pointer","path":["a"]}]}`},
		{doubt, mutation, `{"data":null,"errors":[{"message":"Something went wrong"}]}`},
		{doubt, mutation, `{"data":{"a":null},"errors":[{"type":"FORBIDDEN","path":["a","owner"]}]}`},
		{done, mutation, `{"data":{"a":{"id":1,"owner":null}},"errors":[{"type":"FORBIDDEN","path":["a","owner"]}]}`},
		{"failed/partial", mutation, `{"data":{"a":{"id":1},"b":null},"errors":[{"type":"FORBIDDEN","path":["b"]}]}`},
		{done, query, `{"data":{"a":{"id":1},"b":null},"errors":[{"message":"x","path":["b"]}]}`},
		{refused, query, `{"data":{"a":null},"errors":[{"message":"x","path":["a"]}]}`},
	} {
		s.Send(fmt.Sprintf(`{"op":%s,"answer":%q}`, c[1], c[2]))
		r := s.Result()
		if r.Outcome() != c[0] || (r.Text == "") != strings.Contains(c[2], "CUT") {
			t.Errorf("%s is not %s: %.400s", c[2], c[0], r.Line)
		}
		if r.State == "indeterminate" {
			s.Want("failed/tainted", `{"op":"m_rest"}`)
			s.Must(`{"op":"reconcile","connector":"m"}`)
		}
	}
	if r := s.Must(`{"op":"m_rest","status":202}`); !strings.Contains(r.Get("accepted").Str, "not done yet") {
		t.Error(r.Line)
	}
}
