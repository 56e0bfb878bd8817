package proc

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestSweepNeedsBothPidAndStartTime(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("SYL_RUNTIME_DIR", dir)
	cmd := exec.Command("sleep", "600")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	id := identify(cmd.Process.Pid)
	for _, start := range []uint64{id.Start - 1, id.Start} {
		// The owner is an earlier process with this one's pid.
		record := filepath.Join(dir, "procs", fmt.Sprintf("%d 1 MARK", os.Getpid()))
		_ = os.Mkdir(filepath.Dir(record), 0o700)
		if err := os.WriteFile(record, fmt.Appendf(nil, `{"pid":%d,"start":%d}`, id.PID, start), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := Sweep(); err != nil || id.Alive() != (start != id.Start) {
			t.Errorf("recorded as started at %d, not %d: alive is %t, %v", start, id.Start, id.Alive(), err)
		}
	}
}
