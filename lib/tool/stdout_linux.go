package tool

import (
	"errors"

	"golang.org/x/sys/unix"
)

// stdoutClosed reports whether the reader of stdout has gone, and with wait blocks until it has.
func stdoutClosed(wait bool) bool {
	timeout := 0
	if wait {
		timeout = -1
	}
	for {
		n, err := unix.Poll([]unix.PollFd{{Fd: 1}}, timeout)
		if !errors.Is(err, unix.EINTR) {
			return n > 0
		}
	}
}
