package faults

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/syl-tools/syl/bench/internal/measure"
)

// laneFlag is the first argument that makes this program a lane. Its assignment follows.
const laneFlag = "--lane"

// ServeLane does not return if [Run] started this process as a lane. Call it first in main.
func ServeLane() {
	if len(os.Args) != 3 || os.Args[1] != laneFlag {
		return
	}
	var a assignment
	err := json.Unmarshal([]byte(os.Args[2]), &a)
	if err == nil {
		err = errors.Join(keepPrivileges(), runLane(a))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, a.Cells[0].Surface+":", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// keepPrivileges keeps from this process's children the capabilities that a user namespace gave it for mounting.
func keepPrivileges() error {
	const ambient, clearAll = 47, 4
	if os.Geteuid() == 0 {
		return nil
	}
	if _, _, errno := syscall.AllThreadsSyscall6(syscall.SYS_PRCTL, ambient, clearAll, 0, 0, 0, 0); errno != 0 {
		return fmt.Errorf("dropping capabilities, which needs CGO_ENABLED=0: %w", errno)
	}
	return nil
}

// Run injects the faults, on all surfaces at once. It prints each finding as it is made, and then the table.
func Run(b *measure.Bench, o Options) error {
	cells, err := o.cells()
	if err != nil {
		return err
	}
	for _, name := range []string{"adbtest", "guesttest"} {
		if _, err := measure.Run("go", "build", "-trimpath", "-o", b.Dir+"/"+name, "./tools/internal/"+name+"/serve"); err != nil {
			return err
		}
	}
	t := newTally(o, cells)
	errs := make([]error, len(surfaces))
	var lanes sync.WaitGroup
	for i, s := range surfaces {
		own := slices.DeleteFunc(slices.Clone(cells), func(c cell) bool { return c.Surface != s.name })
		if len(own) > 0 {
			lanes.Go(func() { errs[i] = startLane(assignment{o.Seed, own, b.Root + "/bin", b.Dir}, t) })
		}
	}
	lanes.Wait()
	t.report(b)
	return errors.Join(errs...)
}

// startLane runs a lane to its end. In its namespaces every process and every file in /tmp is that lane's
// doing, no signal can reach any other, and all of them go when it ends. The shell reaps the orphans.
func startLane(a assignment, t *tally) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	args := []string{"--mount", "--pid", "--mount-proc", "--kill-child"}
	if os.Geteuid() != 0 {
		args = append(args, "--map-current-user", "--keep-caps")
	}
	assigned, _ := json.Marshal(a)
	cmd := exec.Command("unshare", append(args, "sh", "-c", `"$@"; exit $?`, "init", self, laneFlag, string(assigned))...)
	cmd.Stderr, cmd.SysProcAttr = os.Stderr, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	for reports := json.NewDecoder(out); ; {
		var o outcome
		if reports.Decode(&o) != nil {
			break
		}
		t.add(a.Cells[0].Surface, o)
	}
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("the faults on %s were cut short: %w", a.Cells[0].Surface, err)
	}
	used := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	fmt.Printf("      %s is done after %s, and %s of processor time\n", a.Cells[0].Surface, t.elapsed(), used.Round(time.Second))
	return nil
}
