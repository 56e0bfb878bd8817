package proc

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func supported() error { return nil }

// send pins the pid with a descriptor before it checks the start time, so that a later process with the same
// pid is never signalled.
func send(id ID, signals ...syscall.Signal) error {
	p, err := os.FindProcess(id.PID)
	if err != nil {
		return err
	}
	defer p.Release() //nolint:errcheck // it only closes the descriptor
	if !id.Alive() {
		return os.ErrProcessDone
	}
	for _, sig := range signals {
		err = cmp.Or(err, p.Signal(sig))
	}
	return err
}

// wakeWith is send for a process that may be stopped, and would then act on nothing but SIGKILL.
func wakeWith(id ID, sig syscall.Signal) { _ = send(id, sig, syscall.SIGCONT) }

func groupExists(pgid int) bool { return !errors.Is(unix.Kill(-pgid, 0), unix.ESRCH) }

func attributes(cmd *exec.Cmd) *syscall.SysProcAttr {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	return cmd.SysProcAttr
}

func dieWithParent(cmd *exec.Cmd, ownGroup bool) {
	attr := attributes(cmd)
	attr.Setpgid = ownGroup && !attr.Setsid
	attr.Pdeathsig = syscall.SIGKILL
}

// NewSession makes cmd start in a session of its own, without this process's terminal.
func NewSession(cmd *exec.Cmd) { attributes(cmd).Setsid = true }

// NewTerminalSession is NewSession for a command whose stdin is to be its controlling terminal.
func NewTerminalSession(cmd *exec.Cmd) {
	NewSession(cmd)
	cmd.SysProcAttr.Setctty = true
}

// HoldForks keeps this process from starting any other until release. Hold them while writing a program: a
// child that briefly shared the open file would make running it fail with "text file busy".
func HoldForks() (release func()) {
	syscall.ForkLock.RLock()
	return syscall.ForkLock.RUnlock
}

// nap is time.Sleep without the runtime's rounding up to a millisecond, in which most processes have long died.
func nap(d time.Duration) { _ = unix.Nanosleep(new(unix.NsecToTimespec(d.Nanoseconds())), nil) }
