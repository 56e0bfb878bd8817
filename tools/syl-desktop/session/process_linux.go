package session

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/syl-tools/syl/lib/sys/proc"
)

// process is an app's main process.
type process int

// reading reports whether the thread that takes input has work to do.
func (p process) reading() bool {
	info, _ := proc.Inspect(int(p))
	return info.Busy
}

// sleeps counts how often that thread has gone to sleep.
func (p process) sleeps() (n int) {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(int(p)) + "/status")
	_, rest, _ := strings.Cut(string(status), "\nvoluntary_ctxt_switches:")
	_, _ = fmt.Sscan(rest, &n)
	return n
}

// busy reports whether any thread of the process, or of one below it, has work to do.
func (p process) busy() bool {
	dir := "/proc/" + strconv.Itoa(int(p)) + "/task/"
	threads, _ := os.ReadDir(dir)
	for _, thread := range threads {
		if id, _ := strconv.Atoi(thread.Name()); process(id).reading() {
			return true
		}
		children, _ := os.ReadFile(dir + thread.Name() + "/children")
		for child := range strings.FieldsSeq(string(children)) {
			if pid, _ := strconv.Atoi(child); process(pid).busy() {
				return true
			}
		}
	}
	return false
}
