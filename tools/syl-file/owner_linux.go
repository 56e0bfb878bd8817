package main

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner does what this user may: anyone can keep a group of their own, but only root the owner.
func keepOwner(f *os.File, was fs.FileInfo) {
	if stat, ok := was.Sys().(*syscall.Stat_t); ok {
		_, _ = f.Chown(-1, int(stat.Gid)), f.Chown(int(stat.Uid), -1)
	}
}
