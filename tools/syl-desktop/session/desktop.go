// Package session is a desktop inside its keeper, and every op on it.
package session

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/syl-tools/syl/lib/control"
	"github.com/syl-tools/syl/lib/frame"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desk"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/hostcmd"
	"github.com/syl-tools/syl/tools/internal/ocr"
)

// Desktop is one session.
type Desktop struct {
	session  *tool.Session
	system   backend.System
	starting sync.Mutex
	// The fields down to up are set by Start, and fixed once up is.
	shape backend.Shape
	seat  *backend.Backend
	// guest is set on the real desktop.
	guest *guest
	up    atomic.Bool

	reader ocr.Reader
	refs   refs
	// pictured is the transform of the last picture that a model got.
	pictured atomic.Pointer[frame.Transform]

	// Only actions, which run one at a time, use these.
	claimed  []int // the windows that were launched, activated or clicked, the latest last
	restore  map[int]image.Rectangle
	previous trace

	mu      sync.Mutex
	pointer point
	// pointed is when syl put it there.
	pointed   time.Time
	observed  []*observation
	recording *recording
}

// Driver makes the sessions of a system. A new one has not started.
func Driver(system backend.System) func(*tool.Session) tool.Driver {
	return func(s *tool.Session) tool.Driver {
		return &Desktop{session: s, system: system, restore: map[int]image.Rectangle{}}
	}
}

// Running makes an op refuse a desktop that is still starting, and puts it under the rules of the real one.
func Running[Req, Res any](kind wire.Kind, op func(*Desktop, *tool.Call, *Req) (*Res, error)) func(*Desktop, *tool.Call, *Req) (*Res, error) {
	return func(d *Desktop, c *tool.Call, r *Req) (*Res, error) {
		if !d.up.Load() {
			return nil, desk.ErrStarting
		}
		if d.guest != nil {
			done, err := d.admit(c, kind, r)
			defer done()
			if err != nil {
				return nil, err
			}
		}
		return op(d, c, r)
	}
}

// Close ends a private desktop and everything on it, or leaves the real one as it is.
func (d *Desktop) Close() (err error) {
	if r := d.takeRecording(); r != nil {
		err = r.discard()
	}
	if d.guest != nil {
		d.seat.Leave(d.guest.sending.Load())
		d.guest.close()
	}
	if d.seat != nil {
		err = errors.Join(err, d.seat.Close())
	}
	return err
}

// Status describes a running desktop.
type Status struct {
	Backend string  `json:"backend"`
	Size    string  `json:"size"`
	Scale   float64 `json:"scale"`
	Outputs int     `json:"outputs"`
	User    string  `json:"user,omitempty"`
	Home    string  `json:"home,omitempty"`
	// Workspace is where apps open and save.
	Workspace string `json:"workspace,omitempty"`
	// Problems says what cannot be done on it, and the remedy.
	Problems []string `json:"problems,omitempty"`
}

func (d *Desktop) status() *Status {
	s := &Status{Backend: d.seat.Name, Size: fmt.Sprintf("%dx%d", d.shape.Size.X, d.shape.Size.Y), Scale: d.shape.Scale, Outputs: d.shape.Outputs, Problems: d.seat.Problems}
	if d.guest == nil {
		home := d.seat.Home
		s.User, s.Home, s.Workspace = home.User, home.Folder, home.Workspace
		if why := home.NoWorkspace; why != nil {
			s.Problems = append(slices.Clone(s.Problems), fmt.Sprintf("apps open and save in the desktop's home, as %v: start in a folder that this user can write", why))
		}
	} else if err := d.guest.monitor.Health(); err != nil {
		s.Problems = append(slices.Clone(s.Problems), fmt.Sprintf("%v: %s", err, wire.AsError(err).Hint))
	}
	return s
}

// StatusSpec is the op with which List asks each desktop.
var StatusSpec = tool.Spec{Name: "status", Kind: wire.Read, Internal: true}

// Status describes the desktop.
func (d *Desktop) Status(*tool.Call, *tool.None) (*Status, error) {
	if !d.up.Load() {
		return nil, desk.ErrStarting
	}
	return d.status(), nil
}

// Listing is the running desktops.
type Listing struct {
	Sessions []tool.Listed[Status] `json:"sessions"`
	// Saved are the folders with the files that apps left in the homes of desktops that have ended.
	Saved []string `json:"saved,omitempty"`
}

// List lists the desktops.
func List(c *tool.Call, _ *tool.None) (*Listing, error) {
	sessions, err := tool.Sessions[Status](c, StatusSpec)
	return &Listing{sessions, control.SavedFolders("")}, err
}

// Environment is the variables that put a program on the desktop.
type Environment struct {
	Text string   `json:"text"`
	Env  []string `json:"env"`
}

// Env leaves out what describes the account, so that a shell can take it as it is.
func (d *Desktop) Env(*tool.Call, *desk.OnDesktop) (*Environment, error) {
	e := &Environment{Text: "unset DISPLAY WAYLAND_DISPLAY SWAYSOCK HYPRLAND_INSTANCE_SIGNATURE SYL_HEADLESS\n"}
	for _, pair := range d.seat.Programs.Variables() {
		if name, value, _ := strings.Cut(pair, "="); !slices.Contains([]string{"PATH", "LANG", "SHELL", "HOME", "USER"}, name) {
			e.Env = append(e.Env, pair)
			e.Text += "export " + name + "=" + hostcmd.Line(nil, []string{value}) + "\n"
		}
	}
	return e, nil
}
