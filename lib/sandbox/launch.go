package sandbox

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/proc"
	"github.com/syl-tools/syl/lib/wire"
)

// Launch is all that it takes to start one command in a sandbox. It can be sent to another process as JSON.
type Launch struct {
	Bwrap   string
	Options []string
	Argv    []string
}

// Launch prepares to run argv in dir, with exactly env. More are programs to show at their own paths.
func (b *Box) Launch(argv, env []string, dir string, more ...string) (*Launch, error) {
	bwrap, err := exec.LookPath("bwrap")
	if err != nil || within(resolved(bwrap), b.workspace) {
		return nil, wire.Errorf(wire.CodeUnavailable, "the sandbox needs bwrap").WithHint("install the package bubblewrap")
	}
	if dir = resolved(dir); !b.Shows(dir) {
		return nil, wire.Errorf(wire.CodeDenied, "the working folder %s is outside the sandbox", dir)
	}
	l := &Launch{Bwrap: bwrap, Options: append(b.options(), "--chdir", dir), Argv: argv}
	for _, program := range more {
		l.Options = append(l.Options, "--ro-bind", program, program)
	}
	l.Options = append(l.Options, "--clearenv")
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		l.Setenv(name, value)
	}
	return l, nil
}

// Setenv sets a variable for the command.
func (l *Launch) Setenv(name, value string) { l.Options = append(l.Options, "--setenv", name, value) }

// Command returns the process to start, and a function to call once it has exited or failed to start.
// After exit code 1, that says whether bubblewrap failed before it ran the command.
func (l *Launch) Command() (cmd *exec.Cmd, failed func() bool, err error) {
	sealInherited()
	// The command's variables are among the options: in bubblewrap's own environment, LD_PRELOAD would
	// act outside. In a file, they are in no process list.
	options, err := memoryFile()
	if err != nil {
		return nil, nil, err
	}
	status, err := memoryFile()
	if err == nil {
		_, err = options.WriteAt([]byte(strings.Join(l.Options, "\x00")+"\x00"), 0)
	}
	if err != nil {
		return nil, nil, errors.Join(err, options.Close(), status.Close())
	}
	cmd = &exec.Cmd{
		Path: l.Bwrap, Args: slices.Concat([]string{"bwrap", "--args", "3", "--json-status-fd", "4", "--"}, l.Argv),
		Env: []string{}, Dir: "/", ExtraFiles: []*os.File{options, status},
	}
	return cmd, func() bool {
		defer options.Close()
		defer status.Close()
		reported, _ := io.ReadAll(io.NewSectionReader(status, 0, 1<<16))
		return !strings.Contains(string(reported), `"exit-code"`)
	}, nil
}

// Failure is the error for a sandbox that did not run its command, given what bubblewrap printed.
func Failure(printed string) error {
	return wire.Errorf(wire.CodeUnavailable, "the sandbox could not start the command: %s", cmp.Or(strings.TrimSpace(printed), "bwrap gave no reason"))
}

// Try starts an empty sandbox, to learn whether this machine lets it.
func (b *Box) Try(ctx context.Context) error {
	l, err := b.Launch([]string{"sh", "-c", ":"}, b.Environ(proc.Environ()), b.workspace)
	if err != nil {
		return err
	}
	cmd, failed, err := l.Command()
	if err != nil {
		return err
	}
	var printed strings.Builder
	cmd.Stderr, cmd.WaitDelay = &printed, time.Second
	child, err := proc.Start(cmd)
	if err == nil {
		_, err = child.Wait(ctx)
		err = errors.Join(err, child.Stop(0))
	}
	if failed() && err == nil {
		return wire.AsError(Failure(printed.String())).WithHint("it needs user namespaces; on Ubuntu, an AppArmor profile that grants bwrap userns")
	}
	return err
}
