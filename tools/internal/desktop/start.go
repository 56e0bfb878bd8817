package desktop

import (
	"fmt"
	"image"
	"slices"

	"github.com/syl-tools/syl/lib/control"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/desktop/scene"
)

// DefaultShape is that of a private desktop, as far as its start asks for no other.
var DefaultShape = backend.Shape{Size: image.Pt(1920, 1080), Scale: 1, Outputs: 1}

// Start starts a private desktop, or connects to the real one, and then calls first while other starts wait.
// If that has been done, it only checks that the desktop has the shape that was asked for.
func (d *Session) Start(c *tool.Call, asked backend.Shape, workspace string, first func() error) (err error) {
	d.starting.Lock()
	defer d.starting.Unlock()
	if d.up.Load() {
		if asked.Or(d.shape) == d.shape {
			return nil
		}
		status := d.Status()
		return wire.Errorf(wire.CodeBusy, "this desktop is running, on %s with %d of %s at scale %g", status.Backend, status.Outputs, status.Size, status.Scale).
			WithHint("stop it, or choose another session name")
	}
	if d.Backend != nil { // an earlier start failed, and the session is about to end
		return tool.ErrReopen
	}
	if d.Keeper.Name() == Real {
		err = d.startReal(c, asked.Backend)
	} else {
		err = d.startPrivate(c, asked.Or(DefaultShape), workspace)
	}
	if err != nil {
		return tool.Proven(err) // the session ends, and takes with it whatever did start
	}
	d.up.Store(true)
	go func() {
		<-d.Backend.Lost
		d.Keeper.End()
	}()
	return first()
}

func (d *Session) startPrivate(c *tool.Call, shape backend.Shape, workspace string) (err error) {
	d.shape = shape
	if d.shape.Backend, err = d.system.PrivateBackend(shape.Backend); err != nil {
		return err
	}
	files := backend.Files{Workspace: workspace, Saved: control.SavedFolder(c.StateRoot(), d.Keeper.Name())}
	if d.Backend, err = d.system.StartPrivate(c, d.shape, files, c.Dispatch); err != nil {
		return err
	}
	d.standInForWindows()
	now, err := d.TakeLook(c)
	if err != nil {
		return err
	}
	// In the corner the pointer highlights nothing.
	corner := now.Outputs[0].Area.Max
	return d.MovePointer(c, now, scene.Point{X: float64(corner.X) - 0.5, Y: float64(corner.Y) - 0.5})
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

// Status describes the desktop, which must be Running.
func (d *Session) Status() *Status {
	s := &Status{Backend: d.Backend.Name, Size: fmt.Sprintf("%dx%d", d.shape.Size.X, d.shape.Size.Y), Scale: d.shape.Scale, Outputs: d.shape.Outputs, Problems: d.Backend.Problems}
	if !d.OnReal() {
		home := d.Backend.Home
		s.User, s.Home, s.Workspace = home.User, home.Folder, home.Workspace
		if why := home.NoWorkspace; why != nil {
			s.Problems = append(slices.Clone(s.Problems), fmt.Sprintf("apps open and save in the desktop's home, as %v: start in a folder that this user can write", why))
		}
	} else if err := d.real.monitor.Health(); err != nil {
		s.Problems = append(slices.Clone(s.Problems), fmt.Sprintf("%v: %s", err, wire.AsError(err).Hint))
	}
	return s
}
