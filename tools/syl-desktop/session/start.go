package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"path/filepath"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/control"
	"github.com/syl-tools/syl/lib/frame"
	"github.com/syl-tools/syl/lib/sandbox"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/atspi"
	"github.com/syl-tools/syl/tools/internal/desk"
	"github.com/syl-tools/syl/tools/internal/desktop/linux/headless"
	"github.com/syl-tools/syl/tools/internal/desktop/linux/login"
	"github.com/syl-tools/syl/tools/internal/desktop/linux/probe"
	"github.com/syl-tools/syl/tools/internal/ui/keys"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// StartRequest starts a desktop.
type StartRequest struct {
	App     string  `json:"app,omitempty" syl:"log" help:"Also launch this app, unless the desktop was running"`
	Size    string  `json:"size,omitempty" syl:"rare,log" help:"Each output's pixels (1920x1080)"`
	Scale   float64 `json:"scale,omitempty" syl:"rare" min:"1" max:"4" help:"Pixels per screen unit (1)"`
	Outputs int     `json:"outputs,omitempty" syl:"rare" min:"1" max:"4" help:"Monitors, side by side (1)"`
	Backend string  `json:"backend,omitempty" syl:"rare,operator,log" enum:"sway,gnome,x11,hyprland,wlroots,portal,uinput" help:"The best that works, by default. A private desktop is sway, gnome or x11"`
	// Argv is App's command line.
	Argv []string `json:"argv,omitempty" syl:"operator" help:"Also launch this command, unless the desktop was running"`
	// Launch is the two as Assess has settled them.
	Launch *LaunchRequest `json:",omitempty"`
	// Workspace has no JSON name, so a request cannot set it; Assess does.
	Workspace string `json:",omitempty"`
}

// workspaceOf is the real path of the caller's workspace, or "" if that is no folder to give to apps, as one
// that holds the home folder is not.
func workspaceOf(c *tool.Call) string {
	dir := c.Dir()
	if named := tool.Setting("SYL_WORKSPACE"); named != "" && !c.FromModel() {
		dir, _ = filepath.Abs(named)
	}
	if err := sandbox.Fit(dir); err != nil {
		return ""
	}
	dir, _ = filepath.EvalSymlinks(dir)
	return dir
}

func (r *StartRequest) shape(otherwise headless.Shape) (headless.Shape, error) {
	s := headless.Shape{
		Backend: cmp.Or(r.Backend, otherwise.Backend), Size: otherwise.Size, Scale: cmp.Or(r.Scale, otherwise.Scale), Outputs: cmp.Or(r.Outputs, otherwise.Outputs),
	}
	if size := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(r.Size)), "×", "x"); size != "" {
		_, err := fmt.Sscanf(size+"\n", "%dx%d\n", &s.Size.X, &s.Size.Y)
		if err != nil || min(s.Size.X, s.Size.Y) < 200 || max(s.Size.X, s.Size.Y) > 8192 {
			return s, errors.New("size must be WIDTHxHEIGHT, each from 200 to 8192")
		}
	}
	if s.Size.X*s.Size.Y*s.Outputs > frame.MaxPixels {
		return s, fmt.Errorf("the outputs together may have at most %d pixels", frame.MaxPixels)
	}
	return s, nil
}

var defaultShape = headless.Shape{Size: image.Pt(1920, 1080), Scale: 1, Outputs: 1}

// Validate checks the shape.
func (r *StartRequest) Validate() error {
	_, err := r.shape(defaultShape)
	return cmp.Or(err, (&LaunchRequest{App: r.App, Argv: r.Argv}).Validate())
}

// Assess is that of the launch, if there is one. A bare start leaves a running desktop as it is, so it
// takes no lease: starts in a race wait for each other, however slow the first is.
func (r *StartRequest) Assess(c *tool.Call) (tool.Risk, error) {
	r.Workspace = workspaceOf(c)
	launches := r.App != "" || len(r.Argv) > 0
	switch {
	case desk.IsReal(c) && (launches || r.Size != "" || r.Scale != 0 || r.Outputs != 0):
		return tool.Risk{}, wire.Errorf(wire.CodeInvalid, "the real desktop has its own outputs, and its start launches nothing").WithHint("use launch afterwards")
	case !desk.IsReal(c) && r.Backend == "uinput":
		return tool.Risk{}, probe.ErrHeadless
	case launches:
		r.Launch = &LaunchRequest{App: r.App, Argv: r.Argv, Settling: defaultSettling, backend: cmp.Or(r.Backend, headless.Best())}
		return r.Launch.Assess(c)
	}
	risk, err := desk.Gates(c)
	risk.ReadOnly = true
	return risk, err
}

// Started is the result of Start.
type Started struct {
	// Started is false if the desktop was running already.
	Started bool `json:"started"`
	*Status
	screen.Outcome
}

// Start starts the desktop, or connects to the real one, unless that has been done.
func (d *Desktop) Start(c *tool.Call, r *StartRequest) (*Started, error) {
	d.starting.Lock()
	defer d.starting.Unlock()
	if d.up.Load() {
		status := d.status()
		if want, _ := r.shape(d.shape); want != d.shape {
			return nil, wire.Errorf(wire.CodeBusy, "this desktop is running, on %s with %d of %s at scale %g", status.Backend, status.Outputs, status.Size, status.Scale).
				WithHint("stop it, or choose another session name")
		}
		return &Started{Status: status}, nil
	}
	if d.host != nil || d.site != nil { // an earlier start failed, and the session is about to end
		return nil, tool.ErrReopen
	}
	start := d.startPrivate
	if d.session.Name() == desk.Real {
		start = d.startReal
	}
	if err := start(c, r); err != nil {
		return nil, tool.Proven(err) // the session ends, and takes with it whatever did start
	}
	d.up.Store(true)
	go func() {
		<-d.seat.Lost
		d.session.End()
	}()
	started := &Started{true, d.status(), screen.Outcome{Effect: wire.EffectVerified}}
	if started.Text = strings.Join(started.Problems, "\n"); r.Launch != nil {
		launched, err := d.Launch(c, r.Launch)
		if err != nil {
			return nil, tool.Proven(err)
		}
		started.Text = strings.TrimSpace(started.Text + "\n" + launched.Text)
	}
	return started, nil
}

func (d *Desktop) startPrivate(c *tool.Call, r *StartRequest) (err error) {
	d.shape, _ = r.shape(defaultShape)
	d.shape.Backend = cmp.Or(d.shape.Backend, headless.Best())
	files := headless.Files{Workspace: r.Workspace, Saved: control.SavedFolder(c.StateRoot(), d.session.Name())}
	if d.host, err = headless.Prepare(c, d.shape, files); err != nil {
		return err
	}
	if err := c.Dispatch(); err != nil {
		return err
	}
	if err := d.host.Start(c); err != nil {
		return err
	}
	if err := d.awaitCompositor(c); err != nil {
		return err
	}
	if err := d.connect(c, d.shape.Backend, probe.Person{HaltKey: func() {}, Revoked: func() {}}); err != nil {
		return err
	}
	now, err := d.look(c)
	if err != nil {
		return err
	}
	// Without a keyboard the shell gives apps no keymap, and its own comes with the first key.
	if d.shape.Backend == "gnome" {
		if err := d.seat.Keyboard.Tap(c, keys.Chord{keys.Shift}); err != nil {
			return err
		}
	}
	// In the corner the pointer highlights nothing.
	corner := now.outputs[0].Area.Max
	return d.moveTo(c, now, point{float64(corner.X) - 0.5, float64(corner.Y) - 0.5})
}

// awaitCompositor waits out the start of GNOME Shell, which takes connections long before it is of use.
func (d *Desktop) awaitCompositor(ctx context.Context) error {
	for ; ; time.Sleep(frameTime) {
		if d.site == nil {
			d.site = probe.Open(ctx, login.Of(d.host.Env))
		}
		if err := cmp.Or(context.Cause(ctx), d.host.Failure()); err != nil {
			return err
		}
		if !d.site.Connected() {
			_, d.site = d.site.Close(), nil
		} else if d.shape.Backend != "gnome" {
			return nil
		} else if shell := d.site.Extension(ctx); shell != nil {
			if now, err := shell.State(ctx); err == nil && now.Ready {
				return nil
			}
		}
	}
}

func (d *Desktop) connect(ctx context.Context, name string, person probe.Person) (err error) {
	if d.seat, err = d.site.Assemble(ctx, name, person); err != nil {
		return err
	}
	address, err := d.site.A11y(ctx, d.site.Bus)
	if err == nil {
		d.bus, err = atspi.Dial(address)
	}
	if err != nil {
		d.bus = atspi.Absent(err)
		d.seat.Without("there are no widget trees", "install at-spi2-core, and log in again")
	}
	if d.seat.Windows == nil {
		d.seat.Windows = &treeWindows{desktop: d, ids: map[atspi.ID]int{}}
	}
	return nil
}
