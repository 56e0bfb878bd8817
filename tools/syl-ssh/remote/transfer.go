package remote

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/pkg/sftp"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

const (
	// inFlight is the bytes under way at once: an SSH channel's window, and all the memory that a transfer needs.
	inFlight = 2 << 20
	// syncUpTo is the largest file that is flushed to disk before it takes its name.
	syncUpTo = 32 << 20
	maxLinks = 16
)

// Transfer is one file on its way. The destination holds the old file or the whole new one, never a part.
type Transfer struct {
	Local, Remote string
	Dispatch      func() error
	Progress      func(done, total int64)

	// Bytes is the file's size, and Leftover a temporary file on the host that could not be removed.
	Bytes    int64
	Leftover string
}

func temporaryName() string { return ".syl-" + rand.Text()[:12] + ".part" }

// copyChunks moves the first size bytes, many chunks at once.
func (f *Files) copyChunks(t *Transfer, to io.WriterAt, from io.ReaderAt, size int64) error {
	ctx, fail := context.WithCancelCause(f.ctx)
	defer fail(nil)
	var next, done atomic.Int64
	var workers sync.WaitGroup
	chunk := int64(f.chunk)
	for range min(inFlight, size+chunk-1) / chunk {
		workers.Go(func() {
			buffer := make([]byte, chunk)
			for at := next.Add(chunk) - chunk; at < size && ctx.Err() == nil; at = next.Add(chunk) - chunk {
				part := buffer[:min(chunk, size-at)]
				n, err := from.ReadAt(part, at)
				if n == len(part) {
					_, err = to.WriteAt(part, at)
				}
				if err != nil {
					fail(err)
					return
				}
				t.Progress(done.Add(int64(n)), size)
			}
		})
	}
	workers.Wait()
	return context.Cause(ctx)
}

// localFile keeps its errors from being taken for the host's.
type localFile struct {
	*os.File
	// writing keeps threads from spinning on the kernel's own lock.
	writing sync.Mutex
}

func (l *localFile) ReadAt(p []byte, at int64) (int, error) {
	n, err := l.File.ReadAt(p, at)
	return n, local(err)
}

func (l *localFile) WriteAt(p []byte, at int64) (int, error) {
	l.writing.Lock()
	defer l.writing.Unlock()
	n, err := l.File.WriteAt(p, at)
	return n, local(err)
}

// Put uploads beside the destination, and then renames. Only a lost answer to that rename is in doubt.
func (f *Files) Put(t *Transfer) error {
	info, err := os.Stat(t.Local)
	if err == nil && !info.Mode().IsRegular() {
		return wire.Errorf(wire.CodeInvalid, "%s is not a regular file", t.Local)
	}
	source, err := os.Open(t.Local)
	if err == nil {
		defer source.Close()
		info, err = source.Stat()
	}
	if err != nil {
		return local(err)
	}
	t.Bytes = info.Size()
	old, err := f.destination(t)
	if err == nil {
		err = t.Dispatch()
	}
	if err != nil {
		return err
	}
	temporary := path.Join(path.Dir(t.Remote), temporaryName())
	if err = tool.Proven(f.fail(t.Remote, f.upload(t, source, info, old, temporary))); err == nil {
		if err = tool.Proven(t.Dispatch()); err == nil {
			err = f.fail(t.Remote, f.replace(temporary, t.Remote))
		}
	}
	if err != nil && !f.Discard(temporary) {
		t.Leftover = temporary
	}
	return err
}

// Discard removes a temporary file, and reports whether it is gone.
func (f *Files) Discard(name string) bool {
	err := f.Remove(name)
	return err == nil || errors.Is(err, fs.ErrNotExist)
}

// destination follows a link and enters a folder, as cp would, and returns the file that is to be replaced.
func (f *Files) destination(t *Transfer) (fs.FileInfo, error) {
	entered := false
	for range maxLinks {
		old, err := f.exists(t.Remote)
		switch {
		case err != nil:
			return nil, err
		case old == nil || old.Mode().IsRegular():
			if _, err := f.Stat(path.Dir(t.Remote)); err != nil {
				return nil, f.fail(t.Remote, err)
			}
			return old, nil
		case old.IsDir() && !entered:
			t.Remote, entered = path.Join(t.Remote, filepath.Base(t.Local)), true
		case old.Mode()&fs.ModeSymlink != 0:
			if t.Remote, err = f.follow(t.Remote); err != nil {
				return nil, err
			}
		default:
			return nil, wire.Errorf(wire.CodeInvalid, "%q is not a regular file", t.Remote)
		}
	}
	return nil, wire.Errorf(wire.CodeInvalid, "%q is a loop of links", t.Remote)
}

func (f *Files) follow(link string) (string, error) {
	target, err := f.ReadLink(link)
	if err == nil && !path.IsAbs(target) {
		var folder string
		folder, err = f.RealPath(path.Dir(link)) // ".." is the parent of where the link really is
		target = path.Join(folder, target)
	}
	return target, f.fail(link, err)
}

func (f *Files) upload(t *Transfer, source *os.File, info, old fs.FileInfo, temporary string) error {
	file, err := f.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	if err != nil {
		return err
	}
	defer file.Close()
	made, err := file.Stat()
	if err == nil {
		err = file.Chmod(0o600)
	}
	if err == nil {
		err = f.copyChunks(t, file, &localFile{File: source}, t.Bytes)
	}
	if err != nil {
		return err
	}
	if now, err := source.Stat(); err != nil || now.Size() != info.Size() || !now.ModTime().Equal(info.ModTime()) {
		return wire.Errorf(wire.CodeBusy, "%s changed while it was being sent", t.Local)
	}
	if err := inherit(file, made, info, old); err != nil {
		return err
	}
	if _, ok := f.HasExtension("fsync@openssh.com"); ok && t.Bytes <= syncUpTo {
		if err := file.Sync(); err != nil {
			return err
		}
	}
	if written, err := file.Stat(); err != nil || written.Size() != t.Bytes {
		return cmp.Or(err, error(wire.Errorf(wire.CodeUnavailable, "the host did not keep all of %q", t.Remote)))
	}
	return file.Close()
}

// inherit gives a replacement the owner and mode of the old file, and a new file the source's mode
// under the host's umask, which shows in the mode that it was made with.
func inherit(file *sftp.File, made, source, old fs.FileInfo) error {
	if old == nil {
		allowed := made.Mode().Perm()
		return file.Chmod(source.Mode().Perm() & (allowed | allowed&0o444>>2))
	}
	was, now := old.Sys().(*sftp.FileStat), made.Sys().(*sftp.FileStat)
	if was.UID != now.UID || was.GID != now.GID {
		if err := file.Chown(int(was.UID), int(was.GID)); errors.Is(err, fs.ErrPermission) {
			return wire.Errorf(wire.CodeDenied, "the file belongs to %d:%d, and this account cannot give its replacement that owner", was.UID, was.GID)
		} else if err != nil {
			return err
		}
	}
	return file.Chmod(old.Mode())
}

// Get downloads beside the destination, and then renames. Without replace it only creates.
func (f *Files) Get(t *Transfer, replace bool) error {
	source, info, err := f.openRegular(t.Remote)
	if err != nil {
		return err
	}
	defer source.Close()
	if target, err := filepath.EvalSymlinks(t.Local); err == nil && replace {
		t.Local = target
	}
	old, missing := os.Lstat(t.Local)
	switch {
	case missing != nil:
	case !replace:
		return wire.Errorf(wire.CodeDenied, "%s exists already", t.Local).WithHint("choose another name")
	case !old.Mode().IsRegular():
		return wire.Errorf(wire.CodeInvalid, "%s is not a regular file", t.Local)
	}
	if err := t.Dispatch(); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(filepath.Dir(t.Local), temporaryName()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o600)
	if err != nil {
		return local(err)
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if missing == nil {
		err = local(file.Chmod(old.Mode().Perm()))
	}
	if err = cmp.Or(err, f.download(t, file, source, info.Size())); err != nil {
		return f.fail(t.Remote, err)
	}
	if t.Bytes <= syncUpTo {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return local(err)
	}
	if replace {
		return local(os.Rename(file.Name(), t.Local))
	}
	return local(os.Link(file.Name(), t.Local))
}

// download reads a small file to its end instead of by its size, which is no guide in /proc and /sys.
func (f *Files) download(t *Transfer, file *os.File, source *sftp.File, size int64) error {
	if size > int64(f.chunk) {
		t.Bytes = size
		err := f.copyChunks(t, &localFile{File: file}, source, size)
		if errors.Is(err, io.EOF) && f.alive() {
			return wire.Errorf(wire.CodeBusy, "%q shrank while it was being fetched", t.Remote)
		}
		return err
	}
	for buffer := make([]byte, f.chunk); f.ctx.Err() == nil; {
		n, err := source.ReadAt(buffer, t.Bytes)
		if _, err := file.Write(buffer[:n]); err != nil {
			return local(err)
		}
		if t.Bytes += int64(n); errors.Is(err, io.EOF) && f.alive() {
			return nil
		} else if err != nil {
			return err
		}
	}
	return context.Cause(f.ctx)
}
