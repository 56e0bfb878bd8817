package pane

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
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
	if f.path = ""; err != nil {
		return ""
	}
	f.path, f.fd = path, fd
	n, _ := unix.Pread(fd, buf[:], 0)
	return string(buf[:max(n, 0)])
}

type foregroundFiles struct {
	sync.Mutex
	stat, cmdline procFile
}

// foreground is the leader of the process group that has the terminal.
func (p *Pane) foreground() program {
	const tpgid = 5 // counted from after the name
	p.files.Lock()
	defer p.files.Unlock()
	stat := p.files.stat.read(p.shimID.PID, "stat")
	fields := strings.SplitN(stat[strings.LastIndexByte(stat, ')')+1:], " ", tpgid+3)
	if len(fields) <= tpgid+1 {
		return program{}
	}
	pid, _ := strconv.Atoi(fields[tpgid+1])
	return programOf(pid, p.files.cmdline.read(pid, "cmdline"))
}
