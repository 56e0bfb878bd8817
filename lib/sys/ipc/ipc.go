// Package ipc connects processes on one machine: by sockets that are named by a path, and by pipes.
package ipc

import (
	"context"
	"net"
	"os"
)

// Conn is a connection to another process. Each direction can be shut down by itself.
type Conn interface {
	net.Conn
	// CloseRead makes the peer's next write fail. What it wrote before can still be read.
	CloseRead() error
	// CloseWrite makes the peer read the end of its input.
	CloseWrite() error
	// File returns a copy of the connection for a child to inherit.
	File() (*os.File, error)
}

// Listener accepts connections at a path.
type Listener interface {
	net.Listener
	// File returns a copy of the listener for a child to inherit, and to open with [InheritedListener].
	File() (*os.File, error)
	// SetUnlinkOnClose says whether Close removes the path, as it does by default.
	SetUnlinkOnClose(bool)
}

// Dial connects to the socket at path.
func Dial(path string) (Conn, error) { return DialContext(context.Background(), path) }

// DialContext is Dial, but gives up when ctx ends.
func DialContext(ctx context.Context, path string) (Conn, error) {
	conn, err := new(net.Dialer).DialUnix(ctx, "unix", nil, &net.UnixAddr{Name: path})
	if err != nil {
		return nil, err
	}
	return conn, nil
}

// Listen creates a socket at path, which must not exist.
func Listen(path string) (Listener, error) {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	if err != nil {
		return nil, err
	}
	return listener, nil
}

// InheritedListener takes over the listener that the parent passed as the descriptor fd.
func InheritedListener(fd uintptr) (net.Listener, error) {
	socket := os.NewFile(fd, "socket")
	defer socket.Close()
	return net.FileListener(socket)
}

// FileConn takes over a connected socket that was inherited or passed as a file.
func FileConn(socket *os.File) (net.Conn, error) {
	defer socket.Close()
	return net.FileConn(socket)
}
