package main

import (
	"strings"
	"testing"
)

// person types in the pane, and waits for the text to show.
func (l *lab) person(terminal, text, until string) {
	l.t.Helper()
	l.Must("syl-tmux", "send", "--session", terminal, "--until", until, "--", text)
}

func (l *lab) awaitPrompt(host string) {
	l.t.Helper()
	l.Eventually("a prompt shows", func() bool { return l.ssh("confirmed", "shell-read", host).Get("ready").Bool() })
}

func TestVisibleShell(t *testing.T) {
	l := newLab(t)
	l.serve("web")
	l.viaJump("web")
	l.ssh("failed/not_found", "shell-run", "web", "uname")
	terminal := l.ssh("confirmed", "shell-open", "web").Get("terminal").Str
	run := func(outcome, command string, want ...string) {
		t.Helper()
		l.is(l.ssh(outcome, "shell-run", "--yes", "web", command), want...)
	}
	l.ssh("failed/approval_required", "shell-run", "web", "touch x")
	run("confirmed", "cd ~; kept=yes", "stdout", "")
	run("confirmed", "printf %s $kept!", "stdout", "yes!", "exit_code", "0")
	run("failed/exit_status", "echo 'é\t|'|tr '\t' T\n(exit 7)", "stdout", "éT|\n", "exit_code", "7")
	run("failed/invalid", "echo 'open", "dispatched", "false")
	for _, command := range []string{"kept=no", "for kept in no; do true; done", "echo no | cat; read kept", "printf -v kept no", "echo ${other:=x}"} {
		l.ssh("failed/approval_required", "shell-run", "web", command)
	}
	l.is(l.ssh("confirmed", "shell-run", "web", `cd / && echo "$(pwd)" | cat`), "stdout", "/\n", "class", "readonly")
	run("confirmed", "cd; echo $kept", "stdout", "yes\n")
	run("confirmed", "echo "+strings.Repeat("long ", 60)+"end", "stdout", strings.Repeat("long ", 60)+"end\n")
	run("confirmed", "seq 100", "stdout", l.do("seq", "100"))
	run("confirmed", "echo password=hunter2222", "stdout", "password=[redacted]\n")
	l.has(l.Must("syl-tmux", "capture", "--session", terminal).Text, "100\n")

	for _, half := range []string{"touch half ", "touch half " + strings.Repeat("wrapped", 30) + " ", "touch half \\\n"} {
		l.person(terminal, half+"typed", "typed")
		run("confirmed", "echo mine", "stdout", "mine\n")
	}
	if files := l.do("ls", "home"); files != "" {
		t.Errorf("a half-typed line was submitted: %s", files)
	}

	l.person(terminal, "echo st''arted; read answer\n", "started")
	run("failed/busy", "echo 1 >>record", "dispatched", "false")
	l.person(terminal, "\n", "] ")
	l.awaitPrompt("web")

	s := l.Stream("syl-ssh", "--yes")
	s.Send(`{"id":"w","op":"shell_run","host":"web","command":"echo 2 >>record; read answer"}`)
	l.Eventually("the command runs", func() bool { return l.Read("home/record") != "" })
	s.Want("indeterminate/cancelled", `{"op":"cancel","target":"w"}`)
	run("failed/tainted", "echo 3 >>record")
	l.ssh("confirmed", "reconcile", "web")
	run("failed/busy", "echo 4 >>record", "dispatched", "false")
	l.person(terminal, "human\n", "human")
	l.awaitPrompt("web")
	run("confirmed", "echo $answer; cat record", "stdout", "human\n2\n")

	run("indeterminate/unavailable", "exit")
	l.is(l.ssh("confirmed", "shell-open", "web"), "ready", "true")
	l.ssh("confirmed", "close", "web")
	l.is(l.Must("syl-tmux", "list"), "sessions.#", "0")
}

func TestHostWithoutBash(t *testing.T) {
	l := newLab(t)
	l.serve("web", "SetEnv PATH=DIR/bin", `ForceCommand SHELL=/bin/sh exec sh -c "$SSH_ORIGINAL_COMMAND"`)
	l.do("sh", "-c", "mkdir bin; ln -s /bin/dash bin/sh; ln -s /usr/bin/env bin/")
	l.ssh("confirmed", "shell-open", "web")
	for _, op := range []string{"run", "shell-run", "shell-run"} {
		l.is(l.ssh("failed/exit_status", op, "--yes", "web", "echo ${BASH:-plain}\n(exit 3)"), "stdout", "plain\n", "exit_code", "3")
	}
}

func TestVisibleShellWaitsForLogin(t *testing.T) {
	l := newLab(t)
	l.keygen("locked", "ed25519", "open sesame")
	l.Write("authorized", l.Read("locked.pub"))
	l.serve("own-web")
	l.configure("Host own-web\nIdentityFile DIR/locked")
	known := l.Read("known")
	l.Write("known", "")
	l.has(l.ssh("failed/unavailable", "shell-open", "own-web").Text, "Host key verification failed")
	l.Write("known", known)

	r := l.ssh("failed/needs_person", "shell-open", "own-web")
	l.is(l.ssh("failed/busy", "shell-run", "own-web", "uname"), "dispatched", "false")
	l.Must("syl-tmux", "send", "--session", r.Get("terminal").Str, "open sesame\n") // anything typed before would spoil it
	l.awaitPrompt("own-web")
	l.is(l.ssh("confirmed", "shell-run", "own-web", "uname"), "stdout", "Linux\n")
	l.configure("Host own-web\nUser other")
	l.ssh("stale/stale", "shell-run", "own-web", "uname")
	l.is(l.ssh("confirmed", "shell-close", "own-web"), "closed", "true")
}

func TestNothingIsShownOfAShellThatAPersonHas(t *testing.T) {
	l := newLab(t)
	l.serve("web")
	terminal := l.ssh("confirmed", "shell-open", "web").Get("terminal").Str
	await := func(file string) string { return "until test -e " + l.Dir + "/" + file + "; do sleep 0.02; done; " }
	s := l.Stream("syl-ssh", "--yes")
	s.Send(`{"op":"shell_run","host":"web","timeout":"10m","command":"touch ~/begun; ` + await("taken") + `echo ended"}`)
	l.Eventually("the command runs", func() bool { return l.do("ls", "home") != "" })
	person := l.Stream("syl-lease", "run", "person:terminal:"+terminal, "--", "sh", "-c", "touch taken; "+await("back"))
	l.Must("syl-tmux", "wait-for", "--session", terminal, "--regex", "(?m)^ended$")
	for _, op := range []string{"shell-read", "shell-open"} {
		if r := l.Run("syl-ssh", "--caller", "mcp", op, "web"); r.Outcome() != "failed/busy" || r.Text != "" {
			t.Error(r.Line)
		}
	}
	if l.Must("syl-ledger", "show").Get(`entries.#(op=="shell_run").state`).Str != "" {
		t.Errorf("the command's output was given before the hand-back:\n%s", l.Ledger())
	}
	l.Write("back", "")
	person.Wait()
	l.is(s.Result(), "state", "confirmed", "stdout", "ended\n")

	person = l.Stream("syl-lease", "run", "person:terminal:"+terminal, "--", "sh", "-c", "echo >again; "+await("over"))
	l.Eventually("it is taken again", func() bool { return l.Read("again") != "" })
	l.is(l.ssh("failed/busy", "shell-run", "web", "uname"), "dispatched", "false")
	l.Write("over", "")
	person.Wait()
}
