package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/syl-tools/syl/lib/tooltest"
	"github.com/syl-tools/syl/tools/internal/chattest"
)

func TestWhatAModelLeavesInTheWorkspaceDoesNotRunOutside(t *testing.T) {
	t.Parallel()
	s := newScene(t, chattest.OpenAI)
	outside := filepath.Dir(s.Dir)
	s.Write(outside+"/note", canary)
	s.Write("venv/bin/own", "#!/bin/sh\necho from the venv\n")
	s.Write("test", "#!/bin/sh\necho ran >>"+outside+"/escaped\n")
	s.Env = append(s.Env, "PATH="+s.Dir+"/venv/bin:"+os.Getenv("PATH"))
	s.script(shell("own; cp test venv/bin/tmux; ln -s ../note link; ln -s ../escaped script"),
		s.expect("from the venv", call("tui_open", `{"argv":["sh","-c","own; cat"],"until":"venv"}`)), s.expect("from the venv", finish()))
	r := s.ends("done/verified", 0, "--check", "./test", "--save-script", "script", "work")
	if s.file(outside+"/escaped", ""); !strings.Contains(r.Stderr, "--check-outside") || r.Cleanup == nil {
		t.Errorf("%s\n%s", r.Line, r.Stderr)
	}

	s.script(shell("true"), finish())
	s.Env = append(s.Env, "SYL_MAX_VERIFY_ATTEMPTS=0")
	r = s.ends("blocked/unverified", 2, "--check", "diff link test", "work")
	if s.keptIn(r.Stdout); !strings.Contains(r.Stderr, canary) {
		t.Errorf("a check that only reads must see the machine, and show the person: %s", r.Stderr)
	}
	s.ends("done/verified", 0, "--check", "./test", "--check-outside", "--resume", r.Get("task").Str)
	s.file(outside+"/escaped", "ran\n")
}

func TestAResumedTaskKeepsItsCheck(t *testing.T) {
	t.Parallel()
	ask := call("ask_user", `{"question":"Go on?"}`)
	s := newScene(t, chattest.OpenAI, shell("true"), ask, ask, finish())
	s.Env = append(s.Env, "SYL_MAX_VERIFY_ATTEMPTS=0")
	s.Write("config", "password=hunter2\n")
	id := s.ends("blocked/question", 2, "--check", "! grep -qF password=hunter2 config", "remove the password").Get("task").Str
	s.ends("failed/", 64, "--resume", id, "yes")
	s.ends("blocked/question", 2, "--check", "! test -s config", "--resume", id, "yes")
	s.ends("blocked/unverified", 2, "--resume", id, "yes")
}

func TestAPasswordThatTheUserGaveIsNotKept(t *testing.T) {
	t.Parallel()
	site, s := newSite(t, `<form method=post><label>Word <input type=password name=word></label><label>PIN <input name=pin></label></form>`), newScene(t, chattest.OpenAI)
	const word, other = `quince"71`, "medlar72"
	s.script(call("browser_open", `{"url":"`+site.URL+`"}`),
		call("do_steps", `{"steps":[{"tool":"browser_find","args":{"text":"Word","role":"textbox"}},{"tool":"browser_fill","args":{"value":`+tooltest.Quote(word)+`}}]}`),
		s.on("PIN", "browser_fill", `{"ref":"REF","value":"1"}`),
		call("tui_open", `{"argv":["sh","-c","stty -echo; printf 'Password: '; head -1 >typed; echo taken; cat"],"until":"Password"}`),
		call("tui_send", `{"text":"`+other+`\n","until":"taken"}`), finish())
	r := s.ends("done/verified", 0, "--save-script", "script", "log in with "+word+" and "+other)
	script := s.Read("script")
	kept := script + r.Stdout + r.Stderr + s.Ledger() + s.Shell("cat $SYL_STATE_DIR/tasks/*").Stdout
	if strings.Contains(kept, "quince") || strings.Contains(kept, "medlar") || !strings.Contains(script, site.URL) || !strings.Contains(script, `secret_3}}\n`) {
		t.Error(kept)
	}
	if s.file("typed", other+"\n"); s.Must("syl-agent", "--tasks").Get("tasks.0.task").Str != "log in with **** and ****" {
		t.Error(kept)
	}
}
