// Package pane is syl-tmux's driver: one program in one pane of a private tmux server.
package pane

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/syl-tools/syl/lib/sandbox"
	"github.com/syl-tools/syl/lib/sys/ipc"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/hostcmd"
	"github.com/syl-tools/syl/tools/syl-tmux/program"
	"github.com/syl-tools/syl/tools/syl-tmux/shim"
	"github.com/syl-tools/syl/tools/syl-tmux/tmux"
)

// farewellWait bounds the wait for a program's last output, which Ctrl-S can hold up for ever.
const farewellWait = time.Second

// Pane is a terminal session.
type Pane struct {
	session *tool.Session
	output  *output
	// opened is closed once open has set the fields below it, which then never change.
	opened   chan struct{}
	server   *tmux.Server
	tty      *terminal
	shim     net.Conn
	exited   chan struct{}
	code     int
	latest   atomic.Pointer[snapshot]
	typing   typing
	motion   motion
	programs program.Tree
	// box is the program's sandbox, if it has one, which task keeps for as long as the pane is open.
	box  *sandbox.Box
	task *sandbox.Task
	// run is the one that opened it.
	run string
}

// New returns the driver of a session that is not open yet.
func New(session *tool.Session) tool.Driver {
	return &Pane{session: session, output: newOutput(session), opened: make(chan struct{}), exited: make(chan struct{})}
}

// OpenRequest starts a program.
type OpenRequest struct {
	Argv []string `json:"argv" syl:"required" help:"The program and its arguments, run without a shell"`
	Cols int      `json:"cols" default:"80" min:"2" max:"1000" syl:"rare" help:"Width"`
	Rows int      `json:"rows" default:"24" min:"2" max:"1000" syl:"rare" help:"Height"`
	Cwd  string   `json:"cwd" syl:"path" help:"Working folder"`
	Env  []string `json:"env" syl:"rare" help:"NAME=VALUE to add; credentials are otherwise left out"`
	hostcmd.Sandboxing
	tool.Settling
}

// Validate refuses what no process can be given.
func (r *OpenRequest) Validate() error { return hostcmd.Validate(r.Env, r.Argv) }

// Assess names the command. What is typed into it later is not known, so it is never proven read-only.
func (r *OpenRequest) Assess(c *tool.Call) (tool.Risk, error) {
	return r.Place(c, hostcmd.Risk(hostcmd.Line(r.Env, r.Argv)))
}

// order tells the shim how to start the program.
func (r *OpenRequest) order(c *tool.Call) (order shim.Order, err error) {
	order = shim.Order{Argv: r.Argv, Dir: cmp.Or(r.Cwd, c.Dir()), Env: r.Env}
	if r.Box == nil {
		order.Path, err = hostcmd.Locate(r.Argv[0], order.Dir, append(os.Environ(), r.Env...))
		return order, err
	}
	order.Path, order.Sandbox = r.Argv[0], &sandbox.Launch{Box: r.Box}
	order.Sandbox.Command, err = r.Command(c, r.Argv, r.Cwd, shim.SandboxEnviron(), r.Env)
	return order, err
}

// Open starts the program and returns its first settled screen. The skeleton closes the session after any error.
func (p *Pane) Open(c *tool.Call, r *OpenRequest) (*Acted, error) {
	if p.server != nil {
		if !p.alive() {
			return nil, tool.ErrReopen
		}
		return nil, wire.Errorf(wire.CodeBusy, "session %s is running %s", p.session.Name(), p.programs.Foreground().Name).
			WithHint("close it first, or give another session name")
	}
	order, err := r.order(c)
	if err != nil {
		return nil, err
	}
	order.Farewell = p.output.farewell
	p.box = r.Box
	p.run = c.Run()
	if p.box != nil {
		if p.task, err = sandbox.Hold(p.box.Task); err != nil {
			return nil, err
		}
	}
	if err := p.prepare(c, r); err != nil {
		return nil, err
	}
	w, err := p.watch(c, r.Settling)
	if err != nil {
		return nil, err
	}
	defer w.close()
	if err := p.launch(c, order); err != nil {
		return nil, err
	}
	w.starting = true
	acted, err := w.finish()
	if acted != nil {
		acted.Effect = wire.EffectVerified
	}
	return acted, err
}

// prepare makes an empty pane whose shim waits for its order.
func (p *Pane) prepare(ctx context.Context, r *OpenRequest) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	socket := filepath.Join(p.session.Dir(), "shim")
	listener, err := ipc.Listen(socket)
	if err != nil {
		return err
	}
	defer listener.Close()
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	p.server, err = tmux.Start(ctx, tmux.Options{
		Dir: p.session.Dir(), Cols: r.Cols, Rows: r.Rows, Argv: []string{self, shim.Flag, socket}, Output: p.output.add,
	})
	if err != nil {
		return err
	}
	go func() {
		<-p.server.Done()
		p.session.End()
	}()
	if p.shim, err = listener.Accept(); err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	p.tty, err = openTerminal(p.server.TTY)
	return err
}

func (p *Pane) launch(c *tool.Call, order shim.Order) error {
	if err := c.Dispatch(); err != nil {
		return err
	}
	var started shim.Report
	reports := json.NewDecoder(p.shim)
	if err := errors.Join(json.NewEncoder(p.shim).Encode(order), reports.Decode(&started)); err != nil {
		return err
	}
	if started.Error != "" {
		return tool.Proven(wire.Errorf(wire.CodeUnavailable, "%s could not be started: %s", order.Path, started.Error))
	}
	p.programs.Root = started.Shim
	close(p.opened)
	go p.followMotion()
	go func() {
		defer p.session.End() // a pane without its shim is not ours any more
		var ended shim.Report
		if reports.Decode(&ended) != nil {
			return
		}
		select {
		case <-p.output.finished:
		case <-time.After(farewellWait):
		}
		p.code = ended.ExitCode
		close(p.exited)
		_ = reports.Decode(&ended)
	}()
	return nil
}

// ready waits for an open that another process has under way.
func (p *Pane) ready(ctx context.Context) error {
	select {
	case <-p.opened:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *Pane) alive() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// Close hangs up on the program, and then ends whatever is left.
func (p *Pane) Close() (err error) {
	if p.task != nil {
		defer func() { err = errors.Join(err, p.task.Release()) }()
	}
	if p.server == nil {
		return nil
	}
	if p.shim != nil {
		_ = p.shim.Close()
		select {
		case <-p.server.Done():
		case <-time.After(2 * shim.HangUpGrace):
		}
	}
	return p.server.Stop()
}
