package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

// files is the connection's SFTP channel.
type files struct {
	*sftp.Client
	ch    ssh.Channel
	ended chan struct{}
	chunk int
	users int
}

// Files is one request's use of SFTP.
type Files struct {
	*files
	ctx  context.Context
	conn *Conn
}

// Files opens SFTP unless it is open. Call Release afterwards.
func (c *Conn) Files(ctx context.Context) (*Files, error) {
	if held := c.useFiles(nil); held != nil {
		return &Files{held, ctx, c}, nil
	}
	ch, requests, err := c.session(ctx)
	if err != nil {
		return nil, err
	}
	f := &files{ch: ch, ended: make(chan struct{}), chunk: 32 << 10}
	go func() {
		defer close(f.ended)
		defer c.channels.Add(-1)
		go func() { _, _ = io.Copy(io.Discard, ch.Stderr()) }()
		ssh.DiscardRequests(requests)
	}()
	if strings.Contains(string(c.client.ServerVersion()), "OpenSSH") {
		f.chunk = 128 << 10 // other servers need not take more than the 32 KiB of the standard
	}
	accepted, err := ch.SendRequest("subsystem", true, ssh.Marshal(struct{ Name string }{"sftp"}))
	if accepted {
		f.Client, err = sftp.NewClientPipe(ch, ch, sftp.MaxPacketUnchecked(f.chunk))
	}
	if !accepted || err != nil {
		_ = ch.Close()
		return nil, c.explain(ctx, wire.Errorf(wire.CodeUnavailable, "%s offers no SFTP", c.route.Alias).
			WithHint("its sshd needs a Subsystem sftp line, and login scripts that print nothing; run can still read files"))
	}
	return &Files{c.useFiles(f), ctx, c}, nil
}

// useFiles counts a user of the open channel, or else of the one just opened, which may be nil.
func (c *Conn) useFiles(opened *files) *files {
	c.filesMu.Lock()
	defer c.filesMu.Unlock()
	if c.files == nil || closed(c.files.ended) {
		c.files = opened
	} else if opened != nil {
		go func() { _ = opened.ch.Close() }()
	}
	if c.files != nil {
		c.files.users++
	}
	return c.files
}

// Release ends this use.
func (f *Files) Release() {
	f.conn.filesMu.Lock()
	defer f.conn.filesMu.Unlock()
	f.users--
}

func (c *Conn) dropIdleFiles() {
	c.filesMu.Lock()
	defer c.filesMu.Unlock()
	if idle := c.files; idle != nil && idle.users == 0 {
		c.files = nil
		go func() { _ = idle.ch.Close() }()
	}
}

// fail words an error about a path. The server's own refusal is proven; silence is not.
func (f *Files) fail(name string, err error) error {
	_, refused := errors.AsType[*sftp.StatusError](err)
	_, worded := errors.AsType[*wire.Error](err)
	switch {
	case err == nil || worded:
		return err
	case errors.Is(err, fs.ErrNotExist):
		return refusal(wire.CodeNotFound, "%q or its folder does not exist", name)
	case errors.Is(err, fs.ErrPermission):
		return refusal(wire.CodeDenied, "the host denies access to %q", name)
	case refused:
		return refusal(wire.CodeUnavailable, "the host refused %q: %v", name, err)
	case f.ctx.Err() != nil:
		return context.Cause(f.ctx)
	}
	return f.conn.explain(f.ctx, wire.Errorf(wire.CodeUnavailable, "SFTP failed on %q: %v", name, err))
}

func refusal(code wire.Code, format string, args ...any) error {
	return tool.Proven(wire.Errorf(code, format, args...))
}

// Entry is one file.
type Entry struct {
	Name, Link []byte
	Mode       fs.FileMode
	Size, Time int64
	UID, GID   uint32
}

func (f *Files) entry(name, full string, info fs.FileInfo) Entry {
	e := Entry{Name: []byte(name), Mode: info.Mode(), Size: info.Size(), Time: info.ModTime().Unix()}
	if stat, ok := info.Sys().(*sftp.FileStat); ok {
		e.UID, e.GID = stat.UID, stat.GID
	}
	if info.Mode()&fs.ModeSymlink != 0 && full != "" {
		link, _ := f.ReadLink(full)
		e.Link = []byte(link)
	}
	return e
}

// Describe looks at a path without following a link at its end.
func (f *Files) Describe(name string) (Entry, error) {
	info, err := f.Lstat(name)
	if err != nil {
		return Entry{}, f.fail(name, err)
	}
	return f.entry(name, name, info), nil
}

// List returns a folder's entries, without the targets of links, which would cost a round trip each.
func (f *Files) List(name string) ([]Entry, error) {
	infos, err := f.ReadDirContext(f.ctx, name)
	if err != nil {
		if info, missing := f.Stat(name); missing == nil && !info.IsDir() {
			return nil, refusal(wire.CodeInvalid, "%q is not a folder", name)
		}
		return nil, f.fail(name, err)
	}
	entries := make([]Entry, len(infos))
	for i, info := range infos {
		entries[i] = f.entry(info.Name(), "", info)
	}
	return entries, nil
}

// openRegular refuses a device or a pipe, which could block the server for good.
func (f *Files) openRegular(name string) (*sftp.File, fs.FileInfo, error) {
	info, err := f.Stat(name)
	if err != nil {
		return nil, nil, f.fail(name, err)
	}
	if !info.Mode().IsRegular() {
		return nil, nil, refusal(wire.CodeInvalid, "%q is not a regular file", name)
	}
	file, err := f.Open(name)
	return file, info, f.fail(name, err)
}

// Read returns up to length bytes from offset, and the size that the file claims.
func (f *Files) Read(name string, offset int64, length int) (data []byte, size int64, err error) {
	file, info, err := f.openRegular(name)
	if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	data = make([]byte, length)
	n := 0
	for n < length && err == nil { // a chunk at a time, as a file in /proc may answer with less than it has
		var more int
		more, err = file.ReadAt(data[n:min(n+f.chunk, length)], offset+int64(n))
		n += more
	}
	if errors.Is(err, io.EOF) && f.alive() {
		err = nil
	}
	return data[:n], info.Size(), f.fail(name, err)
}

// alive tells the end of a file from that of the channel, as pkg/sftp may report both as io.EOF.
func (f *Files) alive() bool {
	_, err := f.Lstat(".")
	return err == nil || errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist)
}

// exists proves the link on the way, so that a write which follows is not sent into a dead one.
func (f *Files) exists(name string) (fs.FileInfo, error) {
	info, err := f.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return info, f.fail(name, err)
}

func (f *Files) replace(from, to string) error {
	if _, ok := f.HasExtension("posix-rename@openssh.com"); ok {
		return f.PosixRename(from, to)
	}
	return f.Rename(from, to)
}

// Move renames, and without overwrite refuses a name that is taken.
func (f *Files) Move(from, to string, overwrite bool, dispatch func() error) error {
	if _, err := f.Lstat(from); err != nil {
		return f.fail(from, err)
	}
	taken, err := f.exists(to)
	if err == nil && taken != nil && !overwrite {
		err = wire.Errorf(wire.CodeInvalid, "%q exists already", to).WithHint("give overwrite to replace it")
	}
	if err == nil {
		err = dispatch()
	}
	switch {
	case err != nil:
		return err
	case overwrite:
		return f.fail(to, f.replace(from, to))
	}
	return f.fail(to, f.Rename(from, to))
}

// MakeDir makes a folder and any missing parents. One that exists is left alone.
func (f *Files) MakeDir(name string, dispatch func() error) error {
	info, err := f.Stat(name)
	switch parent := path.Dir(path.Clean(name)); {
	case err == nil && info.IsDir():
		return nil
	case err == nil:
		return refusal(wire.CodeInvalid, "%q exists, and is not a folder", name)
	case !errors.Is(err, fs.ErrNotExist) || parent == path.Clean(name):
		return f.fail(name, err)
	default:
		if err := f.MakeDir(parent, dispatch); err != nil {
			return err
		}
	}
	if err := dispatch(); err != nil {
		return tool.Proven(err)
	}
	return f.fail(name, f.Mkdir(name))
}

// Delete removes a file, a link or an empty folder.
func (f *Files) Delete(name string, dispatch func() error) error {
	info, err := f.Lstat(name)
	if err != nil {
		return f.fail(name, err)
	}
	if err := dispatch(); err != nil {
		return err
	}
	if !info.IsDir() {
		return f.fail(name, f.Remove(name))
	}
	err = f.RemoveDirectory(name)
	if _, refused := errors.AsType[*sftp.StatusError](err); refused {
		err = fmt.Errorf("only an empty folder can be removed: %w", err)
	}
	return f.fail(name, err)
}

func local(err error) error {
	code := wire.CodeUnavailable
	switch {
	case err == nil:
		return nil
	case errors.Is(err, os.ErrNotExist):
		code = wire.CodeNotFound
	case errors.Is(err, os.ErrPermission), errors.Is(err, os.ErrExist):
		code = wire.CodeDenied
	}
	return refusal(code, "on this machine: %v", err)
}

// Key is that of the connection's route.
func (f *Files) Key() string { return f.conn.Key() }
