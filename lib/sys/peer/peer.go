// Package peer finds which user is at the other end of a TCP connection on IPv4 loopback.
package peer

import "net"

// timeWaitTimer marks the stub that the kernel keeps of a connection that has ended. A stub has no user.
const timeWaitTimer = 3

// Socket is the other end of a connection.
type Socket struct {
	// UID is its user's, if Known. Otherwise it is 0.
	UID int
	// closed says that no process has it open, and ended that only its stub is left.
	closed, ended bool
}

// Known reports whether the kernel named the socket's user. It forgets that of a closed socket at once, or
// on a recent kernel when the close is acknowledged, which takes some 40 ms.
func (s Socket) Known() bool {
	return !s.closed || s.UID != 0 || (!s.ended && keepsUserOfClosed())
}

// Find looks up the other end of an accepted connection. Call it at once: see [Socket.Known].
func Find(conn net.Conn) (s Socket, found bool) {
	return find(conn.RemoteAddr().(*net.TCPAddr), conn.LocalAddr().(*net.TCPAddr))
}

func find(from, to *net.TCPAddr) (Socket, bool) {
	if s, found := query(from, to); found {
		return s, true
	}
	return searchTables(from, to)
}
