package session

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"path/filepath"
	"strings"

	"github.com/syl-tools/syl/lib/control"
	"github.com/syl-tools/syl/lib/frame"
	"github.com/syl-tools/syl/lib/sandbox"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desk"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/desktop/system"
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

func (r *StartRequest) shape(otherwise backend.Shape) (backend.Shape, error) {
	s := backend.Shape{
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

var defaultShape = backend.Shape{Size: image.Pt(1920, 1080), Scale: 1, Outputs: 1}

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
	if desk.IsReal(c) && (launches || r.Size != "" || r.Scale != 0 || r.Outputs != 0) {
		return tool.Risk{}, wire.Errorf(wire.CodeInvalid, "the real desktop has its own outputs, and its start launches nothing").WithHint("use launch afterwards")
	}
	if !desk.IsReal(c) {
		name, err := system.Native.PrivateBackend(r.Backend)
		if err != nil {
			return tool.Risk{}, err
		}
		if launches {
			r.Launch = &LaunchRequest{App: r.App, Argv: r.Argv, Settling: defaultSettling, backend: name}
			return r.Launch.Assess(c)
		}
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
	if d.seat != nil { // an earlier start failed, and the session is about to end
		return nil, tool.ErrReopen
	}
	var err error
	if d.session.Name() == desk.Real {
		err = d.startReal(c, r.Backend)
	} else {
		shape, _ := r.shape(defaultShape)
		err = d.startPrivate(c, shape, r.Workspace)
	}
	if err != nil {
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

func (d *Desktop) startPrivate(c *tool.Call, shape backend.Shape, workspace string) (err error) {
	d.shape = shape
	if d.shape.Backend, err = d.system.PrivateBackend(shape.Backend); err != nil {
		return err
	}
	files := backend.Files{Workspace: workspace, Saved: control.SavedFolder(c.StateRoot(), d.session.Name())}
	if d.seat, err = d.system.StartPrivate(c, d.shape, files, c.Dispatch); err != nil {
		return err
	}
	d.standInForWindows()
	now, err := d.look(c)
	if err != nil {
		return err
	}
	// In the corner the pointer highlights nothing.
	corner := now.outputs[0].Area.Max
	return d.moveTo(c, now, point{float64(corner.X) - 0.5, float64(corner.Y) - 0.5})
}
