package linux

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/syl-tools/syl/lib/sys/proc"
)

// process is an app's main process, as /proc tells of it.
type process int

// Reading reports whether the thread that takes input has work to do.
func (p process) Reading() bool {
	info, _ := proc.Inspect(int(p))
	return info.Busy
}

// Sleeps counts how often that thread has gone to sleep.
func (p process) Sleeps() (n int) {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(int(p)) + "/status")
	_, rest, _ := strings.Cut(string(status), "\nvoluntary_ctxt_switches:")
	_, _ = fmt.Sscan(rest, &n)
	return n
}

// Busy reports whether any thread of the process, or of one below it, has work to do.
func (p process) Busy() bool {
	dir := "/proc/" + strconv.Itoa(int(p)) + "/task/"
	threads, _ := os.ReadDir(dir)
	for _, thread := range threads {
		if id, _ := strconv.Atoi(thread.Name()); process(id).Reading() {
			return true
		}
		children, _ := os.ReadFile(dir + thread.Name() + "/children")
		for child := range strings.FieldsSeq(string(children)) {
			if pid, _ := strconv.Atoi(child); process(pid).Busy() {
				return true
			}
		}
	}
	return false
}
