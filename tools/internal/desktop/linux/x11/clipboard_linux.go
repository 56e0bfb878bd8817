package x11

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/syl-tools/syl/lib/wire"
)

const (
	maxClipboard = 16 << 20
	// chunk is what surely fits in one request.
	chunk = 128 << 10
)

// commands are the targets that are no content. Asking for some of them has effects.
var commands = []string{"TARGETS", "TIMESTAMP", "MULTIPLE", "SAVE_TARGETS", "DELETE", "INSERT_SELECTION", "INSERT_PROPERTY"}

type clipboard struct {
	*server
	window xproto.Window

	holding sync.Mutex
	content map[xproto.Atom][]byte
	served  func()
}

func (x *server) newClipboard() (*clipboard, error) {
	c := &clipboard{server: x}
	var err error
	c.window, err = x.mailbox(func(event xgb.Event) {
		if request, ok := event.(xproto.SelectionRequestEvent); ok {
			go c.serve(request)
		}
	})
	return c, err
}

// mailbox makes a window that is never shown.
func (x *server) mailbox(handler func(xgb.Event)) (xproto.Window, error) {
	window, err := xproto.NewWindowId(x.conn)
	if err != nil {
		return 0, err
	}
	x.handle(window, handler)
	return window, xproto.CreateWindowChecked(x.conn, 0, window, x.root, 0, 0, 1, 1, 0, xproto.WindowClassInputOnly, 0,
		xproto.CwEventMask, []uint32{xproto.EventMaskPropertyChange}).Check()
}

func (c *clipboard) serve(r xproto.SelectionRequestEvent) {
	c.holding.Lock()
	content, served := c.content, c.served
	c.holding.Unlock()
	answer := xproto.SelectionNotifyEvent{Time: r.Time, Requestor: r.Requestor, Selection: r.Selection, Target: r.Target, Property: r.Property}
	data, has := content[r.Target]
	switch {
	case r.Target == c.atom("TARGETS"):
		list := make([]byte, 4, 4+4*len(content))
		xgb.Put32(list, uint32(r.Target))
		for target := range content {
			list = list[:len(list)+4]
			xgb.Put32(list[len(list)-4:], uint32(target))
		}
		xproto.ChangeProperty(c.conn, xproto.PropModeReplace, r.Requestor, r.Property, xproto.AtomAtom, 32, uint32(len(list)/4), list)
	case has:
		defer served()
		xproto.ChangeProperty(c.conn, xproto.PropModeReplace, r.Requestor, r.Property, r.Target, 8, 0, nil)
		for part := range slices.Chunk(data, chunk) {
			xproto.ChangeProperty(c.conn, xproto.PropModeAppend, r.Requestor, r.Property, r.Target, 8, uint32(len(part)), part)
		}
	default:
		answer.Property = xproto.AtomNone
	}
	xproto.SendEvent(c.conn, false, r.Requestor, 0, string(answer.Bytes()))
}

func (c *clipboard) Write(ctx context.Context, content map[string][]byte) (<-chan struct{}, error) {
	taken := make(chan struct{})
	return taken, do(ctx, func() error {
		byAtom, owner := map[xproto.Atom][]byte{}, xproto.Window(xproto.WindowNone)
		for name, data := range content {
			byAtom[c.atom(name)], owner = data, c.window
		}
		c.holding.Lock()
		c.content, c.served = byAtom, sync.OnceFunc(func() { close(taken) })
		c.holding.Unlock()
		return xproto.SetSelectionOwnerChecked(c.conn, owner, c.atom("CLIPBOARD"), xproto.TimeCurrentTime).Check()
	})
}

func (c *clipboard) Types(ctx context.Context) ([]string, error) {
	list, err := c.Read(ctx, "TARGETS")
	if err != nil {
		return nil, err
	}
	return within(ctx, func() (types []string, _ error) {
		for _, atom := range asNumbers(list) {
			if reply, err := xproto.GetAtomName(c.conn, xproto.Atom(atom)).Reply(); err == nil && !slices.Contains(commands, reply.Name) {
				types = append(types, reply.Name)
			}
		}
		return types, nil
	})
}

// Read takes a window of its own, so that a late answer to an earlier read is never taken for this one's.
func (c *clipboard) Read(ctx context.Context, mediaType string) ([]byte, error) {
	return within(ctx, func() ([]byte, error) {
		answered, filled := make(chan xproto.Atom, 1), make(chan struct{}, 1)
		window, err := c.mailbox(func(event xgb.Event) {
			if e, ok := event.(xproto.SelectionNotifyEvent); ok && len(answered) == 0 {
				answered <- e.Property
			} else if e, ok := event.(xproto.PropertyNotifyEvent); ok && e.State == xproto.PropertyNewValue && len(filled) == 0 {
				filled <- struct{}{}
			}
		})
		defer c.handle(window, nil)
		if err != nil {
			return nil, err
		}
		defer xproto.DestroyWindow(c.conn, window)
		xproto.ConvertSelection(c.conn, window, c.atom("CLIPBOARD"), c.atom(mediaType), c.atom("_SYL_SELECTION"), xproto.TimeCurrentTime)
		select {
		case property := <-answered:
			if property == xproto.AtomNone {
				return nil, nil
			}
			return c.collect(ctx, window, property, filled)
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	})
}

// collect reads a property, or the series of them in which large content comes.
func (c *clipboard) collect(ctx context.Context, window xproto.Window, property xproto.Atom, filled <-chan struct{}) (data []byte, _ error) {
	for series := false; ; {
		part, err := xproto.GetProperty(c.conn, true, window, property, xproto.GetPropertyTypeAny, 0, maxClipboard/4+1).Reply()
		switch {
		case err != nil || part == nil:
			return nil, errors.Join(errors.New("the clipboard cannot be read"), err)
		case part.Type == c.atom("INCR"):
			series = true
		case len(data)+len(part.Value) > maxClipboard:
			return nil, wire.Errorf(wire.CodeTooLarge, "the clipboard holds more than 16 MiB")
		case !series || (part.Type != xproto.AtomNone && len(part.Value) == 0):
			return append(data, part.Value...), nil
		default:
			data = append(data, part.Value...)
		}
		select {
		case <-filled:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}
