package main

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/syl-tools/syl/lib/control"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

// mask is what a read shows in place of a secret.
const mask = "[redacted]"

// rewrite gives a file the text that edit makes of its present one. It holds a lease meanwhile, as
// models send several patches at once, and each must start from the one before.
func rewrite(c *tool.Call, path string, create bool, edit func(old string) (string, error)) (*written, error) {
	f, err := open(c, path)
	if err != nil {
		return nil, err
	}
	defer f.root.Close()
	lease := fmt.Sprintf("file:%.8x", sha256.Sum256([]byte(filepath.Join(f.root.Name(), f.name))))
	_, release, err := control.Hold(c, lease, "syl-file", true)
	if err != nil {
		return nil, err
	}
	defer release()
	read, _ := f.root.Stat(f.name) // load says what is wrong
	old, err := f.load()
	if err != nil && (!create || wire.AsError(err).Code != wire.CodeNotFound) {
		return nil, err
	}
	text, err := edit(old)
	switch {
	case err != nil:
		return nil, err
	case len(text) > maxFile:
		return nil, wire.Errorf(wire.CodeTooLarge, "%s would be over 8 MiB", path)
	case strings.Count(text, mask) > strings.Count(old, mask) && tool.Redact(old) != old:
		return nil, wire.Errorf(wire.CodeInvalid, "that would put %s in place of a secret that the file holds", mask).WithHint("patch the other lines only")
	}
	was, err := f.writable()
	if err != nil {
		return nil, err
	}
	if err := c.Dispatch(); err != nil {
		return nil, err
	}
	if err := f.replace(read, was, text); err != nil {
		if errno, ok := errors.AsType[syscall.Errno](err); ok && !errors.Is(err, fs.ErrPermission) {
			err = fmt.Errorf("%s was not written: %w", path, errno) // the system names the temporary file
		}
		return nil, tool.Proven(f.explain(err))
	}
	if now, err := f.root.ReadFile(f.name); err != nil || string(now) != text {
		return nil, errors.New("the file was written, but does not read back the same")
	}
	return &written{len(text), wire.EffectVerified}, nil
}

// writable describes the file, or gives nil if there is none. A rename alone would replace a read-only one.
func (f file) writable() (fs.FileInfo, error) {
	opened, err := f.root.OpenFile(f.name, os.O_WRONLY, 0)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, f.explain(err)
	}
	defer opened.Close()
	return opened.Stat()
}

// unchanged fails if another program has written, made or removed the file since it was as described.
func (f file) unchanged(read fs.FileInfo) error {
	now, _ := f.root.Stat(f.name)
	if (read == nil && now == nil) || (os.SameFile(read, now) && read.Size() == now.Size() && read.ModTime().Equal(now.ModTime())) {
		return nil
	}
	return wire.Errorf(wire.CodeBusy, "another program changed %s meanwhile, so nothing was written", f.path).WithHint("read it again")
}

// replace puts the text in place of what was read in one step, with the mode and owner of what was there.
func (f file) replace(read, was fs.FileInfo, text string) error {
	if err := f.root.MkdirAll(filepath.Dir(f.name), 0o777); err != nil {
		return err
	}
	name, mode := filepath.Join(filepath.Dir(f.name), ".syl"+rand.Text()), fs.FileMode(0o666)
	if was != nil {
		mode = 0o600
	}
	tmp, err := f.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if _, err = tmp.WriteString(text); was != nil {
		keepOwner(tmp, was)
		err = errors.Join(err, tmp.Chmod(was.Mode().Perm()))
	}
	if err = errors.Join(err, tmp.Close()); err == nil {
		err = f.unchanged(read)
	}
	if err == nil {
		err = f.root.Rename(name, f.name)
	}
	if err != nil {
		return errors.Join(err, f.root.Remove(name))
	}
	return nil
}
