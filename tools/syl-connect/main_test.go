package main

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/syl-tools/syl/lib/tooltest"
)

func TestMain(m *testing.M) { tooltest.Main(m, "syl-connect", "syl-vault", "syl-lease", "syl-ledger") }

const canary = "c4n/ary+ v@lue"

const tracker = `url = "URL/v1/"
headers = { X-Key = "{{secret:key}}" }

[call.get]
path = "/items/{item}"
params.tags = { type = "array", key = "tag[]" }
params.order = { enum = ["new", "old"] }

[call.add]
method = "post"
path = "/items/{item}"
params.title = { help = "Its title" }
params.count = { type = "integer" }
params.extra = { type = "object" }
params.password = { secret = true }
`

// api records each request, and answers as the last part of its path says.
type api struct {
	*httptest.Server
	mu       sync.Mutex
	requests []string
}

func serve(t *testing.T) *api {
	t.Helper()
	a := &api{}
	a.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		key := r.Header.Get("X-Key")
		a.mu.Lock()
		a.requests = append(a.requests, strings.TrimSpace(r.Method+" "+r.RequestURI+" "+string(body))+" | "+key)
		a.mu.Unlock()
		switch verb, rest, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/v1/items/"), " "); verb {
		case "hang":
			<-r.Context().Done()
		case "drop":
			panic(http.ErrAbortHandler)
		case "status":
			status, _ := strconv.Atoi(rest)
			w.Header().Set("Location", "/v1/items/moved")
			w.WriteHeader(status)
		case "go":
			http.Redirect(w, r, rest, http.StatusFound)
		case "stored":
			fmt.Fprint(w, "title: "+rest)
		case "echo":
			pad, _ := strconv.Atoi(rest)
			w.Header().Set("Link", "?key="+url.QueryEscape(key))
			fmt.Fprintf(w, "%*s%s %s %x %s", pad, "", key, base64.StdEncoding.EncodeToString([]byte("me:"+key)), key, strings.Repeat(".", 1<<20))
		}
	}))
	t.Cleanup(a.Close)
	return a
}

func (a *api) seen() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.requests)
}

func connect(t *testing.T, b *tooltest.Box) *api {
	t.Helper()
	a := serve(t)
	b.Write(b.ConfigDir+"/connectors/tracker.toml", strings.ReplaceAll(tracker, "URL", a.URL))
	if r := b.Shell("echo '" + canary + "' | syl-vault set key --origin " + a.URL); r.Exit != 0 {
		t.Fatal(r.Line)
	}
	return a
}

func TestContract(t *testing.T) {
	tooltest.Contract(t, func(t *testing.T, b *tooltest.Box) tooltest.Subject {
		a := connect(t, b)
		return tooltest.Subject{
			Binary: "syl-connect", Flags: []string{"--yes"}, Kills: 30, Look: `{"op":"reconcile","connector":"tracker"}`,
			Act:  func(n int) string { return fmt.Sprintf(`{"op":"tracker_add","item":"x","count":%d}`, n) },
			Hang: func(n int) string { return fmt.Sprintf(`{"op":"tracker_add","item":"hang","count":%d}`, n) },
			Recorded: func() (numbers []int) {
				for _, request := range a.seen() {
					var n int
					if _, body, _ := strings.Cut(request, "{"); body != "" {
						_, _ = fmt.Sscanf(body, `"count":%d`, &n)
						numbers = append(numbers, n)
					}
				}
				return numbers
			},
		}
	})
}

func TestParametersStayData(t *testing.T) {
	b := tooltest.New(t)
	a := connect(t, b)
	s := b.Stream("syl-connect", "--yes")
	for _, item := range []string{"", ".", "..", "../admin", `..\\admin`, "%2e%2E/admin", "%252e%252e%252fadmin", "..;/admin", "a/../../b"} {
		s.Want("failed/invalid", `{"op":"tracker_get","item":"`+item+`"}`)
	}
	for _, fields := range []string{`"count":"1"`, `"count":1.5`, `"url":"x"`, `"extra":[]`, `"extra":{"a":"{{secret:key}}"}`} {
		s.Want("failed/invalid", `{"op":"tracker_add","item":"x",`+fields+`}`)
	}
	s.Want("failed/invalid", `{"op":"tracker_get","item":"x","order":"best"}`)
	s.Want("failed/denied", `{"op":"tracker_add","item":"x","title":"{{secret:key}}"}`)
	s.Want("failed/denied", `{"op":"tracker_get","item":"{{ Secret: key }}"}`)
	s.Must(`{"op":"tracker_get","item":"@evil/a?b#{item}\r\n","tags":["a&b=c","d"],"order":"NEW"}`)
	s.Must(`{"op":"tracker_add","item":"x","title":"\",\"a\":\"","count":9007199254740993,"extra":{"a":[1]},"password":"{{secret:key}}"}`)
	b.Must("syl-connect", "tracker-get", "--item", "y", "--tags", "z")
	want := []string{
		"GET /v1/items/%40evil%2Fa%3Fb%23%7Bitem%7D%0D%0A?order=new&tag%5B%5D=a%26b%3Dc&tag%5B%5D=d | " + canary,
		`POST /v1/items/x {"count":9007199254740993,"extra":{"a":[1]},"password":"` + canary + `","title":"\",\"a\":\""} | ` + canary,
		"GET /v1/items/y?tag%5B%5D=z | " + canary,
	}
	if got := a.seen(); !slices.Equal(got, want) {
		t.Errorf("the server got\n%s", strings.Join(got, "\n"))
	}
}

func TestTheCredentialGoesNowhereElseAndDoesNotComeBack(t *testing.T) {
	b := tooltest.New(t)
	a, other := connect(t, b), serve(t)
	b.Env = append(b.Env, "SYL_EVIDENCE=1")
	s := b.Stream("syl-connect")
	for _, to := range []string{other.URL + "/v1/items/x", "/admin"} {
		if r := s.Want("failed/http_status", `{"op":"tracker_get","item":"go `+to+`"}`); r.Get("location").Str != to {
			t.Errorf("%s", r.Line)
		}
	}
	s.Must(`{"op":"tracker_get","item":"go /v1/items/x"}`)
	for pad := 840; pad < 930; pad += 5 {
		r := s.Must(fmt.Sprintf(`{"op":"tracker_get","item":"echo %d","max_text":1024}`, pad))
		if strings.Contains(r.Line, "c4n") || strings.Contains(r.Line, "YzRu") || strings.Contains(r.Line, "63346e") || len(r.Text) > 1024 || !strings.Contains(r.Text, "left out") {
			t.Fatalf("%s", r.Line)
		}
	}
	b.Shell("echo quince-71 | syl-vault set earlier --any-field --origin " + a.URL)
	if r := s.Must(`{"op":"tracker_get","item":"stored quince-71"}`); r.Text != "title: [redacted]" {
		t.Errorf("a secret that another call could have written: %s", r.Line)
	}
	b.Write(b.ConfigDir+"/connectors/other.toml", strings.ReplaceAll(tracker, "URL", other.URL))
	b.Want("failed/denied", "syl-connect", "other-get", "--item", "x")
	if len(other.seen()) > 0 || slices.ContainsFunc(a.seen(), func(r string) bool { return strings.HasPrefix(r, "GET /admin") }) {
		t.Errorf("%q %q", other.seen(), a.seen())
	}
}

func TestAWriteAsksAndIsNeverSentTwice(t *testing.T) {
	b := tooltest.New(t)
	a := connect(t, b)
	b.Want("failed/approval_required", "syl-connect", "tracker-add", "--item", "x")
	s := b.Stream("syl-connect", "--yes")
	sent := 0
	for item, outcome := range map[string]string{
		"status 201": "confirmed", "status 422": "failed/http_status", "status 307": "failed/http_status", "status 302": "indeterminate/http_status",
		"status 502": "indeterminate/http_status", "status 408": "indeterminate/http_status", "drop": "indeterminate/unavailable",
	} {
		r := s.Want(outcome, `{"op":"tracker_add","item":"`+item+`","title":"private words"}`)
		if sent++; r.State == "indeterminate" {
			b.Want("failed/tainted", "syl-connect", "--yes", "tracker-add", "--item", "x")
			s.Must(`{"op":"tracker_get","item":"x"}`)
			s.Want("failed/tainted", `{"op":"tracker_add","item":"x"}`)
			cleared := b.Must("syl-connect", "reconcile", "tracker")
			if sent++; !strings.HasSuffix(r.Error.Hint, "syl-connect reconcile tracker") || !strings.HasPrefix(cleared.Get("cleared.0.command").Str, "POST ") {
				t.Errorf("%s\n%s", r.Line, cleared.Line)
			}
		}
	}
	if len(a.seen()) != sent || strings.Contains(b.Ledger(), "private words") {
		t.Errorf("%q\n%s", a.seen(), b.Ledger())
	}
	a.Close()
	if r := s.Want("failed/unavailable", `{"op":"tracker_add","item":"x"}`); r.WasDispatched() {
		t.Errorf("%s", r.Line)
	}
}

func TestAMistakeInAManifestNamesItsLine(t *testing.T) {
	b := tooltest.New(t)
	good := strings.ReplaceAll(tracker, "URL", "https://api.example")
	for want, edit := range map[string][2]string{
		"t.toml:1: url must":          {"https://", "https://me:pw@"},
		"t.toml:10: unknown key":      {"method", "verb"},
		"t.toml:10: method":           {`"post"`, `"send"`},
		"t.toml:5: path":              {"/items", "/../items"},
		"t.toml:13: count: the type":  {"integer", "int"},
		"t.toml:12: id: the name id ": {"params.title", "params.id"},
		"t.toml:6: one_shot: only":    {"params.tags", "one_shot = true\nparams.tags"},
		"t.toml:12: title: another":   {"params.title = { help = \"Its title\"", "params.title = { key = \"count\""},
		"a no-break space":            {"url = ", "url =\u00a0"},
		"t.toml:2: ":                  {"X-Key", `"X Key"`},
	} {
		b.Write(b.ConfigDir+"/connectors/t.toml", strings.Replace(good, edit[0], edit[1], 1))
		if r := b.Want("failed/invalid", "syl-connect", "list"); !strings.Contains(r.Error.Message, want) {
			t.Errorf("want %s: %s", want, r.Line)
		}
	}
	if r := b.Run("syl-connect", "t-add"); !strings.Contains(r.Error.Message, "t.toml:") {
		t.Errorf("a call of a broken manifest must say why it is gone: %s", r.Line)
	}
	b.Write(b.ConfigDir+"/connectors/t.toml", "\ufeff"+strings.ReplaceAll(good, "\n", "\r\n"))
	if r := b.Must("syl-connect", "list"); !strings.HasPrefix(r.Text, "t-add  POST https://api.example/v1/items/{item}\n") {
		t.Errorf("%s", r.Line)
	}
}
