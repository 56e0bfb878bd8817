// Package x11 is the backend for an X server: XTEST for input, SHM for pixels, and EWMH for windows.
package x11

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"sync"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/damage"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"github.com/syl-tools/syl/lib/sys/ipc"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/desktop/linux/login"
)

// server is a connection, and what waits for its events.
type server struct {
	conn   *xgb.Conn
	screen *xproto.ScreenInfo
	root   xproto.Window
	lost   chan struct{}
	damage backend.Damage
	atoms  sync.Map

	mu       sync.Mutex
	handlers map[xproto.Window]func(xgb.Event)
}

func dial(s login.Session) (*xgb.Conn, error) {
	xgb.Logger = log.New(io.Discard, "", 0)
	if s["XAUTHORITY"] != "" {
		_ = os.Setenv("XAUTHORITY", s["XAUTHORITY"]) // the library looks nowhere else
	}
	conn, err := xgb.NewConnDisplay(s["DISPLAY"])
	// A server that may not make /tmp/.X11-unix has only its abstract socket.
	if number, local := strings.CutPrefix(s["DISPLAY"], ":"); err != nil && local {
		if socket, failed := ipc.Dial("@/tmp/.X11-unix/X" + number); failed == nil {
			conn, err = xgb.NewConnNet(socket)
		}
	}
	if err != nil {
		return nil, wire.Errorf(wire.CodeUnavailable, "the X server does not let syl in: %v", err).WithHint("set DISPLAY and XAUTHORITY as the session has them")
	}
	if err := xtest.Init(conn); err != nil {
		conn.Close()
		return nil, wire.Errorf(wire.CodeUnavailable, "the X server has no XTEST").WithHint("start it without -extension XTEST")
	}
	return conn, nil
}

// Check says why the session's X server cannot be driven.
func Check(ctx context.Context, s login.Session) error {
	return do(ctx, func() error {
		conn, err := dial(s)
		if err == nil {
			conn.Close()
		}
		return err
	})
}

// Connect gives b the abilities of the X server. Without a window manager it gets no Windows.
func Connect(ctx context.Context, b *backend.Backend, s login.Session) error {
	made, err := connect(ctx, s)
	if err != nil {
		return err
	}
	b.Screen, b.Windows, b.Clipboard, b.Notice = made.Screen, made.Windows, made.Clipboard, made.Notice
	b.Pointer, b.Keyboard, b.Locate, b.Lost = made.Pointer, made.Keyboard, made.Locate, made.Lost
	b.OnClose(made.Close)
	return nil
}

// connect fills a backend of its own, since its work may go on after the context has ended.
func connect(ctx context.Context, s login.Session) (*backend.Backend, error) {
	return within(ctx, func() (*backend.Backend, error) {
		conn, err := dial(s)
		if err != nil {
			return nil, err
		}
		x := &server{conn: conn, screen: xproto.Setup(conn).DefaultScreen(conn), lost: make(chan struct{}), handlers: map[xproto.Window]func(xgb.Event){}}
		x.root = x.screen.Root
		pixels, screenErr := x.newScreen(s.Owner().Uid)
		clipboard, clipboardErr := x.newClipboard()
		keyboard, keyboardErr := x.newKeyboard()
		go x.listen()
		if err := errors.Join(screenErr, clipboardErr, keyboardErr); err != nil {
			conn.Close()
			return nil, fmt.Errorf("the X server cannot be driven: %w", err)
		}
		b := &backend.Backend{
			Screen: pixels, Pointer: pointer{x}, Keyboard: keyboard, Clipboard: clipboard, Notice: pixels.notice, Locate: pointer{x}.locate, Lost: x.lost,
		}
		b.OnClose(func() error {
			conn.Close()
			return nil
		})
		if len(x.numbers(x.root, "_NET_SUPPORTING_WM_CHECK")) > 0 {
			b.Windows = windows{x}
		}
		return b, nil
	})
}

// within gives up waiting at the context's end, which the library cannot. The work itself goes on.
func within[T any](ctx context.Context, work func() (T, error)) (zero T, _ error) {
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		value, err := work()
		done <- outcome{value, err}
	}()
	select {
	case o := <-done:
		return o.value, o.err
	case <-ctx.Done():
		return zero, context.Cause(ctx)
	}
}

func do(ctx context.Context, work func() error) error {
	_, err := within(ctx, func() (struct{}, error) { return struct{}{}, work() })
	return err
}

// sync returns once the server has handled everything sent so far.
func (x *server) sync(ctx context.Context) error {
	cookie := xproto.GetInputFocus(x.conn)
	return do(ctx, func() error {
		_, err := cookie.Reply()
		return err
	})
}

func (x *server) listen() {
	defer close(x.lost)
	for {
		event, err := x.conn.WaitForEvent()
		var to xproto.Window
		switch e := event.(type) {
		case nil:
			if err == nil {
				return
			}
		case damage.NotifyEvent:
			x.damage.Report()
		case xproto.SelectionRequestEvent:
			to = e.Owner
		case xproto.SelectionNotifyEvent:
			to = e.Requestor
		case xproto.PropertyNotifyEvent:
			to = e.Window
		case xproto.ButtonPressEvent:
			to = e.Event
		case xproto.VisibilityNotifyEvent:
			to = e.Window
		}
		x.mu.Lock()
		handle := x.handlers[to]
		x.mu.Unlock()
		if handle != nil {
			handle(event)
		}
	}
}

func (x *server) handle(w xproto.Window, handler func(xgb.Event)) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.handlers[w] = handler
	if handler == nil {
		delete(x.handlers, w)
	}
}

// atom is 0 if the connection is lost, which the request that uses it then reports.
func (x *server) atom(name string) xproto.Atom {
	if atom, ok := x.atoms.Load(name); ok {
		return atom.(xproto.Atom)
	}
	reply, err := xproto.InternAtom(x.conn, false, uint16(len(name)), name).Reply()
	if err != nil || reply == nil {
		return 0
	}
	x.atoms.Store(name, reply.Atom)
	return reply.Atom
}

func (x *server) askProperty(w xproto.Window, name string) func() []byte {
	cookie := xproto.GetProperty(x.conn, false, w, x.atom(name), xproto.GetPropertyTypeAny, 0, 1<<14)
	return func() []byte {
		if reply, err := cookie.Reply(); err == nil && reply != nil {
			return reply.Value
		}
		return nil // windows come and go
	}
}

func (x *server) numbers(w xproto.Window, name string) []int {
	return asNumbers(x.askProperty(w, name)())
}

func asNumbers(value []byte) (all []int) {
	for ; len(value) >= 4; value = value[4:] {
		all = append(all, int(int32(xgb.Get32(value))))
	}
	return all
}
