package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/syl-tools/syl/lib/proc"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desk"
	"github.com/syl-tools/syl/tools/internal/hostcmd"
	"github.com/syl-tools/syl/tools/syl-desktop/apps"
	"github.com/syl-tools/syl/tools/syl-desktop/backend"
)

// handOverLimit is how long a window may take after its program has exited well. A second start of an
// app often only asks the first to open one.
const handOverLimit = 10 * time.Second

// LaunchRequest starts an app.
type LaunchRequest struct {
	App    string   `json:"app,omitempty" syl:"arg,log" help:"editor, terminal, calculator, browser, files, or a desktop id"`
	Argv   []string `json:"argv,omitempty" syl:"operator" help:"A command line, in place of app"`
	Env    []string `json:"env,omitempty" syl:"operator" help:"NAME=VALUE to add to its environment"`
	NoWait bool     `json:"no_wait,omitempty" syl:"operator" help:"Return at once, for a program without a window"`
	tool.Settling
}

// Validate allows one way to name the app.
func (r *LaunchRequest) Validate() error {
	if r.App != "" && len(r.Argv) > 0 {
		return errors.New("give an app or a command line, not both")
	}
	return hostcmd.Validate(r.Env, r.Argv)
}

// Assess also turns a name into its command line, by the caller's own settings. A command line, and a
// terminal in which any can be typed, are judged as commands on this machine.
func (r *LaunchRequest) Assess(c *tool.Call) (tool.Risk, error) {
	if _, err := (desk.OnDesktop{}).Assess(c); err != nil {
		return tool.Risk{}, err
	}
	if len(r.Argv) == 0 {
		app, err := apps.Find(r.App)
		if r.Argv = app.Argv; err != nil || !app.Shell {
			return tool.Risk{Command: hostcmd.Line(r.Env, r.Argv)}, err
		}
		// On the user's own display, a sandbox that could type into other windows would be none.
		if _, session, _ := c.Subject(); session != "real" && c.FromModel() {
			var risk tool.Risk
			r.Argv, risk, err = hostcmd.PlaceTerminal(c, r.Argv)
			return risk, err
		}
	}
	return hostcmd.Risk(hostcmd.Line(r.Env, r.Argv)), nil
}

// Launched is an app that was started.
type Launched struct {
	desk.Outcome
	PID    int `json:"pid"`
	Window int `json:"window,omitempty"`
}

// Launch returns once a new window is there and has been drawn.
func (d *Desktop) Launch(c *tool.Call, r *LaunchRequest) (*Launched, error) {
	program, err := hostcmd.Locate(r.Argv[0], c.Dir(), slices.Concat(d.host.Env, r.Env))
	if err != nil {
		return nil, err
	}
	a, err := d.begin(c, desk.Guarded{Settling: r.Settling})
	if err != nil {
		return nil, err
	}
	if err := c.Dispatch(); err != nil {
		return nil, err
	}
	child, err := d.host.Run(r.Env, apps.Complete(slices.Concat([]string{program}, r.Argv[1:])))
	if err != nil {
		return nil, tool.Proven(err)
	}
	if r.NoWait {
		return &Launched{PID: child.PID}, nil
	}
	if a.window, err = a.awaitWindow(child.Child); err != nil {
		return nil, fmt.Errorf("%w; it wrote: %s", err, child.Output())
	}
	patient, cancel := context.WithTimeout(c, appPatience)
	defer cancel()
	_, _ = d.bus.Apps(patient) // greeted now, an app has its cache ready for the first look
	out, err := a.finish()
	if err != nil {
		return nil, err
	}
	out.Effect, out.Changed = wire.EffectVerified, nil
	return &Launched{*out, child.PID, a.window.ID}, nil
}

func (a *action) awaitWindow(child *proc.Child) (backend.Window, error) {
	var exited time.Time
	for now, running := a.start, child.Done(); ; {
		// Until the program has exited, a window of an app that was there before is that app's own doing.
		if w := now.windows.first(func(w backend.Window) bool {
			return a.start.windows.byID(w.ID).ID == 0 &&
				(running == nil || a.start.windows.first(func(old backend.Window) bool { return old.PID == w.PID }).ID == 0)
		}); w.ID != 0 {
			return w, nil
		}
		if running == nil && time.Since(exited) > handOverLimit {
			return backend.Window{}, errors.New("the program exited, and no window came")
		}
		select {
		case <-now.damaged:
		case <-time.After(recheck):
		case <-running:
			if code, _ := child.Wait(a.c); code != 0 {
				return backend.Window{}, hostcmd.Exited(code)
			}
			running, exited = nil, time.Now()
		case <-a.c.Done():
			return backend.Window{}, fmt.Errorf("no window came: %w", context.Cause(a.c))
		}
		var err error
		if now, err = a.look(a.c); err != nil {
			return backend.Window{}, err
		}
	}
}

// Apps is what can be launched by name.
type Apps struct {
	Apps []apps.App `json:"apps"`
}

// ListApps lists the apps.
func ListApps(*tool.Call, *tool.None) (*Apps, error) { return &Apps{apps.List()}, nil }
