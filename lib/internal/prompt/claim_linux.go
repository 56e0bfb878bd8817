package prompt

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// claim refuses a terminal that this process is in the background of, where reading would stop it, and
// drops whatever was typed before the question, which cannot have been an answer to it.
func claim(tty *os.File) error {
	raw, err := tty.SyscallConn()
	if err != nil {
		return err
	}
	closed := raw.Control(func(fd uintptr) {
		var group uint32
		if group, err = unix.IoctlGetUint32(int(fd), unix.TIOCGPGRP); err == nil && int(group) != unix.Getpgrp() {
			err = errors.New("this process is in the background")
		}
		if err == nil {
			err = unix.IoctlSetInt(int(fd), unix.TCFLSH, unix.TCIFLUSH)
		}
	})
	return errors.Join(closed, err)
}

// hide turns off the echo of everything but the end of the line.
func hide(tty *os.File) (restore func(), err error) {
	raw, err := tty.SyscallConn()
	if err != nil {
		return nil, err
	}
	var was *unix.Termios
	closed := raw.Control(func(fd uintptr) {
		if was, err = unix.IoctlGetTermios(int(fd), unix.TCGETS); err == nil {
			quiet := *was
			quiet.Lflag = quiet.Lflag&^unix.ECHO | unix.ECHONL
			err = unix.IoctlSetTermios(int(fd), unix.TCSETS, &quiet)
		}
	})
	return func() { _ = raw.Control(func(fd uintptr) { _ = unix.IoctlSetTermios(int(fd), unix.TCSETS, was) }) }, errors.Join(closed, err)
}
