package main

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/syl-tools/syl/lib/tooltest"
)

const write = `{"id":"w","shell":"echo . >>ran"}`

// unsandboxed is a box in which the agent asks about whatever is not proven read-only.
func unsandboxed(t *testing.T) *tooltest.Box {
	b := tooltest.New(t)
	b.Env = append(b.Env, "SYL_SANDBOX=off")
	return b
}

func answer(op string, question tooltest.Reply) string {
	return fmt.Sprintf(`{"op":%q,"nonce":%s}`, op, question.Get("nonce").Raw)
}

func TestAGrantCoversOneRequest(t *testing.T) {
	b := unsandboxed(t)
	s := b.Stream("syl-run", "--caller", "agent")
	s.Send(write)
	first := s.Next()
	if first.Get("event").Str != "approval" || first.Get("id").Str != "w" || !strings.Contains(first.Get("text").Str, "echo . >>ran") {
		t.Fatalf("%s", first.Line)
	}
	s.Want("failed/not_found", `{"op":"approve","nonce":"guess"}`)
	s.Must(answer("approve", first))

	s.Send(write)
	second := s.Next()
	s.Want("failed/not_found", answer("approve", first))
	s.Want("failed/denied", answer("deny", second))

	s.Send(write)
	s.Next()
	s.Want("cancelled/cancelled", `{"op":"cancel","target":"w"}`)

	// The later guards run after the grant.
	s.Send(write)
	s.Next()
	b.Must("syl-lease", "halt")
	if r := s.Result(); r.Outcome() != "failed/halted" {
		t.Errorf("%s", r.Line)
	}
	b.Must("syl-lease", "resume")

	s.Want("failed/invalid", `{"shell":"echo . >>ran","yes":true}`)
	s.Send(write)
	if s.Close(); s.Result().Outcome() != "failed/approval_required" || b.Read("ran") != ".\n" {
		t.Errorf("it ran %q", b.Read("ran"))
	}
}

func TestAQuestionCannotBeDisguised(t *testing.T) {
	s := unsandboxed(t).Stream("syl-run", "--caller", "agent")
	s.Send(`{"shell":"touch x --password=\"$(rm y)\" --token=abcdef123456 #\r\u001b[2Kls\u202e"}`)
	text := s.Next().Get("text").Str
	if strings.ContainsAny(text, "\r\x1b\u202e") || !strings.Contains(text, "rm y") || strings.Contains(text, "abcdef") {
		t.Errorf("%q", text)
	}
}

func TestTheStrictestRuleWins(t *testing.T) {
	b := unsandboxed(t)
	try := func(policy, outcome string, flags ...string) tooltest.Reply {
		t.Helper()
		b.Write(b.ConfigDir+"/policy.toml", policy)
		return b.Want(outcome, "syl-run", append(flags, "--shell", "touch x")...)
	}
	const allow, ask, deny = "[[rule]]\ndecision = 'allow'\n", "[[rule]]\ndecision = 'ask'\n", "[[rule]]\ndecision = 'deny'\n"
	try("", "confirmed", "--caller", "mcp")
	try("", "failed/approval_required", "--caller", "agent")
	try(allow, "confirmed", "--caller", "agent")
	try(ask+allow, "failed/approval_required")
	try(ask+allow, "confirmed", "--yes")
	try(allow+deny+"op = 'cli_run'\n"+ask, "failed/denied", "--yes")
	try(deny+"op = ['tmux.*', 'tui_*']\n"+deny+"caller = 'agent'\n"+deny+"host = '*'\n"+deny+"class = 'readonly'\n", "confirmed")
	try("\ufeff[[rule]]\r\n\r\nDecision = \"Deny\"\r\nOP = \"Run.Run\"\r\ncaller = ['!agent']\r\n", "failed/denied")
	for policy, want := range map[string]string{
		"\n[[rule]]\ndecision = deny": "policy.toml:3", "\n" + deny + "ops = 'x'": "policy.toml:4: unknown key rule.ops",
		allow + deny + "caller = 'agnet'": `policy.toml:3: caller is "agnet"`, "[[rule]]\nop = 'x'": "not allow, ask or deny",
		"[rule]\ndecision = 'deny'\nop = 5": "policy.toml", "\xff\xfe[\x00": "not UTF-8",
	} {
		if r := try(policy, "failed/invalid"); !strings.Contains(r.Error.Message, want) {
			t.Errorf("%q: %s", policy, r.Line)
		}
	}
}

func TestTheTerminalIsAskedFromArgv(t *testing.T) {
	b := tooltest.New(t)
	b.Write(b.ConfigDir+"/policy.toml", "[[rule]]\ndecision = 'ask'\nreason = 'because I say so'\n")
	for _, typed := range []string{"", "n", "Y"} {
		cmd := b.Command("syl-run", "--shell", "printf '"+typed+".' >>ran")
		tty, err := pty.Start(cmd)
		if err != nil {
			t.Fatal(err)
		}
		shown, buf := "", make([]byte, 4096)
		for err == nil && !strings.Contains(shown, "[y/N]") {
			var n int
			n, err = tty.Read(buf)
			shown += string(buf[:n])
		}
		_, _ = tty.WriteString(typed + "\n")
		rest, _ := io.ReadAll(tty)
		if err := cmd.Wait(); (err == nil) != (typed == "Y") || !strings.Contains(shown, "because I say so") || strings.Contains(string(rest), "{") {
			t.Errorf("%q: %v\n%s%s", typed, err, shown, rest)
		}
		_ = tty.Close()
	}
	if b.Read("ran") != "Y." {
		t.Errorf("it ran %q", b.Read("ran"))
	}
}
