//go:build !linux

package ipc

import (
	"net"
	"os"

	"github.com/syl-tools/syl/lib/sys"
)

// HungUp cannot check a connection on this system, so each counts as closed.
func HungUp(net.Conn) bool { return true }

// Peer is unavailable on this system.
func Peer(net.Conn) (int, error) { return 0, sys.Unavailable("naming a socket's peer") }

// Pair is unavailable on this system.
func Pair() (net.Conn, *os.File, error) { return nil, nil, errPassing() }

// WriteWithFiles is unavailable on this system.
func WriteWithFiles(net.Conn, []byte, []*os.File) error { return errPassing() }

// ReadWithFiles is unavailable on this system.
func ReadWithFiles(net.Conn, []byte) ([]*os.File, error) { return nil, errPassing() }

// InheritedFile is unavailable on this system.
func InheritedFile(uintptr, string) (*os.File, error) { return nil, errPassing() }

func errPassing() error { return sys.Unavailable("passing open files to another process") }

// ReaderGone is unavailable on this system.
func ReaderGone(output *os.File) (bool, error) { return false, AwaitReaderGone(output) }

// AwaitReaderGone is unavailable on this system.
func AwaitReaderGone(*os.File) error { return sys.Unavailable("checking that output has a reader") }
