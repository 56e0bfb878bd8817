package linux

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"

	"github.com/syl-tools/syl/lib/client"
	"github.com/syl-tools/syl/lib/sandbox"
	"github.com/syl-tools/syl/lib/sys/ipc"
	"github.com/syl-tools/syl/lib/sys/proc"
	"github.com/syl-tools/syl/tools/internal/hostcmd"
)

// ConfinedShell writes a program that a terminal can run to get a shell in the task's sandbox. The terminal
// itself stays outside: its display would let a command send keys to any window.
func (p *programs) ConfinedShell(shell *sandbox.Launch) (string, error) {
	lender, err := client.Beside(sandbox.Program)
	if err != nil {
		return "", err
	}
	path, socket := filepath.Join(p.dir, "shell-"+rand.Text()[:8]), filepath.Join(p.dir, rand.Text()[:7])
	if os.Geteuid() == 0 { // the desktop's user may not be able to reach syl's folder
		program, err := os.ReadFile(lender)
		lender = path + "-" + sandbox.Program
		if err := errors.Join(err, writeProgram(lender, program)); err != nil {
			return "", err
		}
	}
	listener, err := ipc.Listen(socket)
	if err != nil {
		return "", err
	}
	task, err := sandbox.Hold(shell.Box.Task)
	if err != nil {
		return "", errors.Join(err, listener.Close())
	}
	p.shells.Store(task, listener)
	go hostcmd.ServeTerminals(listener, *shell)
	script := "#!/bin/sh\nexec " + hostcmd.Line(nil, []string{lender, hostcmd.TerminalFlag, socket}) + "\n"
	return path, errors.Join(p.share(socket), writeProgram(path, []byte(script)))
}

// share lets the desktop's user connect to a socket.
func (p *programs) share(socket string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	owner := p.site.Owner()
	return os.Lchown(socket, int(owner.Uid), int(owner.Gid))
}

func writeProgram(path string, content []byte) error {
	defer proc.HoldForks()()
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o755)
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	return errors.Join(err, f.Chmod(0o755), f.Close())
}

// releaseShells lets go of the sandboxes that the desktop's terminals have kept.
func (p *programs) releaseShells() (err error) {
	for task, listener := range p.shells.Range {
		err = errors.Join(err, listener.(ipc.Listener).Close(), task.(*sandbox.Task).Release())
	}
	return err
}
