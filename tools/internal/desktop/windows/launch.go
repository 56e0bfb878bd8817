package windows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/syl-tools/syl/lib/sandbox"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop"
	"github.com/syl-tools/syl/tools/internal/desktop/apps"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/desktop/scene"
	"github.com/syl-tools/syl/tools/internal/hostcmd"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// Launch first checks that the program exists. It waits until a new window is there and has been drawn, and fails if the
// program exits badly before that.
var Launch = desktop.Own(tool.Spec{
	Name: "launch", Kind: wire.Action, Core: true, Timeout: time.Minute,
	Summary: "Start an app on the desktop, and wait for its window.", Example: "syl-desktop launch editor\nsyl-desktop launch -- zenity --entry",
}, launch)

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
	desktop.OnDesktop
	// Shell is the sandbox in which a terminal is to run its shell. Only Assess sets it.
	Shell *sandbox.Launch `json:",omitempty"`
	// backend is that of a desktop that is about to start.
	backend string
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
	gated, err := r.OnDesktop.Assess(c)
	if err != nil {
		return gated, err
	}
	risk, err := r.assessApp(c)
	risk.Gates = gated.Gates
	if desktop.IsReal(c) {
		risk.Ask, risk.Reasons = true, append([]string{"it starts an app on the user's own desktop"}, risk.Reasons...)
	}
	return risk, err
}

func (r *LaunchRequest) assessApp(c *tool.Call) (tool.Risk, error) {
	if len(r.Argv) > 0 {
		return hostcmd.Risk(hostcmd.Line(r.Env, r.Argv)), nil
	}
	status := new(desktop.Status)
	if !desktop.IsReal(c) || os.Getenv(desktop.Gate) == "1" {
		_ = c.Ask(statusSpec, tool.None{}, status) // a desktop that is about to start has none
	}
	app, err := apps.Find(r.App, cmp.Or(status.Backend, r.backend) != "x11")
	r.Argv = app.Argv
	if err != nil || !app.Shell {
		risk := tool.Risk{Command: hostcmd.Line(r.Env, r.Argv)}
		if reach := r.reach(c, status); reach != "" {
			risk.Ask, risk.Reasons = true, []string{"it would run outside the sandbox, and " + reach}
		}
		return risk, err
	}
	var box hostcmd.Sandboxing
	risk, err := box.Place(c, hostcmd.Risk(hostcmd.Line(r.Env, r.Argv)))
	if err != nil || box.Box == nil {
		return risk, err
	}
	if !apps.Confinable(r.Argv) {
		why := r.Argv[0] + " can start commands outside the sandbox, which only foot, alacritty and xterm cannot"
		if need, _ := sandbox.Needed(c.FromModel()); need == sandbox.Required {
			return risk, wire.Errorf(wire.CodeDenied, "%s", why)
		}
		risk.Sandboxed = false
		risk.Ask = true
		risk.Reasons = append([]string{why}, risk.Reasons...)
		return risk, nil
	}
	r.Shell = &sandbox.Launch{Box: box.Box}
	r.Shell.Command, err = box.Command(c, []string{"sh"}, "", []string{"HOME=" + sandbox.Home(), "LANG=C.UTF-8", "TERM=xterm-256color"}, nil)
	return risk, err
}

// reach says which of the user's files an app can get at, if it was chosen by a model that is meant to be
// confined. Under root, apps run as another user, who has only the workspace.
func (r *LaunchRequest) reach(c *tool.Call, desktop *desktop.Status) string {
	need, _ := sandbox.Needed(c.FromModel())
	operators := r.App == "" || r.App == "SYL_NESTED_APP"
	switch {
	case !c.FromModel() || need == sandbox.Unwanted || operators || r.App == "calculator":
		return ""
	case os.Geteuid() != 0:
		return "can open any of your files, syl's own too"
	case desktop.Workspace != "" || (desktop.Backend == "" && workspaceOf(c) != ""):
		return "can change any file of the workspace, git's hooks and config too"
	}
	return ""
}

// Launched is an app that was started.
type Launched struct {
	screen.Outcome
	PID    int `json:"pid"`
	Window int `json:"window,omitempty"`
}

func launch(d *desktop.Session, c *tool.Call, r *LaunchRequest) (*Launched, error) {
	program, err := hostcmd.Locate(r.Argv[0], c.Dir(), slices.Concat(d.Backend.Programs.Environment(), r.Env))
	if err != nil {
		return nil, err
	}
	argv := slices.Concat([]string{program}, r.Argv[1:])
	if r.Shell != nil {
		shell, err := d.Backend.Programs.ConfinedShell(r.Shell)
		if err != nil {
			return nil, err
		}
		argv, r.Env = append(argv, "-e", shell), append(r.Env, "SHELL="+shell)
	}
	a, err := d.Begin(c, screen.Guarded{Settling: r.Settling})
	if err != nil {
		return nil, err
	}
	if err := a.Proceed(); err != nil {
		return nil, err
	}
	child, pid, err := d.Backend.Programs.Run(r.Env, argv)
	if err != nil {
		return nil, tool.Proven(err)
	}
	if r.NoWait {
		return &Launched{PID: pid}, nil
	}
	if a.Window, err = awaitWindow(a, child); err != nil {
		return nil, fmt.Errorf("%w; it wrote: %s", err, child.Output())
	}
	patient, cancel := context.WithTimeout(c, scene.AppPatience)
	defer cancel()
	_, _ = d.Backend.Tree.Apps(patient) // greeted now, an app has its cache ready for the first look
	out, err := a.Finish()
	if err != nil {
		return nil, err
	}
	out.Effect, out.Changed = wire.EffectVerified, nil
	if a.Window.ID == desktop.RestOfScreen && a.Window.Unplaced {
		out.Effect, out.Text = wire.EffectChanged, "the screen has changed, but this desktop does not say whether that is the app's window"
	}
	return &Launched{*out, pid, a.Window.ID}, nil
}

func awaitWindow(a *desktop.Action, child backend.Program) (backend.Window, error) {
	var exited time.Time
	began := time.Now()
	for now, running := a.Start, child.Done(); ; {
		// Until the program has exited, a window of an app that was there before is that app's own doing.
		if w := now.Windows.First(func(w backend.Window) bool {
			return a.Start.Windows.ByID(w.ID).ID == 0 &&
				(running == nil || a.Start.Windows.First(func(old backend.Window) bool { return old.PID == w.PID }).ID == 0)
		}); w.ID != 0 {
			return w, nil
		}
		// An app without a tree is not listed there.
		if a.CheckPlaced() != nil && time.Since(began) > desktop.WorkLimit && now.ChangesSince(a.Start, now.Layout()).Bounds().Dy() > 2*screen.TargetRadius {
			return now.Windows.ByID(desktop.RestOfScreen), nil
		}
		if running == nil && time.Since(exited) > handOverLimit {
			return backend.Window{}, errors.New("the program exited, and no window came")
		}
		select {
		case <-now.Damaged:
		case <-time.After(scene.PollInterval):
		case <-running:
			if code, _ := child.Wait(a.Call); code != 0 {
				return backend.Window{}, hostcmd.Exited(code)
			}
			running, exited = nil, time.Now()
		case <-a.Call.Done():
			return backend.Window{}, fmt.Errorf("no window came: %w", context.Cause(a.Call))
		}
		var err error
		if now, err = a.TakeLook(a.Call); err != nil {
			return backend.Window{}, err
		}
	}
}
