//go:build !linux

package keeper

import "net"

func hungUp(*net.UnixConn) bool { return false }
