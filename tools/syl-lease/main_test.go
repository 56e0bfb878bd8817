package main

import (
	"os"
	"strings"
	"testing"

	"github.com/syl-tools/syl/lib/tooltest"
	"github.com/syl-tools/syl/lib/wire"
)

func TestMain(m *testing.M) { tooltest.Main(m, "syl-lease", "syl-run") }

func TestFiftyContendersNeverOverlap(t *testing.T) {
	b := tooltest.New(t)
	var contenders []*tooltest.Stream
	for range 50 {
		contenders = append(contenders, b.Stream("syl-lease", "run", "--wait", "shared", "--", "sh", "-c", "echo in >>log; sleep 0.01; echo out >>log"))
	}
	for _, s := range contenders {
		if code := s.Wait(); code != 0 {
			t.Errorf("exit %d: %s", code, s.Result().Line)
		}
	}
	if log := b.Read("log"); log != strings.Repeat("in\nout\n", 50) {
		t.Errorf("%q", log)
	}
}

func TestADeadHolderFreesTheLease(t *testing.T) {
	b := tooltest.New(t)
	holder := b.Stream("syl-lease", "run", "terminal:a", "--", "sh", "-c", "sleep 600 & echo held; wait")
	holder.Next()
	if r := b.Must("syl-lease", "list"); r.Get("leases.0.name").Str != "terminal:a" || int(r.Get("leases.0.pid").Int()) != holder.Cmd.Process.Pid {
		t.Errorf("%s", r.Line)
	}
	b.Want("failed/busy", "syl-lease", "run", "terminal:a", "--", "true")
	b.Want("failed/timeout", "syl-lease", "run", "--wait", "--timeout", "50ms", "terminal:a", "--", "true")
	b.Must("syl-lease", "run", "terminal:b", "--", "true")

	// The holder's child still runs, but was never given the lock itself.
	holder.Kill()
	b.Must("syl-lease", "run", "terminal:a", "--", "syl-lease", "run", "terminal:a", "--", "true")
	if r := b.Must("syl-lease", "list"); r.Get("leases.#").Int() != 0 || len(b.Processes()) > 0 {
		t.Errorf("%s %+v", r.Line, b.Processes())
	}
}

func TestAWaiterNeverOverlapsWithADeadHoldersChildren(t *testing.T) {
	b := tooltest.New(t)
	holder := b.Stream("syl-lease", "run", "x", "--", "sh", "-c", "sleep 600 & echo $! >orphan; echo held; wait")
	holder.Next()
	waiter := b.Stream("syl-lease", "run", "--wait", "x", "--", "sh", "-c", `! grep -qs sleep "/proc/$(cat orphan)/cmdline"`)
	b.Eventually("the waiter queues", func() bool { return strings.Count(b.Ledger(), `"kind":"intent"`) == 2 })
	if holder.Kill(); waiter.Wait() != 0 {
		t.Errorf("the dead holder's child still ran: %s", waiter.Result().Line)
	}
}

func TestAParentIsNoMilderThanItsChild(t *testing.T) {
	b := tooltest.New(t)
	if r := b.Want("failed/exit_status", "syl-lease", "run", "x", "--", "sh", "-c", "exit 3"); r.Get("exit_code").Int() != 3 {
		t.Errorf("%s", r.Line)
	}
	b.Want("indeterminate/exit_status", "syl-lease", "run", "x", "--", "sh", "-c", "exit 125")
	b.Want("failed/invalid", "syl-lease", "run", "../x", "--", "true")
}

func TestOnlyTheOperatorLiftsAHalt(t *testing.T) {
	b := tooltest.New(t)
	holder := b.Stream("syl-lease", "run", "x", "--", "sh", "-c", "echo held; sleep 600")
	holder.Next()
	b.Must("syl-lease", "halt", "wrong window")
	if holder.Wait() != wire.ExitIndeterminate || len(b.Processes()) > 0 {
		t.Errorf("exit %d, left: %+v", holder.Wait(), b.Processes())
	}
	b.Stream("syl-lease", "--caller", "mcp").Want("failed/denied", `{"op":"resume"}`)
	if err := os.RemoveAll(b.RuntimeDir); err != nil { // as a reboot does
		t.Fatal(err)
	}
	if r := b.Want("failed/halted", "syl-run", "--yes", "--", "true"); !strings.Contains(r.Error.Message, "wrong window") {
		t.Errorf("%s", r.Line)
	}
	if !b.Must("syl-lease", "list").Get("halted").Bool() || !b.Must("syl-lease", "resume").Get("was_halted").Bool() {
		t.Error("the halt was not reported")
	}
	b.Must("syl-run", "--", "true")
}

func TestTheHaltWorksOnAFullDisk(t *testing.T) {
	b := tooltest.New(t)
	out := b.Run("unshare", "-rm", "sh", "-c", `mkdir -p "$SYL_STATE_DIR" && mount -t tmpfs -o size=16k,mode=700 full "$SYL_STATE_DIR" &&
		! cat /dev/zero >"$SYL_STATE_DIR/fill" && syl-lease halt >/dev/null && rm "$SYL_STATE_DIR/fill" && syl-run -- touch ran`)
	if out.Outcome() != "failed/halted" {
		t.Error(out.Stdout, out.Stderr)
	}
}
