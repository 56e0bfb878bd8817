package keeper

import (
	"net"

	"golang.org/x/sys/unix"
)

func hungUp(socket *net.UnixConn) bool {
	raw, err := socket.SyscallConn()
	if err != nil {
		return true
	}
	gone := false
	err = raw.Control(func(fd uintptr) {
		polled := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLRDHUP}}
		n, _ := unix.Poll(polled, 0)
		gone = n > 0
	})
	return gone || err != nil
}
