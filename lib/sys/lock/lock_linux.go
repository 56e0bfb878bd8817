package lock

import (
	"errors"
	"io"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// OpenFile opens a private regular file. It skips the five system calls with which os.OpenFile tries
// the poller, as every action opens several such files.
func OpenFile(path string, flag int) (*os.File, error) {
	fd, err := unix.Open(path, flag|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(fd), path), nil
}

// Try takes the slot if it is free.
func Try(f *os.File, slot Slot) (bool, error) { return try(f, unix.F_WRLCK, slot) }

// block waits until it has the slot.
func block(f *os.File, slot Slot) error {
	_, err := fcntl(f, unix.F_OFD_SETLKW, unix.F_WRLCK, slot)
	return err
}

// TryShared takes the slot along with any others that share it, unless someone has it alone.
func TryShared(f *os.File, slot Slot) (bool, error) { return try(f, unix.F_RDLCK, slot) }

func try(f *os.File, kind int16, slot Slot) (bool, error) {
	_, err := fcntl(f, unix.F_OFD_SETLK, kind, slot)
	if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EACCES) {
		return false, nil
	}
	return err == nil, err
}

// Release frees the slot.
func Release(f *os.File, slot Slot) error {
	_, err := fcntl(f, unix.F_OFD_SETLK, unix.F_UNLCK, slot)
	return err
}

// Held reports whether another open file has the slot, without taking it.
func Held(f *os.File, slot Slot) (bool, error) {
	found, err := fcntl(f, unix.F_OFD_GETLK, unix.F_WRLCK, slot)
	return found != unix.F_UNLCK, err
}

func fcntl(f *os.File, command int, kind int16, slot Slot) (int16, error) {
	raw, err := f.SyscallConn()
	if err != nil {
		return 0, err
	}
	region := unix.Flock_t{Type: kind, Start: int64(slot), Len: 1}
	if closed := raw.Control(func(fd uintptr) {
		for err = unix.EINTR; errors.Is(err, unix.EINTR); {
			err = unix.FcntlFlock(fd, command, &region)
		}
	}); closed != nil {
		return 0, closed
	}
	return region.Type, err
}

// TryFile takes the lock on a whole file or folder if it is free. That lock is independent of the file's slots.
func TryFile(f *os.File) (bool, error) {
	err := unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return false, nil
	}
	return err == nil, err
}

// Machine takes a name that only one process on the machine can have, whatever its user or runtime folder.
// It fails if the name is taken. Closing the result frees it.
func Machine(name string) (io.Closer, error) { return net.Listen("unix", "@"+name) }
