package sandbox

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// StandIn is the user and group that a sandbox of root's runs as. No system gives the number to an account.
const StandIn = 65533

// shareWithStandIn lets a command of root's open its own pipes and terminal again, as it does for /dev/stderr.
func shareWithStandIn(files []*os.File) {
	if os.Geteuid() != 0 {
		return
	}
	for _, f := range files {
		var fs unix.Statfs_t
		if unix.Fstatfs(int(f.Fd()), &fs) == nil && (fs.Type == unix.PIPEFS_MAGIC || fs.Type == unix.DEVPTS_SUPER_MAGIC) {
			_ = f.Chown(-1, StandIn)
			_ = f.Chmod(0o660)
		}
	}
}

func pidOf(process *os.File) (pid int) {
	info, _ := os.ReadFile(fmt.Sprint("/proc/self/fdinfo/", process.Fd()))
	_, rest, _ := strings.Cut(string(info), "\nPid:")
	_, _ = fmt.Sscan(rest, &pid)
	return pid
}
