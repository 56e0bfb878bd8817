package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/syl-tools/syl/lib/shell"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-ssh/held"
	"github.com/syl-tools/syl/tools/syl-ssh/remote"
)

// spelling says how a request writes remote names. JSON cannot hold one that is not UTF-8.
type spelling struct {
	Escaped bool `json:"escaped" syl:"rare" help:"Remote paths spell bytes as %XX, as list does for a name that is not UTF-8"`
}

func (s spelling) decode(written string) string {
	if s.Escaped {
		written, _ = url.PathUnescape(written) // validate has seen to it
	}
	if written == "~" || strings.HasPrefix(written, "~/") {
		return "." + written[1:]
	}
	return written
}

func (s spelling) validate(written ...string) error {
	for _, one := range written {
		if name := s.decode(one); name == "" || len(name) > 4096 || strings.ContainsRune(name, 0) {
			return wire.Errorf(wire.CodeInvalid, "%.80q is not a remote path", one)
		}
	}
	return nil
}

func spell(name []byte) (text string, escaped bool) {
	if utf8.Valid(name) {
		return string(name), false
	}
	return strings.ReplaceAll(url.PathEscape(string(name)), "%2F", "/"), true
}

type remotePath struct {
	Path string `json:"path" syl:"arg,required,log" help:"A path on the host"`
	spelling
}

func (p remotePath) name() string { return p.decode(p.Path) }

func (p remotePath) check() error { return p.validate(p.Path) }

type pathRequest struct {
	onHost
	remotePath
}

func (r *pathRequest) Validate() error { return cmp.Or(r.onHost.Validate(), r.check()) }

func (r *pathRequest) paths() held.Paths { return held.Paths{Path: []byte(r.name())} }

type entry struct {
	Name     string    `json:"name"`
	Escaped  bool      `json:"escaped,omitempty"`
	Type     string    `json:"type"`
	Bytes    int64     `json:"bytes"`
	Mode     string    `json:"mode"`
	UID      uint32    `json:"uid"`
	GID      uint32    `json:"gid"`
	Modified time.Time `json:"modified,omitzero"`
	Link     string    `json:"link,omitempty"`
}

func newEntry(e remote.Entry) entry {
	bits := e.Mode.Perm()
	for flag, bit := range map[fs.FileMode]fs.FileMode{fs.ModeSetuid: 0o4000, fs.ModeSetgid: 0o2000, fs.ModeSticky: 0o1000} {
		if e.Mode&flag != 0 {
			bits |= bit
		}
	}
	kind := cmp.Or(map[fs.FileMode]string{0: "file", fs.ModeDir: "dir", fs.ModeSymlink: "link"}[e.Mode.Type()], "other")
	shown := entry{Type: kind, Bytes: e.Size, Mode: fmt.Sprintf("%04o", uint32(bits)), UID: e.UID, GID: e.GID}
	if e.Time != 0 {
		shown.Modified = time.Unix(e.Time, 0).UTC()
	}
	shown.Name, shown.Escaped = spell(e.Name)
	shown.Link, _ = spell(e.Link)
	return shown
}

func stat(c *tool.Call, r *pathRequest) (*entry, error) {
	found, err := held.Stat.Do(c, r.route, r.paths())
	if err != nil {
		return nil, err
	}
	return new(newEntry(*found)), nil
}

type listRequest struct {
	onHost
	Path   string `json:"path" default:"." syl:"arg,log" help:"A folder on the host"`
	Offset int64  `json:"offset" min:"0" syl:"rare" help:"Pass over this many entries"`
	spelling
}

func (r *listRequest) Validate() error { return cmp.Or(r.onHost.Validate(), r.validate(r.Path)) }

type listResult struct {
	Entries []entry `json:"entries"`
	Total   int     `json:"total"`
	Next    int64   `json:"next_offset,omitempty"`
	Text    string  `json:"text"`
}

func list(c *tool.Call, r *listRequest) (*listResult, error) {
	const shortestLine = 32
	found, err := held.List.Do(c, r.route, held.Paths{Path: []byte(r.decode(r.Path)), Offset: r.Offset, Length: c.MaxText() / shortestLine})
	if err != nil {
		return nil, err
	}
	result := &listResult{Entries: []entry{}, Total: found.Total}
	var text strings.Builder
	for _, one := range found.Entries {
		e := newEntry(one)
		line := fmt.Sprintf("%-4s %s %9d %s %s%s\n", e.Type, e.Mode, e.Bytes, e.Modified.Format("2006-01-02 15:04"),
			wire.Printable(e.Name), map[bool]string{true: " (escaped)"}[e.Escaped])
		if text.Len() > 0 && text.Len()+len(line) > c.MaxText() {
			break
		}
		text.WriteString(line)
		result.Entries = append(result.Entries, e)
	}
	if next := r.Offset + int64(len(result.Entries)); next < int64(found.Total) {
		result.Next = next
	}
	result.Text = text.String()
	return result, nil
}

type readRequest struct {
	pathRequest
	Offset int64 `json:"offset" min:"0" help:"Start at this byte"`
}

type readResult struct {
	Text  string `json:"text"`
	Bytes int64  `json:"bytes"`
	Next  int64  `json:"next_offset,omitempty"`
}

// read fetches a margin around the page, so that no choice of offset shows a secret without what marks it as one.
func read(c *tool.Call, r *readRequest) (*readResult, error) {
	p := r.paths()
	p.Offset, p.Length = max(0, r.Offset-tool.RedactMargin), c.MaxText()+2*tool.RedactMargin
	content, err := held.Read.Do(c, r.route, p)
	if err != nil {
		return nil, err
	}
	data := content.Data
	from := min(int(r.Offset-p.Offset), len(data))
	result := &readResult{Bytes: content.Size}
	for length := c.MaxText(); ; length = length * 3 / 4 { // masks can be longer than what they hide
		to := min(from+length, len(data))
		for back := 0; back < utf8.UTFMax && to > from && to < len(data) && !utf8.RuneStart(data[to]); back++ {
			to--
		}
		if bytes.IndexByte(data[from:to], 0) >= 0 {
			return nil, wire.Errorf(wire.CodeInvalid, "%q is not text", r.Path).WithHint("use get")
		}
		result.Next = 0
		if to < len(data) {
			result.Next = p.Offset + int64(to)
		}
		if result.Text = strings.ToValidUTF8(tool.RedactFile(r.Path, string(data), from, to), "\uFFFD"); len(result.Text) <= c.MaxText() {
			return result, nil
		}
	}
}

type transferred struct {
	Path   string      `json:"path"`
	Bytes  int64       `json:"bytes"`
	Effect wire.Effect `json:"effect"`
}

func concludeTransfer(moved *held.Moved, err error) (*transferred, error) {
	if err != nil {
		return nil, err
	}
	to, _ := spell(moved.To)
	return &transferred{to, moved.Bytes, wire.EffectVerified}, nil
}

type getRequest struct {
	onHost
	Remote string `json:"remote" syl:"arg,required,log" help:"A file on the host"`
	Local  string `json:"local" syl:"arg,required,path" help:"The file to write, or a folder"`
	spelling
}

func (r *getRequest) Validate() error { return cmp.Or(r.onHost.Validate(), r.validate(r.Remote)) }

func (r *getRequest) Assess(c *tool.Call) (tool.Risk, error) {
	return r.assessCopy(c, "get", r.decode(r.Remote))
}

func get(c *tool.Call, r *getRequest) (_ *transferred, err error) {
	name, to := r.decode(r.Remote), r.Local
	if info, missing := os.Stat(to); missing == nil && info.IsDir() {
		base, _ := spell([]byte(path.Base(name)))
		if to, err = c.Path(filepath.Join(to, base)); err != nil {
			return nil, err
		}
	}
	done, err := c.BeginWrite(to)
	if err != nil {
		return nil, err
	}
	defer done()
	return concludeTransfer(held.Get.Do(c, r.route, held.Paths{Path: []byte(name), Local: to}))
}

type putRequest struct {
	onHost
	Local  string `json:"local" syl:"arg,required,path" help:"The file to send"`
	Remote string `json:"remote" syl:"arg,required,log" help:"The file to write on the host, or a folder"`
	spelling
}

func (r *putRequest) Validate() error { return cmp.Or(r.onHost.Validate(), r.validate(r.Remote)) }

func (r *putRequest) Assess(c *tool.Call) (tool.Risk, error) {
	info, err := os.Stat(r.Local)
	if err != nil {
		return tool.Risk{}, wire.Errorf(wire.CodeNotFound, "%v", err)
	}
	return r.assessChange(c, shell.Mutating, fmt.Sprintf("put %q (%d bytes) %q", r.Local, info.Size(), r.decode(r.Remote)),
		"it creates or replaces a file", "get any old file first, to put it back; remove a new one")
}

func put(c *tool.Call, r *putRequest) (*transferred, error) {
	return concludeTransfer(change(c, &r.onHost, held.Put, held.Paths{Path: []byte(r.decode(r.Remote)), Local: r.Local}))
}

type changed struct {
	Effect wire.Effect `json:"effect"`
}

func concludeChange(c *tool.Call, err error) (*changed, error) {
	if err != nil || !c.Dispatched() {
		return nil, err
	}
	return &changed{wire.EffectChanged}, nil
}

type renameRequest struct {
	pathRequest
	To        string `json:"to" syl:"arg,required,log" help:"Its new path"`
	Overwrite bool   `json:"overwrite" help:"Replace a file that has that path"`
}

func (r *renameRequest) Validate() error { return cmp.Or(r.pathRequest.Validate(), r.validate(r.To)) }

func (r *renameRequest) Assess(c *tool.Call) (tool.Risk, error) {
	what := fmt.Sprintf("rename %q %q", r.name(), r.decode(r.To))
	if r.Overwrite {
		return r.assessChange(c, shell.Destructive, what, "it replaces any file at the new path", "rename it back; a replaced file is gone")
	}
	return r.assessChange(c, shell.Mutating, what, "it moves a file", "rename it back")
}

func rename(c *tool.Call, r *renameRequest) (*changed, error) {
	_, err := change(c, &r.onHost, held.Rename, held.Paths{Path: []byte(r.name()), To: []byte(r.decode(r.To)), Overwrite: r.Overwrite})
	return concludeChange(c, err)
}

type mkdirRequest struct{ pathRequest }

func (r *mkdirRequest) Assess(c *tool.Call) (tool.Risk, error) {
	return r.assessChange(c, shell.Mutating, fmt.Sprintf("mkdir %q", r.name()), "it creates a folder and its parents", "remove them")
}

func mkdir(c *tool.Call, r *mkdirRequest) (*changed, error) {
	_, err := change(c, &r.onHost, held.Mkdir, r.paths())
	return concludeChange(c, err)
}

type removeRequest struct{ pathRequest }

func (r *removeRequest) Assess(c *tool.Call) (tool.Risk, error) {
	return r.assessChange(c, shell.Destructive, fmt.Sprintf("remove %q", r.name()), "it deletes a file or an empty folder", "none: get a copy first")
}

func remove(c *tool.Call, r *removeRequest) (*changed, error) {
	_, err := change(c, &r.onHost, held.Remove, r.paths())
	return concludeChange(c, err)
}
