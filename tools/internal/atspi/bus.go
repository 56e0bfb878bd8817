// Package atspi reads and works the widgets of apps over the accessibility bus.
package atspi

import (
	"context"
	"errors"
	"sync"

	"github.com/godbus/dbus/v5"
)

const (
	prefix     = "org.a11y.atspi."
	properties = "org.freedesktop.DBus.Properties."
	rootPath   = "/org/a11y/atspi/accessible/root"
)

// ID names a widget for good: a bus never reuses an app's name, nor a toolkit a path.
type ID struct {
	App  string
	Path dbus.ObjectPath
}

// App is a program that has a widget tree.
type App struct {
	Root ID
	PID  int
}

// Bus is a held connection to the accessibility bus.
type Bus struct {
	conn *dbus.Conn
	// absent is why there is no connection.
	absent error

	mu    sync.Mutex
	known map[ID]App
}

// Dial connects to the bus at a D-Bus address.
func Dial(address string) (*Bus, error) {
	conn, err := dbus.Connect(address)
	return &Bus{conn: conn}, err
}

// Absent returns a bus on which there are no apps, for a reason.
func Absent(why error) *Bus { return &Bus{absent: why} }

// Close ends the connection.
func (b *Bus) Close() error {
	if b.conn == nil {
		return nil
	}
	return b.conn.Close()
}

// batch is calls that are all sent before any answer is awaited.
type batch struct {
	ctx   context.Context
	conn  *dbus.Conn
	calls []*dbus.Call
	takes []func(body []any)
}

func (b *Bus) batch(ctx context.Context) *batch { return &batch{ctx: ctx, conn: b.conn} }

// ask sends a call. Take is given the answer, unless that is an error: widgets come and go.
func (q *batch) ask(id ID, method string, take func(body []any), args ...any) {
	// With a context, the library would start a goroutine for each call.
	q.calls = append(q.calls, q.conn.Object(id.App, id.Path).Go(method, dbus.FlagNoAutoStart, nil, args...))
	q.takes = append(q.takes, take)
}

// wait takes the answers, and those to any calls that taking them led to.
func (q *batch) wait() error {
	for i := 0; i < len(q.calls); i++ {
		select {
		case call := <-q.calls[i].Done:
			if errors.Is(call.Err, dbus.ErrClosed) {
				return call.Err
			}
			if call.Err == nil && len(call.Body) > 0 {
				q.takes[i](call.Body)
			}
		case <-q.ctx.Done():
			return context.Cause(q.ctx)
		}
	}
	q.calls, q.takes = nil, nil
	return nil
}

func (b *Bus) call(ctx context.Context, id ID, method string, args ...any) *dbus.Call {
	return b.conn.Object(id.App, id.Path).CallWithContext(ctx, method, 0, args...)
}

// as is a value of an answer, or the zero value if the app sent another type.
func as[T any](value any) T {
	if variant, ok := value.(dbus.Variant); ok {
		value = variant.Value()
	}
	typed, _ := value.(T)
	return typed
}

func asID(value any) ID {
	if pair := as[[]any](value); len(pair) == 2 {
		return ID{as[string](pair[0]), as[dbus.ObjectPath](pair[1])}
	}
	return ID{}
}

func asIDs(value any) (ids []ID) {
	for _, pair := range as[[][]any](value) {
		if id := asID(pair); id.App != "" && id.Path != "/org/a11y/atspi/null" {
			ids = append(ids, id)
		}
	}
	return ids
}

// Ping returns once the registry, if there is one, has answered every call before it.
func (b *Bus) Ping(ctx context.Context) {
	if b.absent != nil {
		return
	}
	b.conn.Object(prefix+"Registry", rootPath).CallWithContext(ctx, "org.freedesktop.DBus.Peer.Ping", dbus.FlagNoAutoStart)
}

// Apps lists the apps. It asks nothing of them, so one that hangs delays nobody.
func (b *Bus) Apps(ctx context.Context) ([]App, error) {
	if b.absent != nil {
		return nil, b.absent
	}
	listed := b.call(ctx, ID{prefix + "Registry", rootPath}, prefix+"Accessible.GetChildren")
	if listed.Err != nil || len(listed.Body) == 0 {
		return nil, listed.Err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	var apps []App
	known := map[ID]App{}
	for _, root := range asIDs(listed.Body[0]) {
		a, ok := b.known[root]
		if !ok {
			a.Root = root
			if b.conn.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.GetConnectionUnixProcessID", 0, root.App).Store(&a.PID) != nil {
				continue
			}
			// GTK 3 and Chromium build the cache that makes a walk fast only once a client has asked this.
			b.conn.Object(root.App, root.Path).Go(prefix+"Application.GetApplicationBusAddress", dbus.FlagNoAutoStart, nil)
		}
		known[root], apps = a, append(apps, a)
	}
	b.known = known
	return apps, context.Cause(ctx)
}
