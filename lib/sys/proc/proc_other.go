//go:build !linux

package proc

import (
	"os/exec"
	"syscall"
	"time"

	"github.com/syl-tools/syl/lib/sys"
)

// This system has no process table yet. Whatever would start, signal or end a process returns the error of
// supported first, so the empty answers below are never taken as proof that a process has ended.

func supported() error { return sys.Unavailable("managing processes") }

// Inspect finds no process on this system.
func Inspect(int) (Info, bool) { return Info{}, false }

// All is unavailable on this system.
func All() ([]Info, error) { return nil, supported() }

// Args finds none on this system.
func Args(int) []string { return nil }

// EnvironOf is unavailable on this system.
func EnvironOf(int) ([]string, error) { return nil, supported() }

// Keepers is unavailable on this system.
func Keepers(string) (map[ID]string, error) { return nil, supported() }

// NewSession makes cmd fail to start on this system.
func NewSession(cmd *exec.Cmd) { cmd.Err = supported() }

// NewTerminalSession makes cmd fail to start on this system.
func NewTerminalSession(cmd *exec.Cmd) { cmd.Err = supported() }

// HoldForks has nothing to hold: only Linux refuses to run a program that a child has open for writing.
func HoldForks() (release func()) { return func() {} }

func dieWithParent(cmd *exec.Cmd, _ bool) { cmd.Err = supported() }
func send(ID, ...syscall.Signal) error    { return supported() }
func wakeWith(ID, syscall.Signal)         {}
func identify(pid int) ID                 { return ID{PID: pid} }
func processes(uint64) []Info             { return nil }
func members(ID) []Info                   { return nil }
func marked(int, string) bool             { return false }
func isKeeper(int) bool                   { return false }
func groupExists(int) bool                { return false }
func nap(d time.Duration)                 { time.Sleep(d) }
