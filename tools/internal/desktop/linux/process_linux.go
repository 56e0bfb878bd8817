package linux

import "github.com/syl-tools/syl/lib/sys/proc"

// process is an app's main process.
type process int

// Reading reports whether the thread that takes input has work to do.
func (p process) Reading() bool {
	info, _ := proc.Inspect(int(p))
	return info.Busy
}

// Sleeps counts how often that thread has gone to sleep.
func (p process) Sleeps() int { return proc.Sleeps(int(p)) }

// Busy reports whether any thread of the process, or of one below it, has work to do.
func (p process) Busy() bool { return proc.TreeBusy(int(p)) }
