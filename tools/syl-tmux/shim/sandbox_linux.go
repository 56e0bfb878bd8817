package shim

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/syl-tools/syl/lib/sandbox"
)

// InsideFlag makes syl-tmux the first process in a sandbox. The program's path and argv follow it.
const InsideFlag = "--in-sandbox"

// started is what the process inside writes to stderr once the program has. Anything else there says why not.
const started = "started"

// SandboxEnviron is this process's environment as a program would get it, but for what tmux sets.
func SandboxEnviron() []string { return environ(Order{}) }

func startSandbox(launch *sandbox.Launch) (pid int, err error) {
	for _, name := range []string{"TERM", "COLORTERM"} {
		if value := os.Getenv(name); value != "" {
			launch.Setenv(name, value)
		}
	}
	cmd, failed, err := launch.Command()
	if err != nil {
		return 0, err
	}
	defer failed()
	report, theirs, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer report.Close()
	files := []uintptr{0, 1, theirs.Fd(), cmd.ExtraFiles[0].Fd(), cmd.ExtraFiles[1].Fd()}
	pid, err = syscall.ForkExec(cmd.Path, cmd.Args, &syscall.ProcAttr{Dir: cmd.Dir, Files: files, Sys: &syscall.SysProcAttr{Foreground: true}})
	if err = errors.Join(err, theirs.Close()); err != nil {
		return 0, err
	}
	first := make([]byte, len(started))
	if n, _ := io.ReadFull(report, first); string(first) != started {
		rest, _ := io.ReadAll(report)
		return 0, sandbox.Failure(string(first[:n]) + string(rest))
	}
	return pid, nil
}

// Inside gives the program a process group of its own. In bubblewrap's, Ctrl-C would end the sandbox.
func Inside(path string, argv []string) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTSTP)
	pid, err := syscall.ForkExec(path, argv, &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 1}, Sys: &syscall.SysProcAttr{Foreground: true}})
	if err != nil {
		_, _ = os.Stderr.WriteString(err.Error())
		os.Exit(1)
	}
	_, _ = os.Stderr.WriteString(started)
	reap(pid, os.Exit)
	os.Exit(1)
}
