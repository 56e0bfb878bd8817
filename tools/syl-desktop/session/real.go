package session

import (
	"cmp"
	"context"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/syl-tools/syl/lib/control"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desk"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/desktop/linux/human"
	"github.com/syl-tools/syl/tools/internal/desktop/linux/login"
	"github.com/syl-tools/syl/tools/internal/desktop/linux/probe"
)

// defaultRest is how long after its last request syl lets go of the real desktop.
const defaultRest = 2 * time.Minute

// guest is what syl needs on a desktop that is a person's.
type guest struct {
	monitor *human.Monitor
	heir    *heir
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

var errLocked = wire.Errorf(desk.CodeLocked, "the screen is locked").WithHint("a person must unlock it")

func monitorOf(s login.Session, halt func()) *human.Monitor {
	if s.Headless() {
		return human.Absent(wire.Errorf(wire.CodeUnavailable, "the desktop is headless, so a person's input cannot be seen").WithHint("set %s=1 to go without", desk.Unmonitored))
	}
	return human.Watch(halt)
}

func forcedBackend(given string) (string, error) {
	name := cmp.Or(given, strings.ToLower(strings.TrimSpace(tool.Setting("SYL_REAL_BACKEND"))))
	if name != "" && !slices.Contains(probe.Names, name) {
		return "", wire.Errorf(wire.CodeInvalid, "SYL_REAL_BACKEND is %.40q, not one of %s", name, strings.Join(probe.Names, ", "))
	}
	return name, nil
}

func (d *Desktop) startReal(c *tool.Call, r *StartRequest) error {
	rest, restErr := desk.Span("SYL_REAL_REST", time.Second, time.Hour)
	forced, forcedErr := forcedBackend(r.Backend)
	if err := cmp.Or(restErr, forcedErr); err != nil {
		return err
	}
	d.site = probe.Open(c, probe.Find(c))
	name, err := d.site.Choose(c, forced)
	if err != nil {
		return err
	}
	if d.site.Locked(c, d.site.Bus) {
		return errLocked
	}
	haltKey := func() { d.halt("a person pressed Super+Ctrl+Escape") }
	heir, err := leaveHeir(c, d.site.Session, filepath.Dir(d.session.Dir()))
	if err != nil {
		return err
	}
	notified := func(id uint32) { heir.tell(func(w *will) { w.Notification = id }) }
	g := &guest{heir: heir, monitor: monitorOf(d.site.Session, haltKey), rest: cmp.Or(rest, defaultRest)}
	d.guest, d.shape.Backend = g, name
	if err := d.connect(c, name, probe.Person{HaltKey: haltKey, Revoked: d.revoked, Notified: notified}); err != nil {
		return err
	}
	g.heir.tell(func(w *will) { w.Release = d.seat.Wake == nil && name != "uinput" })
	// Second best: a compositor cannot tell our input from a person's, so this is deaf during an action.
	if d.seat.OnInput != nil {
		d.seat.OnInput(func() {
			if !g.sending.Load() && g.monitor.Health() != nil {
				g.monitor.Stir()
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
	d.guest.monitor.Stir()
	d.halt(reason)
	d.session.End()
}

// revoked takes the end of the remote session for the desktop's own Stop button, unless a lock explains it.
func (d *Desktop) revoked() {
	const lockLag = 700 * time.Millisecond
	for began := time.Now(); time.Since(began) < lockLag; time.Sleep(recheck / 2) {
		if d.guest.monitor.Stir(); d.site.Locked(context.Background(), d.site.Bus) {
			return
		}
	}
	if d.site.Bus.Connected() {
		d.dismiss("the desktop's screen sharing was stopped")
	}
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
		area, hide, err := d.seat.Notice(ctx, func() { d.dismiss("a person pressed Stop") }, func() { g.dropped.Store(true) })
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
	g.heir.tell(func(w *will) { w.Release = w.Release && g.sending.Load() })
	g.monitor.Close()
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
	if kind != wire.Control && d.site.Locked(c, d.site.Bus) {
		return func() {}, errLocked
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
