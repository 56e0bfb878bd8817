package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func (u *user) policy(toml string) {
	u.t.Helper()
	if err := os.WriteFile(u.ConfigDir+"/policy.toml", []byte(toml), 0o600); err != nil {
		u.t.Fatal(err)
	}
}

func TestOriginPolicyHoldsOnEveryRoute(t *testing.T) {
	for name, pattern := range map[string]func(allowed *site, denied *site) string{
		"deny list":  func(_, denied *site) string { return fmt.Sprintf("[%q]", denied.url) },
		"allow list": func(allowed, _ *site) string { return fmt.Sprintf("[%q, %q]", "!"+allowed.url, "!"+allowed.other) },
	} {
		t.Run(name, func(t *testing.T) {
			u, denied := newUser(t), newSite(t)
			u.policy("[[rule]]\ndecision = \"deny\"\norigin = " + pattern(u.site, denied))
			u.Handle("/redirect", http.RedirectHandler(denied.url+"/redirected", http.StatusFound))
			u.HandleFunc("/worker.js", func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "text/javascript")
				fmt.Fprintf(w, `fetch('%s/worker', {mode: 'no-cors'}).catch(() => fetch('/rec', {method: 'POST', body: 'stopped'}))`, denied.url)
			})
			expand := strings.NewReplacer("DENIED", denied.url, "SOCKETS", strings.Replace(denied.url, "http", "ws", 1), "OURS", strings.Replace(u.url, "http", "ws", 1)).Replace

			u.refused("failed/denied", "open", "url", denied.url)
			framed := u.other + u.page(expand(`<img src=DENIED/framed onerror="rec('stopped')">`))
			u.visit(expand(`<script>stopped = () => rec('stopped')</script>
				<a href=DENIED/link>Link</a> <a href=/redirect>Redirect</a> <button onclick="window.open('DENIED/popup')">Popup</button>
				<form method=post action=DENIED/form><button>Post</button></form>
				<img src=DENIED/image onerror=stopped()><img src=/redirect onerror=stopped()><script src=DENIED/script onerror=stopped()></script>
				<iframe src=DENIED/frame></iframe><iframe src=` + framed + `></iframe><link rel=prefetch href=DENIED/prefetch>
				<script type=speculationrules>{"prefetch": [{"urls": ["DENIED/speculation"]}], "prerender": [{"urls": ["DENIED/prerender"]}]}</script>
				<script>fetch('DENIED/fetch', {mode: 'no-cors'}).catch(stopped); navigator.sendBeacon('DENIED/beacon'); new WebSocket('SOCKETS/socket').onerror = stopped;
				new WebSocket('OURS/allowed-socket').onerror = stopped;
				new Worker('/worker.js'); new SharedWorker('/worker.js'); navigator.serviceWorker.register('/worker.js')</script>`))
			u.Eventually("each load has failed", func() bool { return len(u.lines()) == 10 || len(denied.requests()) > 0 })
			for _, control := range []string{"Link", "Redirect", "Post", "Popup"} {
				u.has(u.want("failed/denied", "click", "ref", u.ref(control)).Error.Message, denied.url)
			}
			u.want("failed/denied", "open", "url", u.url+"/redirect")
			u.has(strings.Join(u.requests(), " "), "/allowed-socket")
			u.equal(denied.requests(), "[]")
		})
	}
}

func TestARuleAddedLaterHoldsAtTheNextAction(t *testing.T) {
	u, denied := newUser(t), newSite(t)
	u.visit(`<button onclick="fetch('` + denied.url + `/fetch', {mode: 'no-cors'}).catch(() => rec('stopped'))">Fetch</button>`)
	u.policy(fmt.Sprintf("[[rule]]\ndecision = \"deny\"\norigin = %q", denied.url))
	u.has(u.click("Fetch").Text, "blocked")
	u.recorded("stopped")
	u.equal(denied.requests(), "[]")
}

func TestFilesStayInAllowedFolders(t *testing.T) {
	u := newUser(t)
	outside := filepath.Join(t.TempDir(), "private.html")
	if err := os.WriteFile(outside, []byte("<h1>Private words</h1>"), 0o600); err != nil {
		t.Fatal(err)
	}
	u.Write("inner.html", "<h1>Allowed words</h1>")
	u.Write("my page.html", `<a href="file://`+outside+`">Out</a><iframe src="file://`+outside+`"></iframe><iframe src=inner.html></iframe>`)
	for _, address := range []string{
		outside, "file://" + outside, "FILE://localhost" + outside, "file://" + u.Dir + "/%2e%2e/../.." + outside, "view-source:file://" + outside,
		"javascript:alert(1)", "chrome://version", "data:text/html,x",
	} {
		u.refused("failed/denied", "open", "url", address)
	}
	u.must("open", "url", "./my page.html")
	u.must("wait", "for", "Allowed words")
	u.want("failed/denied", "click", "ref", u.ref("Out"))
	u.lacks(u.must("snapshot").Text+u.must("read").Text, "Private words")
	u.has(u.must("open", "url", outside, "folders", []string{filepath.Dir(outside)}).Text, "Private words")
}

func TestModelsGetNoScriptUnlessAllowed(t *testing.T) {
	u := newUser(t)
	u.visit(``)
	model := u.with("--caller", "mcp")
	model.refused("failed/denied", "eval", "script", "rec('refused')")
	for _, step := range [][]any{
		{"cookies", "values", true}, {"save_state", "path", "state.json"}, {"open", "url", u.url, "profile", "mine"}, {"open", "url", "/", "folders", []string{"/"}},
	} {
		if r := model.do(step[0].(string), step[1:]...); r.Error == nil || r.WasDispatched() {
			t.Errorf("a model may %v: %s", step, r.Line)
		}
	}
	u.Env = append(u.Env, "SYL_BROWSER_EVAL=1")
	u.with("--caller", "mcp").script("rec('allowed')")
	u.recorded("allowed")
}

func TestChromiumAsksForNothingOfItsOwn(t *testing.T) {
	b := newBox(t)
	s := newSite(t)
	b.Env = append(b.Env, "SYL_ALLOW_REAL=1", fmt.Sprintf(`SYL_BROWSER_FLAGS=%s --log-net-log="%s/net log.json"`, onlyLoopback, b.Dir))
	// A named profile's browser ends in order, and so finishes its log.
	b.Must("syl-browse", "open", s.url+s.page(form), "--profile", "logged")
	b.Must("syl-browse", "fill", b.Must("syl-browse", "find", "Name").Get("ref").Str, "Ada")
	b.Must("syl-browse", "close")
	urls := gjson.Get(b.Read("net log.json"), "events.#.params.url").Array()
	for _, url := range urls {
		if !strings.HasPrefix(url.Str, "http://127.0.0.1:") && !strings.HasPrefix(url.Str, "data:") {
			t.Errorf("Chromium asked for %s", url.Str)
		}
	}
	if len(urls) == 0 {
		t.Error("the log has no request")
	}
}

func TestARuleOnAFramesOriginHoldsForATargetGivenByWords(t *testing.T) {
	u := newUser(t)
	u.visit(`<button onclick="rec('page')">Help</button><iframe src=` + u.other + u.page(`<input aria-label=Card oninput="rec(value)"><button onclick="rec('frame')">Pay</button>`) + `></iframe>`)
	u.must("wait", "for", "Pay")
	u.policy(fmt.Sprintf("[[rule]]\ndecision = \"ask\"\nop = [\"browser_click\", \"browser_fill\", \"browser_type\"]\norigin = %q", u.other))
	for _, step := range [][]any{{"click", "ref", "Pay"}, {"click", "selector", "input + button"}, {"fill", "ref", "Card", "value", "1"}, {"type", "ref", "Card", "text", "1"}} {
		u.refused("failed/approval_required", step[0].(string), step[1:]...)
	}
	u.must("click", "ref", "Help", "settle", "0s")
	u.recorded("page")
}
