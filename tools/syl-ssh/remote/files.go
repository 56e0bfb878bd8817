package remote

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"github.com/pkg/sftp"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

// fileSystem is the host's files, by SFTP or through a shell. An error that is the host's own answer is
// fs.ErrNotExist, fs.ErrPermission, an *sftp.StatusError or a hostError; any other leaves the outcome unknown.
// The Sys of each FileInfo is an *sftp.FileStat.
type fileSystem interface {
	Lstat(name string) (fs.FileInfo, error)
	Stat(name string) (fs.FileInfo, error)
	ReadDirContext(ctx context.Context, name string) ([]fs.FileInfo, error)
	ReadLink(name string) (string, error)
	RealPath(folder string) (string, error)
	Mkdir(name string) error
	Remove(name string) error
	RemoveDirectory(name string) error
	// Rename refuses a name that is taken, and replace takes it over in one step.
	Rename(from, to string) error
	replace(from, to string) error
	readAt(name string, offset int64, length int) ([]byte, error)
	// upload makes the file temporary, with all of source and with the owner and mode of old, which may be nil.
	upload(t *Transfer, source *os.File, info, old fs.FileInfo, temporary string) error
	// download writes all of t.Remote to file, and sets t.Bytes. size is what the file claims.
	download(t *Transfer, file *os.File, size int64) error
	// Release ends this use.
	Release()
}

// Files is one request's use of the host's files.
type Files struct {
	fileSystem
	ctx  context.Context
	conn *Conn
}

// Files uses SFTP, or a shell where the host has none. Call Release afterwards.
func (c *Conn) Files(ctx context.Context) (*Files, error) {
	if !c.noSFTP.Load() {
		channel, err := c.openSFTP(ctx)
		if err != nil {
			return nil, err
		}
		if channel != nil {
			return &Files{sftpFiles{channel, ctx, c}, ctx, c}, nil
		}
		c.noSFTP.Store(true)
	}
	return &Files{shellFiles{ctx, c}, ctx, c}, nil
}

// refusedByHost reports whether an error is the host's answer, for a cause that has no name here.
func refusedByHost(err error) bool {
	_, bySFTP := errors.AsType[*sftp.StatusError](err)
	_, byShell := errors.AsType[hostError](err)
	return bySFTP || byShell
}

// fail words an error about a path. The server's own refusal is proven; silence is not.
func (f *Files) fail(name string, err error) error {
	_, worded := errors.AsType[*wire.Error](err)
	switch {
	case err == nil || worded:
		return err
	case errors.Is(err, fs.ErrNotExist):
		return refusal(wire.CodeNotFound, "%q or its folder does not exist", name)
	case errors.Is(err, fs.ErrPermission):
		return refusal(wire.CodeDenied, "the host denies access to %q", name)
	case refusedByHost(err):
		return refusal(wire.CodeUnavailable, "the host refused %q: %v", name, err)
	case f.ctx.Err() != nil:
		return context.Cause(f.ctx)
	}
	return f.conn.explain(f.ctx, wire.Errorf(wire.CodeUnavailable, "the host did not answer about %q: %v", name, err))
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

// regular refuses a device or a pipe, which could block the server for good.
func (f *Files) regular(name string) (fs.FileInfo, error) {
	info, err := f.Stat(name)
	if err == nil && !info.Mode().IsRegular() {
		return nil, refusal(wire.CodeInvalid, "%q is not a regular file", name)
	}
	return info, f.fail(name, err)
}

// Read returns up to length bytes from offset, and the size that the file claims.
func (f *Files) Read(name string, offset int64, length int) (data []byte, size int64, err error) {
	info, err := f.regular(name)
	if err != nil {
		return nil, 0, err
	}
	data, err = f.readAt(name, offset, length)
	return data, info.Size(), f.fail(name, err)
}

// exists proves the link on the way, so that a write which follows is not sent into a dead one.
func (f *Files) exists(name string) (fs.FileInfo, error) {
	info, err := f.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return info, f.fail(name, err)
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
	if refusedByHost(err) {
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

// Endpoint is that of the connection's route.
func (f *Files) Endpoint() string { return f.conn.Endpoint() }
