package tooltest

import (
	"os"
	"os/exec"
	"syscall"
)

func withoutTerminal(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// writeExecutable holds off the forks of parallel tests: a child that briefly shared the open file
// would make running it fail with "text file busy".
func writeExecutable(path, content string) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, []byte(content), 0o700)
}
