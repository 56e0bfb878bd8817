package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desk"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// WindowList is windows, the topmost first, in screen units.
type WindowList struct {
	Text    string        `json:"text"`
	Windows []desk.Window `json:"windows"`
}

func listWindows(all windows) *WindowList {
	list := &WindowList{Windows: []desk.Window{}}
	for i, w := range all {
		list.Windows = append(list.Windows, describe(w, units))
		list.Text += list.Windows[i].String() + "\n"
	}
	return list
}

// Windows lists the windows.
func (d *Desktop) Windows(c *tool.Call, _ *desk.OnDesktop) (*WindowList, error) {
	all, err := d.seat.Windows.List(c)
	return listWindows(all), err
}

// Place is a place in screen units.
type Place struct {
	desk.OnDesktop
	X int `json:"x" syl:"required" min:"-65536" max:"65536" help:"In screen units"`
	Y int `json:"y" syl:"required" min:"-65536" max:"65536"`
}

// WindowAt returns the topmost window at a place.
func (d *Desktop) WindowAt(c *tool.Call, r *Place) (*WindowList, error) {
	all, err := d.seat.Windows.List(c)
	if err = cmp.Or(d.placed(), err); err != nil {
		return nil, err
	}
	if w := windows(all).at(image.Pt(r.X, r.Y)); w.ID != 0 {
		return listWindows(windows{w}), nil
	}
	return nil, wire.Errorf(wire.CodeNotFound, "no window is at %d,%d", r.X, r.Y)
}

// Which names a window.
type Which struct {
	Window string `json:"window,omitempty" syl:"arg" help:"Its id, title or app; the focused one by default"`
}

// WindowRequest is an op on a window.
type WindowRequest struct {
	desk.OnDesktop
	Which
}

// Arranged is a window after a change, in screen units.
type Arranged struct {
	screen.Outcome
	Window *desk.Window `json:"window,omitempty"`
}

// arrangement is a change to a window. Done says whether the window is as was asked.
type arrangement struct {
	check  func(*action) error
	change func(backend.Window) error
	done   func(backend.Window) bool
	// otherwise is the error if the app comes to rest without that.
	otherwise error
}

func (d *Desktop) arrange(c *tool.Call, which Which, plan arrangement) (*Arranged, error) {
	if err := d.placed(); err != nil {
		return nil, err
	}
	a, err := d.begin(c, screen.Guarded{Settling: defaultSettling})
	if err != nil {
		return nil, err
	}
	if a.window, err = a.start.windows.named(which.Window); err == nil {
		err = a.fresh()
	}
	if err == nil && plan.check != nil {
		err = plan.check(a)
	}
	if err == nil {
		err = a.dispatch()
	}
	if err == nil {
		err = plan.change(a.window)
	}
	if err != nil {
		return nil, err
	}
	var w backend.Window
	for began := time.Now(); ; {
		now, _, err := a.rest(time.Duration(defaultSettling.Settle), 0)
		if err != nil {
			return nil, err
		}
		if w = now.windows.byID(a.window.ID); plan.done(w) || len(now.windows) > len(a.start.windows) || time.Since(began) > restLimit {
			break
		}
	}
	out, err := a.finishWithin(0)
	if err != nil {
		return nil, err
	}
	result := &Arranged{Outcome: *out}
	if result.Changed = nil; w.ID != 0 {
		result.Window = new(describe(w, units))
	}
	if plan.done(w) {
		result.Effect = wire.EffectVerified
		return result, nil
	}
	return result, tool.Proven(plan.otherwise)
}

// Activate gives a window the focus, and raises it.
func (d *Desktop) Activate(c *tool.Call, r *WindowRequest) (*Arranged, error) {
	return d.arrange(c, r.Which, arrangement{
		change:    func(w backend.Window) error { return d.seat.Windows.Activate(c, w.ID) },
		done:      func(w backend.Window) bool { return w.Focused },
		otherwise: wire.Errorf(ui.CodeUnfocused, "the window did not take the focus"),
	})
}

// MoveRequest moves a window's corner.
type MoveRequest struct {
	Which
	Place
}

// MoveWindow moves a window.
func (d *Desktop) MoveWindow(c *tool.Call, r *MoveRequest) (*Arranged, error) {
	to := image.Pt(r.X, r.Y)
	return d.arrange(c, r.Which, arrangement{
		check: func(a *action) error {
			if !a.window.Area.Add(to.Sub(a.window.Area.Min)).Overlaps(a.start.layout()) {
				return wire.Errorf(wire.CodeInvalid, "that is off the screen, which is %s", screen.BoxOf(a.start.layout()))
			}
			return nil
		},
		change:    func(w backend.Window) error { return d.seat.Windows.Move(c, w, to) },
		done:      func(w backend.Window) bool { return w.ID != 0 && w.Area.Min == to },
		otherwise: wire.Errorf(ui.CodeMismatch, "the window is not where it was sent"),
	})
}

// ResizeRequest sizes a window.
type ResizeRequest struct {
	WindowRequest
	Width  int `json:"width" syl:"required" min:"16" max:"16384" help:"In screen units"`
	Height int `json:"height" syl:"required" min:"16" max:"16384"`
}

// Resize sizes a window, as far as its app allows.
func (d *Desktop) Resize(c *tool.Call, r *ResizeRequest) (*Arranged, error) {
	size := image.Pt(r.Width, r.Height)
	return d.arrange(c, r.Which, arrangement{
		change:    func(w backend.Window) error { return d.seat.Windows.Resize(c, w, size) },
		done:      func(w backend.Window) bool { return w.Area.Size() == size },
		otherwise: wire.Errorf(ui.CodeMismatch, "the app keeps its window at another size"),
	})
}

// MaximiseRequest makes a window fill its output.
type MaximiseRequest struct {
	WindowRequest
	Restore bool `json:"restore,omitempty" help:"Put it back as it was"`
}

// Maximise makes a window fill its output, or puts it back.
func (d *Desktop) Maximise(c *tool.Call, r *MaximiseRequest) (*Arranged, error) {
	if native, ok := d.seat.Windows.(backend.Maximiser); ok {
		return d.arrange(c, r.Which, arrangement{
			change:    func(w backend.Window) error { return native.Maximise(c, w.ID, !r.Restore) },
			done:      func(w backend.Window) bool { return w.ID != 0 && w.Maximised != r.Restore },
			otherwise: wire.Errorf(ui.CodeMismatch, "the app keeps its window as it was"),
		})
	}
	var want image.Rectangle
	return d.arrange(c, r.Which, arrangement{
		check: func(a *action) error {
			w := a.window
			if want = a.start.outputOf(w).Area; !r.Restore {
				if w.Area != want {
					d.restore[w.ID] = w.Area
				}
			} else if want = d.restore[w.ID]; want.Empty() {
				return wire.Errorf(wire.CodeInvalid, "%s was not maximised", title(w))
			}
			return nil
		},
		change: func(w backend.Window) error {
			shift := want.Min.Sub(w.Area.Min)
			w.Area, w.Frame = w.Area.Add(shift), w.Frame.Add(shift)
			return d.seat.Windows.Resize(c, w, want.Size())
		},
		done:      func(w backend.Window) bool { return w.Area == want },
		otherwise: wire.Errorf(ui.CodeMismatch, "the app keeps its window at another size"),
	})
}

// CloseRequest closes a window.
type CloseRequest struct{ WindowRequest }

// Assess asks on the real desktop. Whoever approves takes the focus, so there the window must be named, or seen.
func (r *CloseRequest) Assess(c *tool.Call) (tool.Risk, error) {
	risk, err := r.WindowRequest.Assess(c)
	if _, _, obs := c.Subject(); err == nil && desk.IsReal(c) && r.Window+obs == "" {
		err = wire.Errorf(wire.CodeInvalid, "on the real desktop, name the window to close")
	}
	if desk.IsReal(c) {
		risk.Ask, risk.Reasons = true, []string{"it closes a window of the user's"}
	}
	return risk, err
}

// CloseWindow asks a window to close.
func (d *Desktop) CloseWindow(c *tool.Call, r *CloseRequest) (*Arranged, error) {
	return d.arrange(c, r.Which, arrangement{
		change:    func(w backend.Window) error { return d.seat.Windows.Close(c, w.ID) },
		done:      func(w backend.Window) bool { return w.ID == 0 },
		otherwise: wire.Errorf(ui.CodeMismatch, "the window was asked to close, and is still open").WithHint("its app may be asking something: look"),
	})
}

// WorkspaceRequest switches to a workspace, or sends a window there.
type WorkspaceRequest struct {
	desk.OnDesktop
	Name   string `json:"name" syl:"arg,required,log" help:"The workspace, such as 2"`
	Window string `json:"window,omitempty" help:"Send this window there, and stay"`
}

var workspaceName = regexp.MustCompile(`^[\pL\pN][\pL\pN _.:-]{0,63}$`)

// Validate refuses a name that a compositor would read as a command.
func (r *WorkspaceRequest) Validate() error {
	reserved := []string{"next", "prev", "next_on_output", "prev_on_output", "back_and_forth", "current", "number", "output", "gaps"}
	if !workspaceName.MatchString(r.Name) || slices.Contains(reserved, strings.ToLower(r.Name)) {
		return fmt.Errorf("%.70q cannot name a workspace: use a number or a plain word", r.Name)
	}
	return nil
}

// numbered refuses a workspace that a desktop which only numbers them does not have.
func numbered(ctx context.Context, spaces backend.Workspaces, name string) error {
	counter, ok := spaces.(backend.Numbered)
	if !ok {
		return nil
	}
	count, err := counter.Count(ctx)
	if n, _ := strconv.Atoi(name); err == nil && (n < 1 || n > count || strconv.Itoa(n) != name) {
		return wire.Errorf(wire.CodeNotFound, "this desktop's workspaces are the numbers from 1 to %d", count)
	}
	return err
}

// Workspace switches to a workspace, or sends a window there.
func (d *Desktop) Workspace(c *tool.Call, r *WorkspaceRequest) (*Arranged, error) {
	spaces, ok := d.seat.Windows.(backend.Workspaces)
	if !ok {
		return nil, errUnplaced
	}
	if err := numbered(c, spaces, r.Name); err != nil {
		return nil, err
	}
	if r.Window != "" {
		return d.arrange(c, Which{r.Window}, arrangement{
			change:    func(w backend.Window) error { return spaces.Send(c, w.ID, r.Name) },
			done:      func(w backend.Window) bool { return strings.EqualFold(w.Workspace, r.Name) },
			otherwise: wire.Errorf(ui.CodeMismatch, "the window is on another workspace"),
		})
	}
	a, err := d.begin(c, screen.Guarded{Settling: defaultSettling})
	if err == nil {
		err = a.proceed()
	}
	if err == nil {
		err = spaces.Switch(c, r.Name)
	}
	if err != nil {
		return nil, err
	}
	for began := time.Now(); ; time.Sleep(frameTime) {
		name, err := spaces.Workspace(c)
		if err == nil && strings.EqualFold(name, r.Name) {
			break
		}
		if err != nil || time.Since(began) > workLimit {
			return nil, errors.Join(err, fmt.Errorf("the workspace is now %q", name))
		}
	}
	out, err := a.finishWithin(0)
	if err != nil {
		return nil, err
	}
	out.Effect = wire.EffectVerified
	return &Arranged{Outcome: *out}, nil
}
