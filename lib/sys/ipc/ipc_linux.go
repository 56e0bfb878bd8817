package ipc

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// control calls use with the connection's descriptor.
func control(conn net.Conn, use func(fd int) error) error {
	socket, err := local(conn)
	if err != nil {
		return err
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return err
	}
	closed := raw.Control(func(fd uintptr) { err = use(int(fd)) })
	return errors.Join(closed, err)
}

func local(conn net.Conn) (*net.UnixConn, error) {
	socket, ok := conn.(*net.UnixConn)
	if !ok {
		return nil, fmt.Errorf("a %T is not a local socket", conn)
	}
	return socket, nil
}

// HungUp reports whether the peer has closed the connection, without reading from it. A connection that
// cannot be checked counts as closed.
func HungUp(conn net.Conn) bool {
	events := 0
	err := control(conn, func(fd int) error {
		events, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLRDHUP}}, 0)
		return nil
	})
	return events > 0 || err != nil
}

// Peer returns the pid of the process that listens at the other end.
func Peer(conn net.Conn) (pid int, err error) {
	err = control(conn, func(fd int) error {
		credentials, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
		if err == nil {
			pid = int(credentials.Pid)
		}
		return err
	})
	return pid, err
}

// Pair returns a connection, and its other end to give to another process.
func Pair() (ours net.Conn, theirs *os.File, err error) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	ours, err = FileConn(os.NewFile(uintptr(fds[0]), "ours"))
	return ours, os.NewFile(uintptr(fds[1]), "theirs"), err
}

// WriteWithFiles writes all of data, and passes copies of the files along with its first bytes.
func WriteWithFiles(conn net.Conn, data []byte, files []*os.File) error {
	socket, err := local(conn)
	if err != nil {
		return err
	}
	var rights []byte
	if len(files) > 0 {
		fds := make([]int, len(files))
		for i, f := range files {
			fds[i] = int(f.Fd())
		}
		rights = unix.UnixRights(fds...)
	}
	n, _, err := socket.WriteMsgUnix(data, rights, nil)
	if err == nil && n < len(data) {
		_, err = socket.Write(data[n:])
	}
	return err
}

// ReadWithFiles fills data, and returns the files that were passed along with its first bytes.
func ReadWithFiles(conn net.Conn, data []byte) (files []*os.File, err error) {
	socket, err := local(conn)
	if err != nil {
		return nil, err
	}
	var rights [128]byte
	n, rightsLength, _, _, err := socket.ReadMsgUnix(data, rights[:])
	if err != nil {
		return nil, err
	}
	messages, _ := unix.ParseSocketControlMessage(rights[:rightsLength])
	for _, message := range messages {
		fds, _ := unix.ParseUnixRights(&message)
		for _, fd := range fds {
			files = append(files, os.NewFile(uintptr(fd), "passed"))
		}
	}
	_, err = io.ReadFull(socket, data[n:])
	return files, err
}

// ReaderGone reports whether the reader of a pipe, socket or terminal has closed it.
func ReaderGone(output *os.File) (bool, error) { return pollHangUp(output, 0) }

// AwaitReaderGone blocks until [ReaderGone] would report true.
func AwaitReaderGone(output *os.File) error {
	const forever = -1
	_, err := pollHangUp(output, forever)
	return err
}

func pollHangUp(output *os.File, timeoutMS int) (bool, error) {
	for {
		// With no event asked for, poll reports only errors and hang-ups.
		events, err := unix.Poll([]unix.PollFd{{Fd: int32(output.Fd())}}, timeoutMS)
		if !errors.Is(err, unix.EINTR) {
			return events > 0, err
		}
	}
}

// InheritedFile opens the descriptor fd that the parent passed, and keeps it from this process's own children.
func InheritedFile(fd uintptr, name string) (*os.File, error) {
	_, err := unix.FcntlInt(fd, unix.F_SETFD, unix.FD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return os.NewFile(fd, name), nil
}
