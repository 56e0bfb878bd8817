package sandbox

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// sealInherited keeps any descriptor that this process was started with from passing on to a child.
func sealInherited() {
	entries, _ := os.ReadDir("/proc/self/fd")
	for _, entry := range entries {
		if fd, _ := strconv.Atoi(entry.Name()); fd > unix.Stderr {
			unix.CloseOnExec(fd)
		}
	}
}

func memoryFile() (*os.File, error) {
	fd, err := unix.MemfdCreate("sandbox", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "sandbox"), nil
}
