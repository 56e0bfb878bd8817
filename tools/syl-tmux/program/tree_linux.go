package program

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/syl-tools/syl/lib/sys/proc"
)

// procFile is a file of /proc that stays open, since opening one costs more than reading it, and every
// Enter needs two. It reads as empty once its process is gone, even if the pid is reused.
type procFile struct {
	path string
	fd   int
}

func (f *procFile) read(pid int, name string) string {
	var buf [2048]byte
	path := fmt.Sprintf("/proc/%d/task/%d/%s", pid, pid, name)
	if f.path == path {
		if n, _ := unix.Pread(f.fd, buf[:], 0); n > 0 {
			return string(buf[:n])
		}
	}
	if f.path != "" {
		_ = unix.Close(f.fd)
	}
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		f.path = ""
		return ""
	}
	f.path, f.fd = path, fd
	n, _ := unix.Pread(fd, buf[:], 0)
	return string(buf[:max(n, 0)])
}

// Tree is the processes of one pane.
type Tree struct {
	// Root is the process that all others descend from. It is set once, before any method is called.
	Root proc.ID

	mu            sync.Mutex
	stat, cmdline procFile
}

// Busy reports whether any process is running, rather than waiting.
func (t *Tree) Busy() bool {
	return slices.ContainsFunc(proc.Descendants(t.Root), func(process proc.Info) bool { return process.Busy })
}

// HasShell reports whether any process takes commands.
func (t *Tree) HasShell() bool {
	return slices.ContainsFunc(proc.Descendants(t.Root), func(process proc.Info) bool {
		cmdline, _ := os.ReadFile("/proc/" + strconv.Itoa(process.PID) + "/cmdline")
		return parse(process.PID, string(cmdline)).TakesCommands()
	})
}

// Foreground is the leader of the process group that has the terminal.
func (t *Tree) Foreground() Program {
	const tpgid = 5 // counted from after the name
	t.mu.Lock()
	defer t.mu.Unlock()
	stat := t.stat.read(t.Root.PID, "stat")
	fields := strings.SplitN(stat[strings.LastIndexByte(stat, ')')+1:], " ", tpgid+3)
	if len(fields) <= tpgid+1 {
		return Program{}
	}
	pid, _ := strconv.Atoi(fields[tpgid+1])
	return parse(pid, t.cmdline.read(pid, "cmdline"))
}
