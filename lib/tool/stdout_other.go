//go:build !linux

package tool

func stdoutClosed(bool) bool { return false }
