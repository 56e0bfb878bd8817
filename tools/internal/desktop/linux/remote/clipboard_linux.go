package remote

import (
	"cmp"
	"context"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"
	"golang.org/x/sys/unix"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

const (
	maxClipboard = 16 << 20
	serveLimit   = 30 * time.Second
	// signalLag is how long a signal may take to be handled after an answer that it came before.
	signalLag = 20 * time.Millisecond
)

// selection is a session's clipboard.
type selection struct {
	link    *link
	enabled bool

	mu      sync.Mutex
	types   []string
	content map[string][]byte
	// served is told of each transfer, by the place of its request among the bus's messages.
	served func(dbus.Sequence)
}

// option spells a key as the session does.
func (b *selection) option(mutter, portal string) string {
	if b.link.portal {
		return portal
	}
	return mutter
}

func (b *selection) onOwner(body []any) {
	var now options
	if dbus.Store(body, &now) != nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if ours, _ := now[b.option("session-is-owner", "session_is_owner")].Value().(bool); ours {
		return
	}
	types := now[b.option("mime-types", "mime_types")].Value()
	if wrapped, ok := types.([]any); ok && len(wrapped) == 1 { // Mutter puts the list in a struct
		types = wrapped[0]
	}
	b.types, _ = types.([]string)
	b.content = nil
}

func (b *selection) onTransfer(body []any, at dbus.Sequence) {
	var mediaType string
	var serial uint32
	if dbus.Store(body, &mediaType, &serial) != nil {
		return
	}
	b.mu.Lock()
	data, served := b.content[mediaType], b.served
	b.mu.Unlock()
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), serveLimit)
		defer cancel()
		pipe, err := file(ctx, b.link.call("SelectionWrite", serial))
		if err == nil {
			_ = pipe.SetWriteDeadline(time.Now().Add(serveLimit))
			_, err = pipe.Write(data)
			_ = pipe.Close()
		}
		_ = await(ctx, b.link.call("SelectionWriteDone", serial, err == nil))
		if served != nil {
			served(at)
		}
	}()
}

// file returns the descriptor that a call answers with.
func file(ctx context.Context, call *dbus.Call) (*os.File, error) {
	var fd dbus.UnixFD
	if err := await(ctx, call); err != nil {
		return nil, err
	}
	if err := call.Store(&fd); err != nil {
		return nil, err
	}
	unix.CloseOnExec(int(fd))
	_ = unix.SetNonblock(int(fd), true)
	return os.NewFile(uintptr(fd), "remote"), nil
}

func (s *Seat) selection(ctx context.Context) (*selection, error) {
	l, err := s.link(ctx)
	if err != nil {
		return nil, err
	}
	if !l.clipboard.enabled {
		return nil, wire.Errorf(wire.CodeUnavailable, "the remote session has no clipboard").
			WithHint("it takes xdg-desktop-portal 1.18 or later, and the clipboard allowed in its dialog")
	}
	return l.clipboard, nil
}

// HasClipboard reports whether the open session has one.
func (s *Seat) HasClipboard() bool {
	l := s.current.Load()
	return l != nil && l.clipboard.enabled
}

// Types returns the media types in which the clipboard's content is offered.
func (s *Seat) Types(ctx context.Context) ([]string, error) {
	b, err := s.selection(ctx)
	if err != nil {
		return nil, err
	}
	err = tool.Pause(ctx, signalLag)
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.types), err
}

// Read returns the content in one of its types.
func (s *Seat) Read(ctx context.Context, mediaType string) ([]byte, error) {
	b, err := s.selection(ctx)
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	content := b.content
	b.mu.Unlock()
	if content != nil { // the desktop refuses to read a session's own back to it
		return content[mediaType], nil
	}
	pipe, err := file(ctx, b.link.call("SelectionRead", mediaType))
	// Mutter allows one read at a time, and takes a moment to see that the last has ended.
	for began := time.Now(); err != nil && strings.Contains(err.Error(), "in parallel") && time.Since(began) < 5*time.Second; {
		time.Sleep(signalLag)
		pipe, err = file(ctx, b.link.call("SelectionRead", mediaType))
	}
	if err != nil {
		return nil, err
	}
	defer pipe.Close()
	defer context.AfterFunc(ctx, func() { _ = pipe.Close() })()
	data, err := io.ReadAll(io.LimitReader(pipe, maxClipboard+1))
	if len(data) > maxClipboard {
		return nil, wire.Errorf(wire.CodeTooLarge, "the clipboard holds more than 16 MiB")
	}
	return data, cmp.Or(context.Cause(ctx), err)
}

// Write offers content by media type. The desktop takes a copy at once, which does not close the channel.
func (s *Seat) Write(ctx context.Context, content map[string][]byte) (<-chan struct{}, error) {
	b, err := s.selection(ctx)
	if err != nil {
		return nil, err
	}
	// Asked to empty the clipboard, Mutter would put its copy back.
	if len(content) == 0 {
		content = map[string][]byte{"text/plain;charset=utf-8": nil}
	}
	types, taken := slices.Sorted(maps.Keys(content)), make(chan struct{})
	b.mu.Lock()
	b.content, b.types, b.served = content, types, nil
	b.mu.Unlock()
	set := b.link.call("SetSelection", options{b.option("mime-types", "mime_types"): dbus.MakeVariant(types)})
	err = await(ctx, set)
	b.mu.Lock()
	defer b.mu.Unlock()
	if err != nil {
		b.content, b.types = nil, nil
		return nil, err
	}
	once := sync.OnceFunc(func() { close(taken) })
	b.served = func(at dbus.Sequence) {
		if at > set.ResponseSequence {
			once()
		}
	}
	return taken, nil
}
