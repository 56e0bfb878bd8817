package guesttest

import (
	"fmt"
	"os"
	"path"

	"golang.org/x/sys/unix"
)

// archive is a cpio archive in the "newc" format, which the kernel unpacks at boot.
type archive struct {
	data []byte
	has  map[string]bool
}

// add appends a file, after any of its folders that are missing.
func (a *archive) add(name string, mode int, content []byte) {
	if a.has == nil {
		a.has = map[string]bool{".": true}
	}
	if !a.has[path.Dir(name)] {
		a.add(path.Dir(name), unix.S_IFDIR|0o755, nil)
	}
	a.has[name] = true
	a.data = append(a.data, "070701"...)
	// inode, mode, uid, gid, links, time, size, four device numbers, the name's size, checksum
	for _, field := range []int{len(a.has), mode, 0, 0, 1, 0, len(content), 0, 0, 0, 0, len(name) + 1, 0} {
		a.data = fmt.Appendf(a.data, "%08x", field)
	}
	for _, part := range [][]byte{[]byte(name + "\x00"), content} {
		a.data = append(a.data, part...)
		a.data = append(a.data, make([]byte, -len(a.data)&3)...)
	}
}

func (a *archive) copy(name, from string) error {
	content, err := os.ReadFile(from)
	a.add(name, unix.S_IFREG|0o755, content)
	return err
}

func (a *archive) close() []byte {
	a.add("TRAILER!!!", 0, nil)
	return a.data
}
