//go:build !linux

package peer

import "net"

func query(_, _ *net.TCPAddr) (Socket, bool) { return Socket{}, false }

func keepsUserOfClosed() bool { return false }

func searchTables(_, _ *net.TCPAddr) (Socket, bool) { return Socket{}, false }
