package login

import (
	"net"

	"golang.org/x/sys/unix"
)

// acknowledgeAtOnce must be called before each read, as the kernel drops the option by itself.
func acknowledgeAtOnce(conn *net.TCPConn) {
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_QUICKACK, 1) })
	}
}
