//go:build !linux

package proc

import (
	"errors"
	"os/exec"
	"syscall"
	"time"
)

// Inspect needs Linux.
func Inspect(int) (Info, bool) { return Info{}, false }

// Keepers needs Linux.
func Keepers(string) map[ID]string { return nil }

func identify(pid int) ID       { return ID{PID: pid} }
func processes(uint64) []Info   { return nil }
func members(ID) []Info         { return nil }
func marked(int, string) bool   { return false }
func isKeeper(int) bool         { return false }
func signal(ID, syscall.Signal) {}
func nap(d time.Duration)       { time.Sleep(d) }
func groupExists(int) bool      { return false }
func tie(cmd *exec.Cmd, _ bool) { cmd.Err = errors.ErrUnsupported }
func untie(cmd *exec.Cmd)       { cmd.Err = errors.ErrUnsupported }
