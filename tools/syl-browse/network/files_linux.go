package network

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/syl-tools/syl/lib/wire"
)

// openChecked opens a real path that was found to be allowed. A link that a command has put in it since is an error.
func openChecked(path string) (*os.File, os.FileInfo, error) {
	how := &unix.OpenHow{Flags: unix.O_RDONLY | unix.O_CLOEXEC | unix.O_NONBLOCK, Resolve: unix.RESOLVE_NO_SYMLINKS}
	fd, err := unix.Openat2(unix.AT_FDCWD, path, how)
	if err != nil {
		return nil, nil, err
	}
	f := os.NewFile(uintptr(fd), path)
	info, err := f.Stat()
	if err != nil {
		return nil, nil, errors.Join(err, f.Close())
	}
	return f, info, nil
}

// PinFile returns a path of the same base name, under dir, that leads to this very file until it is closed.
// Chromium reads an upload only when its form is sent, by when the file's own path could lead anywhere.
func PinFile(path, dir string) (pinned string, file *os.File, err error) {
	file, info, err := openChecked(path)
	if err != nil || !info.Mode().IsRegular() {
		_ = file.Close()
		return "", nil, wire.Errorf(wire.CodeStale, "%s changed after it was checked", path)
	}
	dir, err = os.MkdirTemp(dir, "upload")
	if err == nil {
		pinned = filepath.Join(dir, filepath.Base(path))
		err = os.Symlink(fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), file.Fd()), pinned)
	}
	if err != nil {
		return "", nil, errors.Join(err, file.Close())
	}
	return pinned, file, nil
}
