package proc

import (
	"errors"
	"fmt"
	"os/signal"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// SurviveTerminalSignals keeps this process running through the keys and the hang-up of its terminal.
func SurviveTerminalSignals() {
	survive(syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTSTP)
}

// StartForeground starts a program in the foreground of this process's terminal, and delivers its exit code.
// This process must start no other: it adopts the program's orphans, and reaps every child from now on.
func StartForeground(path string, argv []string, dir string, env []string) (exited <-chan int, err error) {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return nil, err
	}
	pid, err := syscall.ForkExec(path, argv, &syscall.ProcAttr{
		Dir: dir, Env: env, Files: []uintptr{0, 1, 2}, Sys: &syscall.SysProcAttr{Foreground: true},
	})
	if err != nil {
		return nil, err
	}
	signal.Ignore(syscall.SIGTTOU) // this process is now in the background, and may still write
	code := make(chan int, 1)
	go reap(pid, code)
	return code, nil
}

// reap waits for the program and for any orphan. No shell is there to resume a stopped program, so it does.
func reap(program int, exited chan<- int) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WUNTRACED, nil)
		switch {
		case errors.Is(err, syscall.ECHILD):
			return
		case pid != program:
		case status.Stopped():
			if sig := status.StopSignal(); sig == syscall.SIGTSTP || sig == syscall.SIGSTOP {
				_ = syscall.Kill(-program, syscall.SIGCONT)
			}
		default:
			exited <- ExitCode(status)
			program = 0 // an orphan may get its pid
		}
	}
}

// Foreground finds the program that has a terminal. It keeps two files of /proc open, since opening one costs
// more than reading it. The zero value is ready, and it is safe for concurrent use.
type Foreground struct {
	mu            sync.Mutex
	stat, cmdline openFile
}

// Leader returns the leader of the foreground process group on the terminal of member, and its arguments.
// There are no arguments if it cannot be found.
func (f *Foreground) Leader(member int) (pid int, args []string) {
	const tpgid = 5 // counted from after the name
	f.mu.Lock()
	defer f.mu.Unlock()
	stat := f.stat.read(member, "stat")
	fields := strings.SplitN(stat[strings.LastIndexByte(stat, ')')+1:], " ", tpgid+3)
	if len(fields) <= tpgid+1 {
		return 0, nil
	}
	pid, _ = strconv.Atoi(fields[tpgid+1])
	return pid, splitAtNUL(f.cmdline.read(pid, "cmdline"))
}

// openFile reads as empty once its process is gone, even if the pid is reused.
type openFile struct {
	path string
	fd   int
}

func (f *openFile) read(pid int, name string) string {
	var buf [2048]byte
	path := fmt.Sprintf("/proc/%d/task/%d/%s", pid, pid, name)
	if f.path == path {
		if n, _ := unix.Pread(f.fd, buf[:], 0); n > 0 {
			return string(buf[:n])
		}
	}
	if f.path != "" {
		_ = unix.Close(f.fd)
		f.path = ""
	}
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	f.path, f.fd = path, fd
	n, _ := unix.Pread(fd, buf[:], 0)
	return string(buf[:max(n, 0)])
}
