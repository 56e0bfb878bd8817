package config

import (
	"os"
	"os/user"
	"syscall"
)

func ownedByUs(info os.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Getuid()
}

// home falls back on the user database, so that a process started without HOME still sees the halt.
func home() string {
	if dir := os.Getenv("HOME"); dir != "" {
		return dir
	}
	if me, err := user.Current(); err == nil {
		return me.HomeDir
	}
	return "/"
}
