package main

import (
	"os"
	"strings"
	"testing"

	"github.com/syl-tools/syl/tools/internal/chattest"
)

func TestAReplayNeedsNoModelAndStopsAtADifference(t *testing.T) {
	t.Parallel()
	s := newScene(t, chattest.OpenAI, append([]move{call("no_such_tool", "{}"), call("tui_send", `{"text":"too early"}`)}, editInVim...)...)
	s.judge(agree("1L, 14B written"))
	s.ends("done/verified", 0, "--yes", "--save-script", "script", "--check", "test -s notes.txt", "write a note")
	requests := len(s.server.Bodies())
	s.Shell("rm -f notes.txt .notes.txt.sw?")

	s.Env = append(s.Env, "SYL_SANDBOX=off")
	s.ends("failed/difference", 1, "--replay", "script")
	s.file("notes.txt", "")
	s.Write("script", "\ufeff"+strings.ReplaceAll(s.Read("script"), "\n", "\r\n\r\n"))
	s.ends("done/replayed", 0, "--yes", "--replay", "script")
	s.file("notes.txt", "héllo 日本\n")

	s.Shell("rm -f .notes.txt.sw?")
	r := s.ends("failed/difference", 1, "--yes", "--replay", "script") // the file is now longer than it was
	if !strings.Contains(r.Error.Message, `does not show "1L, 14B written"`) || len(s.server.Bodies()) != requests || len(s.Processes()) > 0 {
		t.Errorf("%s", r.Line)
	}
}

func TestAScriptIsCheckedWholeBeforeItRuns(t *testing.T) {
	t.Parallel()
	s := newScene(t, chattest.OpenAI, finish())
	const first = `{"tool":"cli_run","args":{"shell":"printf %s '{{param:word}}' >>count"}}` + "\n"
	s.Env = append(s.Env, `SYL_PARAM_WORD=a"b`)
	for second, want := range map[string]string{
		`{"tool":"cli_run","args":{"shell":"{{param:secret_1}}"}}`:                    "script:2: it needs SYL_PARAM_SECRET_1",
		`{"tool":"tui_send","args":{"keys":["Entre"]}}`:                               "script:2: keys[0]",
		`{"tool":"cli_run","expect":"x"}`:                                             `script:2: json: unknown field "expect"`,
		`{"tool":"cli_run","shows":"x"}`:                                              "script:2: shows cannot be a JSON string",
		`{"tool":"browser_click","args":{"ref":{"name":"Save"}}}`:                     "script:2: ref is not like",
		`{"tool":"browser_fill","args":{"ref":{"find":{"name":"Item"}},"valeu":"x"}}`: `script:2: browser_fill has no field "valeu"`,
		`{"tool":"cli_run"`: "script:2: the line is not",
		"{}\r{}":            "script:2: its lines end in CR alone",
	} {
		s.Write("script", first+second)
		if r := s.Run("syl-agent", "--yes", "--replay", "script"); r.Exit != 1 || !strings.Contains(r.Error.Message, want) {
			t.Errorf("%s", r.Line)
		}
	}
	s.Write("script", first)
	s.ends("done/replayed", 0, "--yes", "--replay", "script")
	s.file("count", `a"b`)
}

func TestAReplayFailsOnlyAsItsRecordingDid(t *testing.T) {
	t.Parallel()
	s := newScene(t, chattest.OpenAI, call("cli_run", `{"shell":"rm -r kept"}`), call("file_read", `{"path":"."}`), finish())
	s.Write("kept/file", "")
	s.judge(agree("approval_required"))
	if s.ends("done/verified", 0, "--save-script", "script", "try it"); strings.Contains(s.Read("script"), "rm") {
		t.Errorf("it has an action that never ran:\n%s", s.Read("script"))
	}
	for _, step := range []string{`{"argv":["false"]},"error":"timeout"`, `{"argv":["true"]},"error":"not_found"`, `{"argv":["Saved"]},"error":"not_found","shows":["Saved"]`} {
		s.Write("script", `{"tool":"cli_run","args":`+step+`}`)
		s.ends("failed/difference", 1, "--replay", "script")
	}
	s.Write("script", `{"v":1,"host":"web","check":"false"}`+"\n"+`{"tool":"ssh_list"}`)
	s.ends("failed/", 64, "--replay", "script")

	s.Write("script", `{"tool":"tui_open","args":{"argv":["sh","-c","sleep 0.2; echo late; cat"],"settle":"1ms"}}`+"\n"+`{"tool":"tui_capture","shows":["late"]}`)
	s.ends("done/replayed", 0, "--replay", "script")
}

// The files in testdata/v1 are of format 1, which every later version must open.
func TestFormatOneOpens(t *testing.T) {
	t.Parallel()
	s := newScene(t, chattest.OpenAI, call("cli_run", `{"shell":"echo paid >>count","one_shot":"pay"}`), call("cli_run", `{"shell":"./pay"}`), finish())
	s.Env = append(s.Env, "SYL_PARAM_RECEIPT=receipt")
	if err := os.CopyFS(s.StateDir, os.DirFS("testdata/v1")); err != nil {
		t.Fatal(err)
	}
	file := s.StateDir + "/tasks/old.ndjson"
	s.Write(file, strings.ReplaceAll(s.Read(file), "/WORKSPACE", s.Dir))
	if r := s.ends("done/verified", 0, "--yes", "--resume", "old", "yes"); r.Get("turns").Int() != 5 || r.Get("tokens.input").Int() < 900 ||
		strings.Count(r.Stderr, "one-shot action has been taken") != 2 { // by its label, and by its hash
		t.Errorf("%s", r.Line)
	}
	s.told("pay the bill", "one-shot action has been taken")
	s.ends("done/replayed", 0, "--yes", "--replay", s.StateDir+"/script.ndjson")
	s.file("count", "paid\n")
	if s.Shell("test -e receipt").Exit != 0 {
		t.Error("the script's parameter was not filled in")
	}

	// The fields of a later format need not fit, and a line that does not is otherwise taken for a torn one.
	const later = `{"v":2,"time":1}` + "\n"
	journal := s.Read(file) + later
	for _, args := range [][]string{{"--resume", "old", "more"}, {"--replay", s.Write("later", later)}} {
		s.Write(file, journal)
		if r := s.Want("failed/invalid", "syl-agent", args...); !strings.Contains(r.Error.Message, "is of format 2") || s.Read(file) != journal {
			t.Error(r.Line)
		}
	}
}

func TestAScriptWithNowhereToGoIsRefusedFirst(t *testing.T) {
	t.Parallel()
	s := newScene(t, chattest.OpenAI, finish())
	if r := s.Run("syl-agent", "--save-script", "missing/a.ndjson", "work"); r.Exit != 64 || len(s.server.Bodies()) > 0 {
		t.Errorf("%s", r.Line)
	}
}
