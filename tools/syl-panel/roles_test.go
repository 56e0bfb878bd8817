package main

import (
	"testing"

	"github.com/syl-tools/syl/lib/tooltest"
)

// withExampleTool installs the manual's tool in Python, none of whose names any front end knows.
func (s *scene) withExampleTool() (pad string) {
	s.Env = append(s.Env, "HOME="+s.Dir+"/home", "SYL_SESSION=notes",
		"SYL_TOOLS="+s.Write("words.py", tooltest.Example(s.t, "../../docs/writing-a-tool.md", "python")))
	return "home/.cache/words/notes.txt"
}

func TestTheManualsToolIsWatchedTakenOverAndClosed(t *testing.T) {
	s := newScene(t, call("words_new", "{}"), call("words_jot", `{"text":"Buy milk"}`),
		call("cli_run", `{"timeout":"2m","shell":"until test -e taken; do sleep 0.02; done"}`),
		call("words_jot", `{"text":", says the model"}`), call("words_peek", "{}"))
	pad := s.withExampleTool()
	p, agent := s.start().open("session/pad:notes"), s.Stream("syl-agent", "--yes", "write a note")
	p.sees("Buy milk", "in use")
	p.takesOver()
	s.Write("taken", "")
	p.types("+tea")
	p.sees("Buy milk+tea")
	if s.Read(pad) != "Buy milk+tea" {
		t.Errorf("the task did not wait: %q", s.Read(pad))
	}
	p.press("Control+]", "t")
	if r := agent.Result(); r.State != "confirmed" || r.Cleanup != nil || !s.told("Buy milk+tea, says the model") || s.exists(pad) {
		t.Errorf("the notepad has %q after %s", s.Read(pad), r.Line)
	}
}

func TestAWaitingTaskKeepsTheManualsSessionUntilItIsStopped(t *testing.T) {
	s := newScene(t, call("words_new", "{}"), call("ask_user", `{"question":"What shall I note?"}`))
	pad := s.withExampleTool()
	if r := s.Run("syl-agent", "write a note"); r.Get("sessions").Raw != `["pad:notes"]` || !s.exists(pad) {
		t.Fatal(r.Line)
	}
	p := s.start().open("")
	p.sees("What shall I note?")
	p.click("Stop")
	s.Eventually("the notepad is closed", func() bool { return !s.exists(pad) })
}
