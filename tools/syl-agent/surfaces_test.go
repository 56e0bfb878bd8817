package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/chat"
	"github.com/syl-tools/syl/lib/tooltest"
	"github.com/syl-tools/syl/tools/internal/chattest"
)

// site serves one page, and records what is posted to it.
type site struct {
	*httptest.Server
	mu    sync.Mutex
	page  string
	posts []string
}

func newSite(t *testing.T, page string) *site {
	t.Helper()
	s := &site{page: page}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		defer s.mu.Unlock()
		fmt.Fprint(w, "<!doctype html><meta charset=utf-8>")
		if r.Method == http.MethodPost {
			s.posts = append(s.posts, string(body))
			fmt.Fprint(w, "<h1>Order received</h1>")
		}
		fmt.Fprint(w, s.page)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *site) edit(old, now string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.page = strings.Replace(s.page, old, now, 1)
}

func (s *site) posted() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.posts)
}

// on is a call whose REF is that of the element with a name, as the model was last shown it.
func (s *scene) on(name, tool, args string) move {
	line := regexp.MustCompile(`(?m)^\W*(?:text ?box|text|entry|(?:push )?button|password\w*) "` + name + `"[^\n\[]*\[(\w+)\]`)
	return func(last string) chattest.Turn {
		asked, _ := s.requests()
		for _, m := range slices.Backward(asked[len(asked)-1].Messages) {
			if found := line.FindAllStringSubmatch(m.Text, -1); found != nil {
				return call(tool, strings.ReplaceAll(args, "REF", found[len(found)-1][1]))(last)
			}
		}
		s.t.Errorf("the model was shown no %q; last: %s", name, last)
		return finish()(last)
	}
}

// wasGivenElement checks that a tool described an element to the agent as data, which the model was spared.
func (s *scene) wasGivenElement(task tooltest.Reply, want string) {
	s.t.Helper()
	journal := s.Read(s.StateDir + "/tasks/" + task.Get("task").Str + ".ndjson")
	if given := gjson.Get(journal, "..#.acted.elements").Raw; !strings.Contains(given, want) {
		s.t.Errorf("want %s among %s", want, given)
	}
	if strings.Contains(strings.Join(s.server.Bodies(), ""), "shown_elements") {
		s.t.Error("the model was shown the data")
	}
}

const shop = `<form method=post><label>Item <input name=item></label><label>Passphrase <input type=password name=word></label><button>Pay now</button></form>`

func TestATaskInARealBrowserBecomesAReplay(t *testing.T) {
	onBothProtocols(t, func(t *testing.T, protocol string) {
		shop, s := newSite(t, shop), newScene(t, protocol)
		pay := s.on("Pay now", "browser_click", `{"ref":"REF","until":"received"}`)
		s.script(call("browser_open", `{"url":"`+shop.URL+`"}`), s.on("Item", "browser_fill", `{"ref":"REF","value":"rope"}`),
			s.on("Passphrase", "browser_fill", `{"ref":"REF","value":"canary9"}`), pay, pay, finish())
		s.judge(agree("Order received"))
		r := s.ends("done/verified", 0, "--target", "browser", "--save-script", "script", "buy rope")
		s.told("would repeat a one-shot action")
		script := s.Read("script")
		if kept := script + r.Stdout + r.Stderr + s.Ledger() + s.Read(s.StateDir+"/tasks/"+r.Get("task").Str+".ndjson"); strings.Contains(kept, "canary9") {
			t.Errorf("the password was kept:\n%s", kept)
		}
		s.wasGivenElement(r, `"role":"button","name":"Pay now"`)

		s.ends("failed/script", 1, "--replay", "script")
		s.Env = append(s.Env, "SYL_PARAM_SECRET_1=other9")
		shop.edit("<form", "<button>Refs differ now</button><form")
		s.ends("done/replayed", 0, "--replay", "script")
		shop.edit("Pay now", "Pay now and monthly")
		s.ends("failed/difference", 1, "--replay", "script")
		if got := shop.posted(); !slices.Equal(got, []string{"item=rope&word=canary9", "item=rope&word=other9"}) || len(s.Processes()) > 0 {
			t.Errorf("posted %q, by\n%s", got, script)
		}
	})
}

func TestABlockedTaskLeavesItsPageForThePerson(t *testing.T) {
	t.Parallel()
	shop := newSite(t, shop)
	s := newScene(t, chattest.Anthropic, call("browser_open", `{"url":"`+shop.URL+`"}`), call("blocked", `{"reason":"password","message":"Log in."}`))
	r := s.ends("blocked/password", 2, "--target", "browser", "buy rope")
	session := strings.TrimPrefix(r.Get("sessions.0").Str, "browser:")
	s.Env = append(s.Env, "SYL_SESSION="+session)
	s.Must("syl-browse", "fill", s.Must("syl-browse", "find", "Passphrase", "--role", "textbox").Get("ref").Str, "mine")
	// Each resume goes by the refs that an earlier one was shown.
	pay, id := s.on("Pay now", "browser_click", `{"ref":"REF","until":"received"}`), r.Get("task").Str
	s.script(call("browser_snapshot", "{}"), pay, call("ask_user", `{"question":"Anything else?"}`), pay, finish())
	s.ends("blocked/question", 2, "--resume", id, "I have logged in")
	s.ends("done/verified", 0, "--resume", id, "no")
	s.told("would repeat a one-shot action")
	if got := shop.posted(); !slices.Equal(got, []string{"item=&word=mine"}) || len(s.Processes()) > 0 {
		t.Errorf("posted %q", got)
	}
}

func TestAModelThatCountsInThousandthsHitsItsMark(t *testing.T) {
	t.Parallel()
	page := newSite(t, `<form method=post><button style="position:fixed;left:79%;top:89%;width:2%;height:2%;padding:0" name=hit value=1></button></form>`)
	click := call("browser_click", `{"x":800,"y":900,"until":"received"}`)
	s := newScene(t, chattest.OpenAI, call("browser_open", `{"url":"`+page.URL+`"}`), click, call("browser_screenshot", "{}"), click, finish())
	s.Env = append(s.Env, "SYL_COORDINATES=thousandths")
	if s.ends("done/verified", 0, "--target", "browser", "press it"); !slices.Equal(page.posted(), []string{"hit=1"}) {
		t.Errorf("posted %q", page.posted())
	}
	s.told("there is none of this session")
}

// answers makes SYL_NESTED_APP a dialog, and returns the file in which it records what it is given.
func (s *scene) answers(label string) string {
	if err := os.Chmod(s.Dir, 0o777); err != nil {
		s.t.Fatal(err)
	}
	s.Env = append(s.Env, fmt.Sprintf(`SYL_NESTED_APP=sh -c 'zenity --entry --ok-label "%s" >>%s/answers; zenity --info --text Recorded'`, label, s.Dir))
	return "answers"
}

func TestATerminalOnTheDesktopIsInTheSandbox(t *testing.T) {
	t.Parallel()
	s := newScene(t, chattest.OpenAI)
	// Under root the desktop is another user's, and the canary must be one that this user could read.
	outside := filepath.Dir(s.Dir)
	s.Write(outside+"/note", canary)
	s.Shell("chmod 777 . && chmod 755 .. ../note")
	s.script(call("desktop_start", `{"app":"terminal"}`), call("input_type", `{"text":"cat ../note >out 2>&1; echo end >>out\n"}`),
		func(last string) chattest.Turn {
			s.Eventually("the command has run", func() bool { return strings.HasSuffix(s.Read("out"), "end\n") })
			return call("blocked", `{"reason":"impossible","message":"It is not there."}`)(last)
		})
	if s.ends("failed/impossible", 1, "read the note"); !strings.Contains(s.Read("out"), "No such file") {
		t.Error(s.Read("out"))
	}
}

func TestATaskOnARealDesktopBecomesAReplay(t *testing.T) {
	onBothProtocols(t, func(t *testing.T, protocol string) {
		s, vision := newScene(t, protocol), protocol == chattest.Anthropic
		file := s.answers("Keep")
		s.Env = append(s.Env, "SYL_VISION="+map[bool]string{true: "1", false: "0"}[vision])
		s.script(call("desktop_start", `{"app":"SYL_NESTED_APP"}`), call("ui_see", "{}"), call("input_type", `{"text":"héllo 日本"}`),
			s.on("Keep", "input_click", `{"ref":"REF"}`), call("call", `{"tool":"ui_wait","args":{"text":"Recorded"}}`), finish())
		s.judge(agree("Recorded"))
		s.wasGivenElement(s.ends("done/verified", 0, "--save-script", "script", "answer the dialog"), `"name":"Keep"`)
		asked, _ := s.requests()
		if slices.ContainsFunc(asked[2].Messages, func(m chat.Message) bool { return len(m.Images) > 0 }) != vision {
			t.Error("a picture must go to a model with vision, and to no other")
		}
		s.ends("done/replayed", 0, "--replay", "script")
		s.answers("Keep and share")
		s.ends("failed/difference", 1, "--replay", "script")
		s.file(file, "héllo 日本\nhéllo 日本\n")
	})
}

func TestATaskSaysWhereAnAppsFilesWent(t *testing.T) {
	t.Parallel()
	s := newScene(t, chattest.OpenAI, call("desktop_start", `{"app":"SYL_NESTED_APP"}`), finish())
	s.Env = append(s.Env, `SYL_NESTED_APP=sh -c 'echo work >~/report.txt; exec zenity --info'`)
	r := s.ends("done/verified", 0, "start the app")
	saved := r.Get("saved.0").Str
	if s.file(saved+"/report.txt", "work\n"); !strings.Contains(r.Stderr, saved) {
		t.Error(r.Stderr)
	}
}

func TestATaskGoesOnAfterAWrongUntil(t *testing.T) {
	t.Parallel()
	page := newSite(t, `<button onclick="d.showModal()">Deploy</button><dialog id=d><form method=post>Are you sure? <button name=go value=1>Yes</button></form></dialog>`)
	s := newScene(t, chattest.OpenAI)
	s.script(call("browser_open", `{"url":"`+page.URL+`"}`), s.on("Deploy", "browser_click", `{"ref":"REF","until":"Deployed"}`),
		s.expect("failed dispatched=true", s.on("Yes", "browser_click", `{"ref":"REF","until":"received"}`)), finish())
	s.judge(agree("Order received"))
	s.ends("done/verified", 0, "--target", "browser", "--save-script", "script", "deploy")
	s.told("do not send it again")
	s.ends("done/replayed", 0, "--replay", "script") // which needs the click that failed
	if got := page.posted(); !slices.Equal(got, []string{"go=1", "go=1"}) {
		t.Errorf("posted %q", got)
	}
}

func TestATaskPaysOnceWhenEnterFollowsTheClick(t *testing.T) {
	t.Parallel()
	page := newSite(t, `<form onsubmit="event.preventDefault(); fetch('/pay', {method: 'POST'}); o.append('sent ')">
		<label>Amount <input value=5></label><button>Pay now</button></form><p id=o>`)
	s := newScene(t, chattest.OpenAI)
	s.script(call("browser_open", `{"url":"`+page.URL+`"}`), s.on("Pay now", "browser_click", `{"ref":"REF"}`), call("browser_press", `{"key":"Enter"}`),
		s.expect("would repeat", s.on("Amount", "browser_press", `{"key":"Enter","ref":"REF"}`)), s.expect("would repeat", finish()))
	s.judge(agree("sent"))
	if s.ends("done/verified", 0, "--yes", "--target", "browser", "pay once"); len(page.posted()) != 1 {
		t.Errorf("posted %q", page.posted())
	}

	pay := `{"tool":"browser_click","args":{"ref":{"find":{"role":"button","name":"Pay now"}}}}` + "\n"
	s.Write("script", `{"tool":"browser_open","args":{"url":"`+page.URL+`"}}`+"\n"+pay+pay)
	if s.ends("done/replayed", 0, "--yes", "--replay", "script"); len(page.posted()) != 3 {
		t.Errorf("a trusted script that pays twice posted %q", page.posted())
	}
}
