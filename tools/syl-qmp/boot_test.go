package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/syl-tools/syl/lib/tooltest"
)

// bootSector says the first byte of its disk's second sector, and counts that up on the disk. Then it says N if
// there is a network card, or else -, and echoes the keyboard. It speaks on the serial port and the screen.
const bootSector = "\x31\xc0\x8e\xd8\x8e\xc0\x8e\xd0\xbc\x00\x7c\xfb" + // segments and stack
	"\xbb\x00\x7e\xb9\x02\x00\x30\xf6\xb8\x01\x02\xcd\x13" + // int 13h: read the sector
	"\x8a\x07\xe8\x23\x00\xfe\x07\xb8\x01\x03\xcd\x13" + // say its byte, add one, int 13h: write it
	"\xb8\x03\xb1\x66\xb9\x00\x00\x02\x00\x31\xf6\xcd\x1a\xb0\x2d\x72\x02\xb0\x4e" + // int 1Ah: find the PCI class
	"\xe8\x06\x00\x30\xe4\xcd\x16\xeb\xf7" + // say it, int 16h: read a key, and again
	"\x60\xba\xf8\x03\xee\xb4\x0e\xcd\x10\x61\xc3" // say: port 3F8h and int 10h

func TestADisposableMachine(t *testing.T) {
	t.Parallel()
	r := newRig(t, tooltest.New(t), nil)
	disk := bootSector + strings.Repeat("\x00", 510-len(bootSector)) + "\x55\xaa1" + strings.Repeat("\x00", 1<<20-513)
	raw := r.Write("my disk,1.img", disk)
	if out, err := exec.Command("qemu-img", "convert", "-f", "raw", "-O", "qcow2", raw, r.Dir+"/disk.qcow2").CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	qcow2 := r.Read("disk.qcow2")
	if err := os.Mkdir(r.Dir+"/tmp", 0o700); err != nil {
		t.Fatal(err)
	}
	r.Env = append(r.Env, "TMPDIR="+r.Dir+"/tmp", "SYL_VM_EMULATE=1")
	says := func(want string) {
		t.Helper()
		if got := r.qmp("serial-read", "--until", want, ample); got.Text != want {
			t.Errorf("want %q, got %s", want, got.Line)
		}
	}

	r.refused("failed/not_found", "no disk image", "boot", "absent")
	r.refused("failed/refused", "QEMU did not start", "boot", r.Write("damaged", qcow2[:100]))
	r.power("verified", "running", "boot", "disk.qcow2", "--memory-mb", "16")
	says("1-")
	r.refused("failed/busy", "this session has", "boot", raw)
	r.qmp("type", "Hello, BIOS!")
	says("Hello, BIOS!")
	r.refused("failed/unavailable", "no tablet", "click", "--x", "1", "--y", "1", "--obs", r.qmp("shot").Obs)
	r.refused("failed/timeout", "", "exec", "reboot", "--timeout", "200ms")
	r.qmp("snapshot", "first")
	r.qmp("reset")
	says("2-")
	r.qmp("revert", "first")
	r.qmp("reset")
	says("2-")
	ignored := r.untilItGetsThatFar(func(timeout string) (tooltest.Reply, bool) {
		reply := r.Run("syl-qmp", "shutdown", timeout)
		return reply, reply.Get("status").Exists()
	})
	if ignored.Outcome() != "failed/timeout" || ignored.Get("status").Str != "running" {
		t.Error(ignored.Line)
	}

	r.untilItGetsThatFar(func(timeout string) (tooltest.Reply, bool) {
		reply := r.Run("syl-qmp", "serial-send", "unheard", "--until", "never", timeout)
		return reply, reply.State == "indeterminate"
	})
	r.qmp("shot")
	r.refused("failed/tainted", "reconcile", "key", "a")
	r.qmp("close")
	if taints := r.Must("syl-ledger", "taints"); taints.Get("taints.#").Int() != 0 || len(r.Processes()) > 0 {
		t.Errorf("processes %v are left, and %s", r.Processes(), taints.Line)
	}

	r.qmp("boot", raw, "--memory-mb", "16", "--network", "--bus", "ide")
	says("1N")
	r.power("verified", "off", "shutdown", "--force")
	r.qmp("close")
	r.Env = append(r.Env, "SYL_VM_DISK=disk.qcow2")
	model := r.Stream("syl-qmp", "--caller", "mcp")
	model.Must(`{"op":"boot","memory_mb":16}`)
	model.Must(`{"op":"serial_read","until":"1-"}`)
	model.Kill()
	r.Eventually("the machine has ended with its stream", func() bool { return len(r.Processes()) == 0 })
	if left, _ := os.ReadDir(r.Dir + "/tmp"); len(left) > 0 || r.Read(raw) != disk || r.Read("disk.qcow2") != qcow2 {
		t.Errorf("an image was written, or %v is left", left)
	}
}
