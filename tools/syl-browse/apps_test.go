package main

import (
	"net/http"
	"os"
	"strings"
	"testing"
)

// serveApps serves the npm packages of testdata/apps.
func (u *user) serveApps() { u.serveFolder("/apps/", "testdata/apps/node_modules") }

func (u *user) serveFolder(prefix, folder string) {
	u.t.Helper()
	if _, err := os.Stat(folder); err != nil {
		u.t.Fatalf("%v: run scripts/deps.sh test", err)
	}
	u.Handle(prefix, http.StripPrefix(prefix, http.FileServer(http.Dir(folder))))
}

const (
	pythonDocs = "/usr/share/doc/python3/html"
	longPage   = "/docs/library/stdtypes.html"
)

func todoMVC(build string) string { return "/apps/todomvc/examples/" + build + "/" }

func (u *user) addTodos(titles ...string) {
	u.t.Helper()
	u.must("wait", "for", "What needs to be done?")
	for _, title := range titles {
		entry := u.ref("What needs to be done?")
		u.must("fill", "ref", entry, "value", title)
		u.must("press", "key", "Enter", "ref", entry, "until", title)
	}
}

func TestTodoMVC(t *testing.T) {
	u := newUser(t)
	u.serveApps()
	for _, build := range []string{"react", "vue", "backbone"} {
		u.on(build, `<script>localStorage.clear()</script>`, func(u *user) {
			u.must("open", "url", u.url+todoMVC(build))
			u.addTodos("Buy milk", "Walk the dog", "Pay rent")
			u.must("check", "ref", u.ref("", "role", "checkbox", "near", "Pay rent"))

			walk := u.ref("", "role", "checkbox", "near", "Walk the dog")
			u.must("hover", "ref", walk)
			u.has(u.must("click", "ref", u.ref("", "role", "button", "near", "Walk the dog")).Text, `- text "Walk the dog"`)
			u.refused("stale/stale", "check", "ref", walk)

			u.click("Buy milk", "count", 2)
			u.must("fill", "ref", u.want("failed/ambiguous", "find", "role", "textbox").Get("candidates.1.ref").Str, "value", "Buy oat milk")
			u.must("press", "key", "Enter")
			u.has(u.click("Active").Text, "- ")
			u.must("assert", "for", "1 item left", "gone", "Pay rent")

			// What the app saved, whichever way it lays that out.
			u.equal(u.script(`Object.values(localStorage).filter((v) => /^[[{]/.test(v)).flatMap((v) => JSON.parse(v)).map((t) => t.title + ':' + t.completed).sort()`),
				`["Buy oat milk:false","Pay rent:true"]`)
		})
	}
}

func TestALongDocumentationPage(t *testing.T) {
	u := newUser(t)
	u.serveFolder("/docs/", pythonDocs)
	first := u.must("open", "url", u.url+longPage)
	u.has(first.Text, `heading "Built-in Types`, "lines left out")
	if len(first.Text) > 12<<10 || first.Get("pages").Int() < 10 {
		t.Errorf("the first snapshot has %d bytes, and is one of %d pages", len(first.Text), first.Get("pages").Int())
	}
	u.has(u.must("scroll", "ref", u.ref("Set Types", "role", "heading")).Text, "unordered collection of distinct")
	u.has(u.must("read", "full", true).Text, "## Truth Value Testing", "| Operation | Result | Notes |")
	u.must("fill", "ref", u.want("failed/ambiguous", "find", "text", "Quick search").Get("candidates.0.ref").Str, "value", "zipfile")
	u.must("press", "key", "Enter", "until", "Work with ZIP archives")
	u.has(strings.Join(u.requests(), " "), "/docs/search.html?q=zipfile")
}
