// Package session is a desktop inside its keeper, and every op on it.
package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/syl-tools/syl/lib/frame"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/atspi"
	"github.com/syl-tools/syl/tools/internal/desk"
	"github.com/syl-tools/syl/tools/internal/hostcmd"
	"github.com/syl-tools/syl/tools/internal/ocr"
	"github.com/syl-tools/syl/tools/syl-desktop/backend"
	"github.com/syl-tools/syl/tools/syl-desktop/headless"
	"github.com/syl-tools/syl/tools/syl-desktop/sway"
)

// Desktop is one session.
type Desktop struct {
	session  *tool.Session
	starting sync.Mutex
	// The fields down to up are set by Start, and fixed once up is.
	shape headless.Shape
	host  *headless.Desktop
	seat  *backend.Backend
	bus   *atspi.Bus
	up    atomic.Bool

	reader ocr.Reader
	refs   refs
	// pictured is the transform of the last picture that a model got.
	pictured atomic.Pointer[frame.Transform]

	// Only actions, which run one at a time, use these.
	claimed  []int // the windows that were launched, activated or clicked, the latest last
	restore  map[int]image.Rectangle
	previous trace

	mu        sync.Mutex
	pointer   point
	observed  []*observation
	recording *recording
}

// New returns a desktop that has not started.
func New(s *tool.Session) tool.Driver {
	return &Desktop{session: s, restore: map[int]image.Rectangle{}}
}

// Running makes an op refuse a desktop that is still starting.
func Running[Req, Res any](op func(*Desktop, *tool.Call, *Req) (*Res, error)) func(*Desktop, *tool.Call, *Req) (*Res, error) {
	return func(d *Desktop, c *tool.Call, r *Req) (*Res, error) {
		if !d.up.Load() {
			return nil, wire.Errorf(wire.CodeBusy, "the desktop is still starting")
		}
		return op(d, c, r)
	}
}

// Close ends the desktop and everything on it.
func (d *Desktop) Close() (err error) {
	if r := d.takeRecording(); r != nil {
		err = r.discard()
	}
	if d.bus != nil {
		_ = d.bus.Close()
	}
	if d.seat != nil {
		err = errors.Join(err, d.seat.Close())
	}
	if d.host != nil {
		err = errors.Join(err, d.host.Stop())
	}
	return err
}

// StartRequest starts a desktop.
type StartRequest struct {
	App     string  `json:"app,omitempty" syl:"log" help:"Also launch this app, unless the desktop was running"`
	Size    string  `json:"size,omitempty" syl:"rare,log" help:"Each output's pixels (1920x1080)"`
	Scale   float64 `json:"scale,omitempty" syl:"rare" min:"1" max:"4" help:"Pixels per screen unit (1)"`
	Outputs int     `json:"outputs,omitempty" syl:"rare" min:"1" max:"4" help:"Monitors, side by side (1)"`
	// Argv is App's command line.
	Argv []string `json:"argv,omitempty" syl:"operator" help:"Also launch this command, unless the desktop was running"`
}

func (r *StartRequest) shape(otherwise headless.Shape) (headless.Shape, error) {
	s := headless.Shape{Size: otherwise.Size, Scale: cmp.Or(r.Scale, otherwise.Scale), Outputs: cmp.Or(r.Outputs, otherwise.Outputs)}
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
	if r.App == "" && len(r.Argv) == 0 {
		_, err := desk.OnDesktop{}.Assess(c)
		return tool.Risk{ReadOnly: true}, err
	}
	launch := LaunchRequest{App: r.App, Argv: r.Argv}
	risk, err := launch.Assess(c)
	r.Argv = launch.Argv
	return risk, err
}

// Status describes a running desktop.
type Status struct {
	Backend string  `json:"backend"`
	Size    string  `json:"size"`
	Scale   float64 `json:"scale"`
	Outputs int     `json:"outputs"`
	User    string  `json:"user"`
	Home    string  `json:"home"`
}

// Started is the result of Start.
type Started struct {
	// Started is false if the desktop was running already.
	Started bool `json:"started"`
	*Status
	desk.Outcome
}

// Start starts the desktop, unless it runs.
func (d *Desktop) Start(c *tool.Call, r *StartRequest) (*Started, error) {
	d.starting.Lock()
	defer d.starting.Unlock()
	if d.up.Load() {
		status := d.status()
		if want, _ := r.shape(d.shape); want != d.shape {
			return nil, wire.Errorf(wire.CodeBusy, "this desktop is running, with %d of %s at scale %g", status.Outputs, status.Size, status.Scale).
				WithHint("stop it, or choose another session name")
		}
		return &Started{Status: status}, nil
	}
	if d.host != nil { // an earlier start failed, and the session is about to end
		return nil, tool.ErrReopen
	}
	var err error
	d.shape, _ = r.shape(defaultShape)
	if d.host, err = headless.Prepare(d.shape); err != nil {
		return nil, err
	}
	if err := c.Dispatch(); err != nil {
		return nil, err
	}
	if err := d.connect(c); err != nil {
		return nil, tool.Proven(err) // the session ends, and takes with it whatever did start
	}
	d.up.Store(true)
	go func() {
		<-d.host.Ended()
		d.session.End()
	}()
	started := &Started{true, d.status(), desk.Outcome{Effect: wire.EffectVerified}}
	if len(r.Argv) > 0 {
		launched, err := d.Launch(c, &LaunchRequest{Argv: r.Argv, Settling: defaultSettling})
		if err != nil {
			return nil, tool.Proven(err)
		}
		started.Text = launched.Text
	}
	return started, nil
}

func (d *Desktop) connect(ctx context.Context) (err error) {
	if err := d.host.Start(ctx); err != nil {
		return err
	}
	// Sway answers on its own socket only once it has read its config and made the outputs.
	if d.seat, err = sway.Connect(ctx, d.host.Display, d.host.Socket); err != nil {
		return err
	}
	bus, err := atspi.Dial(d.host.A11y)
	if err != nil {
		return err
	}
	d.bus = bus
	now, err := d.look(ctx)
	if err != nil {
		return err
	}
	// In the corner the pointer highlights nothing.
	corner := now.outputs[0].Area.Max
	return d.moveTo(ctx, now, point{float64(corner.X) - 0.5, float64(corner.Y) - 0.5})
}

func (d *Desktop) status() *Status {
	return &Status{d.seat.Name, fmt.Sprintf("%dx%d", d.shape.Size.X, d.shape.Size.Y), d.shape.Scale, d.shape.Outputs, d.host.User, d.host.Home}
}

// StatusSpec is the op with which List asks each desktop.
var StatusSpec = tool.Spec{Name: "status", Kind: wire.Read, Internal: true}

// Status describes the desktop.
func (d *Desktop) Status(*tool.Call, *tool.None) (*Status, error) { return d.status(), nil }

// Listing is the running desktops.
type Listing struct {
	Sessions []tool.Listed[Status] `json:"sessions"`
}

// List lists the desktops.
func List(c *tool.Call, _ *tool.None) (*Listing, error) {
	sessions, err := tool.Sessions[Status](c, StatusSpec)
	return &Listing{sessions}, err
}

// Environment is the variables that put a program on the desktop.
type Environment struct {
	Text string   `json:"text"`
	Env  []string `json:"env"`
}

// Env leaves out what describes the account, so that a shell can take it as it is.
func (d *Desktop) Env(*tool.Call, *desk.OnDesktop) (*Environment, error) {
	e := &Environment{Text: "unset DISPLAY\n"}
	for _, pair := range d.host.Env {
		if name, value, _ := strings.Cut(pair, "="); !slices.Contains([]string{"PATH", "LANG", "SHELL", "HOME", "USER"}, name) {
			e.Env = append(e.Env, pair)
			e.Text += "export " + name + "=" + hostcmd.Line(nil, []string{value}) + "\n"
		}
	}
	return e, nil
}
