package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// MountAs returns a mount of a path, not yet attached anywhere, in which what belongs to the path's owner
// seems to belong to uid and gid. What they create through it belongs to that owner. It needs root, and a
// file system that can map ids.
func MountAs(path string, uid, gid int) (*os.File, error) {
	var owner unix.Stat_t
	if err := unix.Stat(path, &owner); err != nil {
		return nil, err
	}
	mapping, err := userNamespace(
		syscall.SysProcIDMap{ContainerID: int(owner.Uid), HostID: uid, Size: 1}, syscall.SysProcIDMap{ContainerID: int(owner.Gid), HostID: gid, Size: 1})
	if err != nil {
		return nil, err
	}
	mount, err := CopyMount(path)
	if err != nil {
		return nil, err
	}
	attributes := &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_IDMAP, Userns_fd: uint64(mapping.Fd())}
	if err := unix.MountSetattr(int(mount.Fd()), "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, attributes); err != nil {
		return nil, errors.Join(fmt.Errorf("mapping the owner of %s: %w", path, err), mount.Close())
	}
	return mount, nil
}

// CopyMount returns a mount of a path and all below it, not yet attached anywhere. It needs root.
func CopyMount(path string) (*os.File, error) {
	fd, err := unix.OpenTree(unix.AT_FDCWD, path, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if err != nil {
		return nil, &os.PathError{Op: "open_tree", Path: path, Err: err}
	}
	return os.NewFile(uintptr(fd), path), nil
}

var namespaces struct {
	sync.Mutex
	byMapping map[[2]syscall.SysProcIDMap]*os.File
}

// userNamespace returns one with these mappings, which stays open. Only a process can make one.
func userNamespace(user, group syscall.SysProcIDMap) (*os.File, error) {
	namespaces.Lock()
	defer namespaces.Unlock()
	key := [2]syscall.SysProcIDMap{user, group}
	if known := namespaces.byMapping[key]; known != nil {
		return known, nil
	}
	cmd := exec.Command("/bin/sh", "-c", "read line")
	cmd.Env = []string{}
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWUSER, UidMappings: key[:1], GidMappings: key[1:]}
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	namespace, err := os.Open(fmt.Sprintf("/proc/%d/ns/user", cmd.Process.Pid))
	_ = stdin.Close()
	_ = cmd.Wait()
	if namespaces.byMapping == nil {
		namespaces.byMapping = map[[2]syscall.SysProcIDMap]*os.File{}
	}
	namespaces.byMapping[key] = namespace
	return namespace, err
}
