package main

import (
	"strings"
	"syscall"
	"time"

	"github.com/syl-tools/syl/lib/tooltest"
	"github.com/syl-tools/syl/tools/internal/guesttest"
)

func (r *rig) power(effect, status string, args ...string) {
	r.t.Helper()
	if got := r.qmp(args...); string(got.Effect) != effect || got.Get("status").Str != status {
		r.t.Errorf("want %s and %s, got %s", effect, status, got.Line)
	}
}

func (r *rig) pause() {
	r.power("verified", "paused", "pause")
	r.power("none", "paused", "pause")
	r.power("", "paused", "status")
	r.qmp("shot")
	for _, request := range []string{"type a", "exec reboot", "serial-send a", "shutdown"} {
		if reply := r.refused("failed/unavailable", "the guest is paused", strings.Fields(request)...); reply.WasDispatched() {
			r.t.Error(reply.Line)
		}
	}
	r.power("verified", "running", "resume")
	r.power("none", "running", "start")
	r.in("true")
}

func (r *rig) snapshots() {
	const name = `it's <a> & é,1`
	state := func() string {
		return r.in("cat /tmp/state; dd if=/dev/vda bs=512 count=1 iflag=direct 2>/dev/null | head -c 7")
	}
	r.qmp("exec", "echo before | tee /tmp/state >/dev/vda; sync")
	r.power("verified", "running", "snapshot", name)
	r.refused("failed/invalid", "without", "snapshot", `a" b`)
	r.refused("failed/invalid", "already", "snapshot", name)
	r.qmp("exec", "echo after. | tee /tmp/state >/dev/vda; sync")
	r.refused("failed/not_found", "it's", "revert", "1")
	if got := state(); got != "after.\nafter.\n" {
		r.t.Fatalf("the guest has %q", got)
	}

	r.untilItGetsThatFar(func(timeout string) (tooltest.Reply, bool) {
		reply := r.Run("syl-qmp", "exec", "touch /tmp/doubt; exec sleep 600", timeout)
		return reply, reply.WasDispatched()
	})
	r.qmp("shot")
	r.qmp("serial-read")
	r.refused("failed/tainted", "syl-qmp reconcile", "key", "shift")
	r.power("verified", "running", "revert", name)
	if got := state(); got != "before\nbefore\n" || r.qmp("exec", "cat /tmp/state").Get("stdout").Str != "before\n" {
		r.t.Errorf("after the revert the guest has %q", got)
	}
	r.qmp("serial-send", "echo $((6*7))\n", "--until", "42", ample)

	if listed := r.qmp("snapshots").Get(`snapshots.#(memory==true)#.name`).Array(); len(listed) != 1 || listed[0].Str != name {
		r.t.Errorf("the snapshots are %q", listed)
	}
	r.qmp("delete-snapshot", name)
	r.refused("failed/not_found", "no snapshot", "delete-snapshot", name)
}

// failedRevert adds a disk that can hold no snapshot, which QEMU complains of only in the text of a success.
func (r *rig) failedRevert() {
	r.refused("failed/unavailable", "holds no memory", "revert", guesttest.OfflineSnapshot)
	r.qmp("snapshot", "good")
	r.refused("failed/invalid", "ID of another", "snapshot", "1")
	r.monitor(`{"execute":"human-monitor-command","arguments":{"command-line":"savevm 1"}}`)
	r.refused("failed/invalid", "ID of another", "revert", "1")
	r.qmp("delete-snapshot", "1")
	r.monitor(`{"execute":"blockdev-add","arguments":{"driver":"null-co","node-name":"extra"}}`)
	r.refused("failed/refused", "does not support snapshots", "snapshot", "another")
	r.refused("indeterminate/refused", "does not support snapshots", "revert", "good")
	r.refused("failed/tainted", "revert", "resume")
	r.Want("failed/not_found", "syl-qmp", "revert", "absent")
	if reply := r.qmp("reconcile"); reply.Get("[status,cleared.#.op]").Raw != `["paused",["revert"]]` || reply.Get("image").Str == "" {
		r.t.Error(reply.Line)
	}
	r.monitor(`{"execute":"blockdev-del","arguments":{"node-name":"extra"}}`)
	r.power("verified", "running", "resume")
}

// strike sends QEMU a signal once the guest has the start of an action that goes on for seconds. It reports
// whether that was before the action's end.
func (r *rig) strike(signal syscall.Signal, timeout string) (tooltest.Reply, bool) {
	mark := len(r.Read(r.guest.Record))
	r.qmp("type", "echo >/dev/ttyS1")
	interval := map[syscall.Signal]string{syscall.SIGSTOP: "20ms", syscall.SIGKILL: "100ms"}[signal]
	s := r.Stream("syl-qmp", append([]string{"key", timeout, "--interval", interval, "Enter"}, strings.Fields(strings.Repeat("shift ", 255))...)...)
	ended := make(chan bool)
	go func() {
		s.Wait()
		close(ended)
	}()
	over := func() bool {
		select {
		case <-ended:
			return true
		default:
			return false
		}
	}
	r.Eventually("the guest has the first key", func() bool { return over() || len(r.Read(r.guest.Record)) > mark })
	if over() {
		return s.Result(), false
	}
	if err := r.guest.Signal(signal); err != nil {
		r.t.Fatal(err)
	}
	return s.Result(), true
}

func (r *rig) stoppedMidAction() {
	r.t.Cleanup(func() { _ = r.guest.Signal(syscall.SIGCONT) })
	var allowed time.Duration
	reply := r.untilItGetsThatFar(func(timeout string) (tooltest.Reply, bool) {
		allowed, _ = time.ParseDuration(strings.TrimPrefix(timeout, "--timeout="))
		return r.strike(syscall.SIGSTOP, timeout)
	})
	// QEMU never answers, so any result proves that the deadline ended the wait.
	if r.t.Logf("%v allowed, %.0f ms taken", allowed, reply.MS); reply.Outcome() != "indeterminate/timeout" {
		r.t.Fatal(reply.Line)
	}
	r.refused("failed/timeout", "", "reconcile", "--timeout", "200ms")
	r.refused("failed/tainted", "key", "key", "shift")
	if err := r.guest.Signal(syscall.SIGCONT); err != nil {
		r.t.Fatal(err)
	}
	r.qmp("shot")
	r.qmp("exec", "ls")
	r.qmp("close")
	r.qmp("attach", "--session", "another")
	r.refused("failed/tainted", "key", "key", "shift", "--session", "another")
	if reply := r.qmp("reconcile", "--session", "another"); reply.Get("[status,cleared.#.op]").Raw != `["running",["key"]]` {
		r.t.Error(reply.Line)
	}

	if err := r.guest.Signal(syscall.SIGSTOP); err != nil {
		r.t.Fatal(err)
	}
	if reply := r.refused("failed/timeout", "", "key", "shift", "--session", "another", "--timeout", "200ms"); reply.WasDispatched() {
		r.t.Errorf("a QEMU that was stopped beforehand puts nothing in doubt: %s", reply.Line)
	}
	_ = r.guest.Signal(syscall.SIGCONT)
	r.qmp("key", "shift", "--session", "another")
}

func (r *rig) killedMidAction() {
	if reply, _ := r.strike(syscall.SIGKILL, ample); reply.Outcome() != "indeterminate/connection_lost" {
		r.t.Fatal(reply.Line)
	}
	r.Eventually("the guest is off", func() bool { return r.qmp("status").Get("status").Str == "off" })
	r.refused("failed/unavailable", "the guest is off", "shot")
	r.refused("failed/tainted", "key", "start")
	r.power("", "off", "reconcile")
	if r.guest.Domain == "" {
		r.refused("failed/unreachable", "start QEMU again", "start")
	}
}

func (r *rig) domainPower() {
	r.power("verified", "running", "start")
	r.power("unknown", "running", "reset")
	r.qmp("serial-read", "--until", "The guest is up", ample)
	r.power("verified", "off", "shutdown")
	r.power("none", "off", "shutdown", "--force")
	r.power("verified", "running", "start")
	r.power("verified", "off", "shutdown", "--force")
	if err := r.guest.Signal(0); err == nil {
		r.t.Error("QEMU is still there")
	}
}
