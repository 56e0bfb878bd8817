package held

import (
	"bytes"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/leftover"
	"github.com/syl-tools/syl/tools/syl-ssh/remote"
)

const progressEvery = 500 * time.Millisecond

// Paths holds the operands of a file step. A remote name is bytes, as it need not be UTF-8.
type Paths struct {
	Path, To  []byte
	Local     string
	Offset    int64
	Length    int
	Overwrite bool
}

func onFiles[Res any](name string, kind wire.Kind, run func(*Keeper, *tool.Call, *remote.Files, *Paths) (*Res, error)) Op[Paths, Res] {
	return onHost(name, kind, func(k *Keeper, c *tool.Call, conn *remote.Conn, p *Paths) (*Res, error) {
		files, err := conn.Files(c)
		if err != nil {
			return nil, err
		}
		defer files.Release()
		return run(k, c, files, p)
	})
}

// Listing is part of a folder.
type Listing struct {
	Entries []remote.Entry
	Total   int
}

// List returns Length entries from Offset, by name.
var List = onFiles("list", wire.Read, func(_ *Keeper, _ *tool.Call, f *remote.Files, p *Paths) (*Listing, error) {
	entries, err := f.List(string(p.Path))
	slices.SortFunc(entries, func(a, b remote.Entry) int { return bytes.Compare(a.Name, b.Name) })
	from := int(min(p.Offset, int64(len(entries))))
	return &Listing{entries[from:min(from+p.Length, len(entries))], len(entries)}, err
})

// Stat describes one path.
var Stat = onFiles("stat", wire.Read, func(_ *Keeper, _ *tool.Call, f *remote.Files, p *Paths) (*remote.Entry, error) {
	entry, err := f.Describe(string(p.Path))
	return &entry, err
})

// Content is part of a file, not yet redacted.
type Content struct {
	Data []byte
	Size int64
}

// Read returns Length bytes from Offset.
var Read = onFiles("read", wire.Read, func(_ *Keeper, _ *tool.Call, f *remote.Files, p *Paths) (*Content, error) {
	data, size, err := f.Read(string(p.Path), p.Offset, p.Length)
	return &Content{data, size}, err
})

// Moved is where a file went.
type Moved struct {
	To    []byte
	Bytes int64
}

func newTransfer(c *tool.Call, p *Paths) *remote.Transfer {
	var mu sync.Mutex
	last := time.Now()
	return &remote.Transfer{Local: p.Local, Remote: string(p.Path), Dispatch: c.Dispatch, Progress: func(done, total int64) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(last) >= progressEvery {
			last = time.Now()
			c.Emit("progress", "", Progress{done, total})
		}
	}}
}

// Progress is the event of a transfer under way.
type Progress struct {
	Bytes int64 `json:"bytes"`
	Total int64 `json:"total"`
}

// Get downloads. A model may create a local file, but not replace one.
var Get = onFiles("get", wire.Action, func(_ *Keeper, c *tool.Call, f *remote.Files, p *Paths) (*Moved, error) {
	t := newTransfer(c, p)
	err := f.Get(t, !c.FromModel())
	return &Moved{[]byte(t.Local), t.Bytes}, err
})

// Put uploads.
var Put = onFiles("put", wire.Action, func(_ *Keeper, c *tool.Call, f *remote.Files, p *Paths) (*Moved, error) {
	t, notes := newTransfer(c, p), leftover.Of(c.StateRoot(), f.Endpoint())
	notes.Sweep(f.Discard)
	err := f.Put(t, notes)
	if t.Leftover != "" {
		c.Cleanup(fmt.Errorf("%q may be left on the host; the next put or reconcile removes it", t.Leftover))
	}
	return &Moved{[]byte(t.Remote), t.Bytes}, err
})

// Tidy removes what broken uploads to an endpoint left. That also keeps a rename which is still on its way from landing.
var Tidy = onHost("tidy", wire.Read, func(_ *Keeper, c *tool.Call, conn *remote.Conn, endpoint *string) (*tool.None, error) {
	notes := leftover.Of(c.StateRoot(), *endpoint)
	if len(notes.Abandoned()) == 0 {
		return nil, nil
	}
	f, err := conn.Files(c)
	if err == nil {
		defer f.Release()
		notes.Sweep(f.Discard)
	}
	return nil, err
})

// Rename moves Path to To.
var Rename = onFiles("rename", wire.Action, func(_ *Keeper, c *tool.Call, f *remote.Files, p *Paths) (*tool.None, error) {
	return nil, f.Move(string(p.Path), string(p.To), p.Overwrite, c.Dispatch)
})

// Mkdir makes Path and its parents.
var Mkdir = onFiles("mkdir", wire.Action, func(_ *Keeper, c *tool.Call, f *remote.Files, p *Paths) (*tool.None, error) {
	return nil, f.MakeDir(string(p.Path), c.Dispatch)
})

// Remove removes Path.
var Remove = onFiles("remove", wire.Action, func(_ *Keeper, c *tool.Call, f *remote.Files, p *Paths) (*tool.None, error) {
	return nil, f.Delete(string(p.Path), c.Dispatch)
})
