package session

import (
	"cmp"
	"context"
	"image"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/syl-tools/syl/lib/control"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desk"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
)

// defaultRest is how long after its last request syl lets go of the real desktop.
const defaultRest = 2 * time.Minute

// guest is what syl needs on a desktop that is a person's.
type guest struct {
	monitor backend.Monitor
	// terms is those of the running action, and sending says that it has been dispatched.
	terms   desk.Terms
	sending atomic.Bool

	mu   sync.Mutex
	busy int
	rest time.Duration
	nap  *time.Timer
	// hide is set while the notice is up, and dropped says that the desktop has taken it down.
	hide    func()
	dropped atomic.Bool
	covers  image.Rectangle
}

func (d *Desktop) startReal(c *tool.Call, name string) error {
	rest, err := desk.Span("SYL_REAL_REST", time.Second, time.Hour)
	if err != nil {
		return err
	}
	d.seat, err = d.system.ConnectReal(c, backend.Real{
		Backend: name, Dir: d.session.Dir(),
		HaltKey: func() { d.halt("a person pressed Super+Ctrl+Escape") },
		Revoked: func() { d.dismiss("the desktop's screen sharing was stopped") },
	})
	if err != nil {
		return err
	}
	d.standInForWindows()
	g := &guest{monitor: d.seat.Monitor, rest: cmp.Or(rest, defaultRest)}
	d.guest, d.shape.Backend = g, d.seat.Name
	// Second best: a compositor cannot tell our input from a person's, so this is deaf during an action.
	if d.seat.OnInput != nil {
		d.seat.OnInput(func() {
			if !g.sending.Load() && g.monitor.Health() != nil {
				g.monitor.NoteInput()
			}
		})
	}
	release, err := d.hold(c)
	defer release()
	if err != nil {
		d.seat.Without(err.Error(), wire.AsError(err).Hint)
	}
	if _, blind := d.seat.Screen.(backend.Lack); blind {
		return nil
	}
	now, err := d.look(c)
	if err == nil {
		first := now.outputs[0]
		d.shape.Size, d.shape.Scale, d.shape.Outputs = first.Pixels.Rect.Size(), transformOf(first).Scale, len(now.outputs)
	}
	return err
}

// halt stops every tool. If that cannot be recorded, it at least ends this session.
func (d *Desktop) halt(reason string) {
	if err := control.Halt(reason); err != nil {
		_, _ = os.Stderr.WriteString("the halt could not be written: " + err.Error() + "\n")
		d.session.End()
	}
}

// dismiss halts, and leaves the desktop, so that the person sees the notice go.
func (d *Desktop) dismiss(reason string) {
	d.halt(reason)
	d.session.End()
}

// hold keeps the notice up until release, and for a while after. Release must be called even after an error.
func (d *Desktop) hold(ctx context.Context) (release func(), err error) {
	g := d.guest
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.busy++; g.dropped.Swap(false) {
		g.takeDown()
	}
	release = func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		if g.busy--; g.nap == nil {
			g.nap = time.AfterFunc(g.rest, d.letGo)
		}
		g.nap.Reset(g.rest)
	}
	if g.hide != nil {
		return release, nil
	}
	why := "the desktop has no way to show one"
	if d.seat.Notice != nil {
		stop := func() {
			g.monitor.NoteInput()
			d.dismiss("a person pressed Stop")
		}
		area, hide, err := d.seat.Notice(ctx, stop, func() { g.dropped.Store(true) })
		if err == nil {
			g.covers, g.hide = area, hide
			return release, nil
		}
		why = err.Error()
	}
	return release, wire.Errorf(wire.CodeUnavailable, "syl does not act without a notice on the screen, and %s", why).WithHint("start a notification daemon")
}

func (g *guest) takeDown() {
	if g.hide != nil {
		g.hide()
	}
	g.hide, g.covers = nil, image.Rectangle{}
}

func (g *guest) hides(p image.Point) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return p.In(g.covers)
}

// letGo closes the remote session and takes the notice down. The next request brings both back.
func (d *Desktop) letGo() {
	g := d.guest
	d.mu.Lock()
	filming := d.recording != nil
	d.mu.Unlock()
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.busy > 0 || filming {
		g.nap.Reset(g.rest)
		return
	}
	if g.takeDown(); d.seat.Rest != nil {
		d.seat.Rest()
	}
}

func (g *guest) close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.takeDown()
}

// admit is around every op on the real desktop. Done must be called even after an error.
func (d *Desktop) admit(c *tool.Call, kind wire.Kind, request any) (done func(), err error) {
	// Elsewhere a halt stops only actions. A person's screen is not to be seen either.
	if kind == wire.Read && !c.Watching() {
		if err := control.Halted(); err != nil {
			return func() {}, err
		}
	}
	if kind != wire.Control && d.seat.Locked(c) {
		return func() {}, backend.ErrLocked
	}
	release, err := d.hold(c)
	if kind != wire.Action {
		return release, nil
	}
	d.guest.terms = desk.Terms{}
	if r, ok := request.(interface{ CallersTerms() desk.Terms }); ok {
		d.guest.terms = r.CallersTerms()
	}
	return func() {
		d.guest.sending.Store(false)
		release()
	}, err
}
