//go:build !linux

package login

import "net"

func acknowledgeAtOnce(*net.TCPConn) {}
