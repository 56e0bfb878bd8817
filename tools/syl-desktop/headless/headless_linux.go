// Package headless starts a private desktop: a sway without a monitor, its two buses, and a home folder.
package headless

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/syl-tools/syl/lib/proc"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desk"
)

// stopGrace is how long apps get to end by themselves.
const stopGrace = 500 * time.Millisecond

// Shape is a desktop's outputs, which stand side by side.
type Shape struct {
	// Size is each output's pixels.
	Size    image.Point
	Scale   float64
	Outputs int
}

// Desktop is a running private desktop.
type Desktop struct {
	// Display and Socket are the paths of sway's sockets, and A11y is the accessibility bus's address.
	Display, Socket, A11y string
	Home, User            string
	// Env is the whole environment of an app.
	Env []string

	dir      *proc.Folder
	logs     string
	outputs  int
	account  *syscall.Credential
	slot     *os.File
	sway     *proc.Child
	mu       sync.Mutex
	children []*proc.Child
}

// Prepare does all that can refuse a desktop, and starts nothing. Logs go to a folder of the caller's.
// Whatever it returns must be stopped.
func Prepare(shape Shape, logs string) (d *Desktop, err error) {
	d = &Desktop{logs: logs}
	if err := desk.Check(); err != nil {
		return d, err
	}
	if d.User, d.account, err = account(); err != nil {
		return d, err
	}
	if d.slot, err = admit(); err != nil {
		return d, err
	}
	// Not in syl's own folders, which another account cannot enter, and not in TMPDIR, which may be too
	// long a path for sockets.
	if d.dir, err = proc.TempFolder("/tmp"); err != nil {
		return d, err
	}
	return d, d.furnish(shape)
}

// Start returns once the buses and the compositor take connections.
func (d *Desktop) Start(ctx context.Context) error {
	dir := d.dir.Path
	servers := []struct {
		name, ready string
		env, argv   []string
	}{
		{"bus", dir + "/bus", nil, []string{"dbus-daemon", "--nofork", "--nosyslog", "--config-file", dir + "/bus.conf"}},
		{"a11y", dir + "/a11y", nil, []string{"dbus-daemon", "--nofork", "--nosyslog", "--config-file", dir + "/a11y.conf"}},
		{"sway", d.Socket, d.swayEnv(), []string{"sway", "--config", dir + "/sway.conf"}},
	}
	children := make([]*proc.Child, len(servers))
	for i, server := range servers {
		var err error
		if children[i], err = d.Run(server.name, server.env, server.argv); err != nil {
			return err
		}
	}
	d.sway = children[len(children)-1]
	for i, server := range servers {
		for !listening(server.ready) {
			select {
			case <-ctx.Done():
				return context.Cause(ctx)
			case <-children[i].Done():
				return fmt.Errorf("%s did not start: %s", server.argv[0], d.Log(server.name))
			case <-time.After(2 * time.Millisecond):
			}
		}
	}
	return nil
}

// Ended is closed when the compositor has exited.
func (d *Desktop) Ended() <-chan struct{} { return d.sway.Done() }

// Run starts a program on the desktop, in its home folder, with its output in a log of that name.
func (d *Desktop) Run(log string, env, argv []string) (*proc.Child, error) {
	output, err := os.OpenFile(filepath.Join(d.logs, log+".log"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = d.Home, slices.Concat(d.Env, env), output, output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: d.account}
	child, err := proc.Start(cmd)
	if errors.Is(err, os.ErrPermission) {
		return nil, wire.Errorf(wire.CodeDenied, "the user %s may not run %s", d.User, argv[0])
	}
	if err == nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.children = append(d.children, child)
	}
	return child, err
}

// Log returns the end of a program's output.
func (d *Desktop) Log(name string) string {
	f, err := os.Open(filepath.Join(d.logs, name+".log"))
	if err != nil {
		return ""
	}
	defer f.Close()
	tail := make([]byte, 1000)
	var from int64
	if info, err := f.Stat(); err == nil {
		from = max(0, info.Size()-int64(len(tail)))
	}
	n, _ := f.ReadAt(tail, from)
	return strings.ToValidUTF8(strings.TrimSpace(string(tail[:n])), "")
}

// Stop ends every process of the desktop, and removes its folder.
func (d *Desktop) Stop() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	errs := make([]error, len(d.children))
	var wg sync.WaitGroup
	for i, child := range d.children {
		wg.Go(func() { errs[i] = child.Stop(stopGrace) })
	}
	wg.Wait()
	if d.slot != nil {
		_ = d.slot.Close()
	}
	if err := errors.Join(errs...); err != nil || d.dir == nil {
		return err
	}
	return d.dir.Remove()
}
