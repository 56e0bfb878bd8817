package ipc

import (
	"encoding/binary"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
)

// FromOwnUser reports whether the other end of a TCP connection on loopback is a socket of this user or of root.
// A socket that was closed already has no user, and is not trusted.
func FromOwnUser(conn net.Conn) bool {
	const tries = 3 // the kernel's table can skip a line while it changes
	for range tries {
		for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
			if uid, open, found := findSocket(table, conn.RemoteAddr(), conn.LocalAddr()); found {
				return open && (uid == "0" || uid == strconv.Itoa(os.Geteuid()))
			}
		}
	}
	return false
}

// findSocket looks for an IPv4 connection in one of the kernel's tables. In that of IPv6 its addresses have a prefix.
func findSocket(table string, from, to net.Addr) (uid string, open, found bool) {
	const fromAt, toAt, uidAt, inodeAt = 1, 2, 7, 9
	data, _ := os.ReadFile(table) // a kernel without IPv6 has no such table
	near, far := inTable(from), inTable(to)
	for line := range strings.Lines(string(data)) {
		if f := strings.Fields(line); len(f) > inodeAt && strings.HasSuffix(f[fromAt], near) && strings.HasSuffix(f[toAt], far) {
			return f[uidAt], f[inodeAt] != "0", true
		}
	}
	return "", false, false
}

func inTable(address net.Addr) string {
	tcp := address.(*net.TCPAddr)
	return fmt.Sprintf("%08X:%04X", binary.NativeEndian.Uint32(tcp.IP.To4()), tcp.Port)
}
