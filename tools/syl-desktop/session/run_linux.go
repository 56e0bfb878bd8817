package session

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"github.com/syl-tools/syl/tools/internal/desktop/apps"
)

// program is one that was started on the desktop.
type program interface {
	Done() <-chan struct{}
	Wait(context.Context) (int, error)
	Output() string
}

// environment is that of an app.
func (d *Desktop) environment() []string {
	if d.host != nil {
		return d.host.Env
	}
	return append(d.site.Command(context.Background(), "").Env, "ACCESSIBILITY_ENABLED=1", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1")
}

func (d *Desktop) run(env, argv []string) (program, int, error) {
	if d.host != nil {
		child, err := d.host.Run(d.host.Folder(), env, apps.Complete(argv, d.site.Wayland() != ""))
		if err != nil {
			return nil, 0, err
		}
		return child, child.PID, nil
	}
	// On the real desktop an app is the user's, and outlives the session.
	app := &usersApp{cmd: exec.Command(argv[0], argv[1:]...), done: make(chan struct{})}
	app.cmd.Env, app.cmd.SysProcAttr = slices.Concat(d.environment(), env), &syscall.SysProcAttr{Setsid: true}
	if owner := d.site.Owner(); os.Geteuid() == 0 && owner.Uid != 0 {
		app.cmd.SysProcAttr.Credential = &owner
	} else {
		app.cmd.Dir, _ = os.UserHomeDir()
	}
	if err := app.cmd.Start(); err != nil {
		return nil, 0, err
	}
	go func() {
		_ = app.cmd.Wait() // the exit code says it
		close(app.done)
	}()
	return app, app.cmd.Process.Pid, nil
}

type usersApp struct {
	cmd  *exec.Cmd
	done chan struct{}
}

func (a *usersApp) Done() <-chan struct{} { return a.done }
func (a *usersApp) Output() string        { return "nothing that syl keeps on the real desktop" }

func (a *usersApp) Wait(ctx context.Context) (int, error) {
	select {
	case <-a.done:
		return a.cmd.ProcessState.ExitCode(), nil
	case <-ctx.Done():
		return 0, context.Cause(ctx)
	}
}
