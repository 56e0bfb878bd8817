// Package headless starts a private desktop: a sway without a monitor, its two buses, and a home folder.
package headless

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/syl-tools/syl/lib/proc"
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
	outputs  int
	account  *syscall.Credential
	slot     *os.File
	sway     *Program
	mu       sync.Mutex
	children []*proc.Child
}

// Prepare does all that can refuse a desktop, and starts nothing. Whatever it returns must be stopped.
func Prepare(shape Shape) (d *Desktop, err error) {
	d = &Desktop{}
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
		ready     string
		env, argv []string
	}{
		{dir + "/bus", nil, []string{"dbus-daemon", "--nofork", "--nosyslog", "--config-file", dir + "/bus.conf"}},
		{dir + "/a11y", nil, []string{"dbus-daemon", "--nofork", "--nosyslog", "--config-file", dir + "/a11y.conf"}},
		{d.Socket, d.swayEnv(), []string{"sway", "--config", dir + "/sway.conf"}},
	}
	children := make([]*Program, len(servers))
	for i, server := range servers {
		var err error
		if children[i], err = d.Run(server.env, server.argv); err != nil {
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
				return fmt.Errorf("%s did not start: %s", server.argv[0], children[i].Output())
			case <-time.After(2 * time.Millisecond):
			}
		}
	}
	return nil
}

// Ended is closed when the compositor has exited.
func (d *Desktop) Ended() <-chan struct{} { return d.sway.Done() }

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
