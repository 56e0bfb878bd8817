// Package shim is the first process in a pane, and the parent of the caller's program.
//
// It exists so that tmux never handles the caller's words, so that a program which cannot start is an
// error rather than a dead pane, and so that the pane outlives the program: tmux drops a dead pane's
// last output and scrolls its screen. It also ends the program if the keeper dies.
package shim

import (
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/syl-tools/syl/lib/sandbox"
	"github.com/syl-tools/syl/lib/sys/proc"
)

// Flag makes syl-tmux a shim. The keeper's socket follows it.
const Flag = "--pane"

// HangUpGrace is how long a program has after SIGHUP, as when a terminal's window is closed.
const HangUpGrace = 500 * time.Millisecond

// Order is the one message to a shim. Hanging up afterwards ends the program.
type Order struct {
	Path string
	Argv []string
	Dir  string
	Env  []string
	// Sandbox, if there is one, starts the program instead.
	Sandbox *sandbox.Launch
	// Farewell is written to the terminal after the program's exit, behind all of its output.
	Farewell string
}

// Report is a message from a shim: first that the program has started or why not, then its exit.
type Report struct {
	Shim     proc.ID
	Error    string
	ExitCode int
}

// Main is the life of a shim.
func Main(socket string) error {
	keeper, err := net.Dial("unix", socket)
	if err != nil {
		return err
	}
	return serve(keeper)
}

func serve(keeper io.ReadWriter) error {
	var order Order
	if err := json.NewDecoder(keeper).Decode(&order); err != nil {
		return err
	}
	// These are caught rather than ignored, which the program would inherit.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTSTP)
	if order.Sandbox != nil {
		return handOver(order, keeper)
	}
	reports := json.NewEncoder(keeper)
	pid, err := start(order)
	if err != nil {
		return errors.Join(err, reports.Encode(Report{Error: err.Error()}))
	}
	signal.Ignore(syscall.SIGTTOU)
	_ = reports.Encode(Report{Shim: proc.Self()})
	go reap(pid, func(code int) {
		_ = reports.Encode(Report{ExitCode: code})
		_, _ = os.Stdout.WriteString(order.Farewell)
	})
	_, _ = io.Copy(io.Discard, keeper)
	return proc.EndDescendants(syscall.SIGHUP, HangUpGrace)
}

func start(order Order) (pid int, err error) {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return 0, err
	}
	return syscall.ForkExec(order.Path, order.Argv, &syscall.ProcAttr{
		Dir: order.Dir, Env: environ(order), Files: []uintptr{0, 1, 2},
		Sys: &syscall.SysProcAttr{Foreground: true},
	})
}

// environ hides the private server from the program, and any size that was another terminal's. With
// no locale at all, programs would take each byte of a character for a cell.
func environ(order Order) []string {
	added := append([]string{"PWD=" + order.Dir}, order.Env...)
	if os.Getenv("LC_ALL")+os.Getenv("LC_CTYPE")+os.Getenv("LANG") == "" {
		added = append([]string{"LANG=C.UTF-8"}, added...)
	}
	seen := map[string]bool{}
	var env []string
	keep := func(pairs []string) {
		for _, pair := range slices.Backward(pairs) {
			if name, _, _ := strings.Cut(pair, "="); !seen[name] {
				seen[name], env = true, append(env, pair)
			}
		}
	}
	keep(added)
	seen["TMUX"], seen["TMUX_PANE"], seen["COLUMNS"], seen["LINES"] = true, true, true, true
	keep(os.Environ())
	return env
}

// reap waits for the program and for any orphan. No shell is there to resume a stopped program, so it does.
func reap(program int, exited func(code int)) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WUNTRACED, nil)
		switch {
		case errors.Is(err, syscall.ECHILD):
			return
		case pid != program:
		case status.Stopped():
			if sig := status.StopSignal(); sig == syscall.SIGTSTP || sig == syscall.SIGSTOP {
				_ = syscall.Kill(-program, syscall.SIGCONT)
			}
		default:
			exited(proc.ExitCode(status))
		}
	}
}
