package faults

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// A lane has a /tmp of its own, in which all that is not syl's doing lies under these.
const (
	top = "/tmp/soak"
	// rigDir has the servers' files, and homeDir is the callers' home.
	rigDir, homeDir = top + "/rig", top + "/home"
	// binDir has syl's programs, and serversDir the stand-in phone and the guest.
	binDir, serversDir = top + "/bin", top + "/servers"
)

// disk is a tmpfs with one of syl's folders on it.
type disk string

const (
	state     disk = "state"
	runtime   disk = "runtime"
	workspace disk = "workspace"
)

const diskSize = "size=512m"

func (d disk) root() string   { return top + "/" + string(d) }
func (d disk) folder() string { return d.root() + "/syl" }

// mountAll gives this mount namespace its /tmp, with the two folders of programs, which may lie in the old one.
func mountAll(bin, servers string) error {
	sources := map[string]*os.File{}
	for target, source := range map[string]string{binDir: bin, serversDir: servers} {
		f, err := os.Open(source)
		if err != nil {
			return err
		}
		defer f.Close()
		sources[target] = f
	}
	if err := syscall.Mount("soak", "/tmp", "tmpfs", 0, "mode=1777"); err != nil {
		return fmt.Errorf("mounting /tmp: %w", err)
	}
	err := errors.Join(os.MkdirAll(rigDir, 0o755), os.Mkdir(homeDir, 0o700))
	for target, source := range sources {
		err = errors.Join(err, os.Mkdir(target, 0o755), syscall.Mount(fmt.Sprint("/proc/self/fd/", source.Fd()), target, "", syscall.MS_BIND, ""))
	}
	for _, d := range []disk{state, runtime, workspace} {
		// With the ballast it is never empty: a size of 0 would mean no limit.
		err = errors.Join(err, os.Mkdir(d.root(), 0o755), syscall.Mount("soak", d.root(), "tmpfs", 0, "mode=755,"+diskSize),
			os.WriteFile(d.root()+"/ballast", []byte{0}, 0o600))
	}
	return err
}

func (d disk) resize(size string) error {
	return syscall.Mount("", d.root(), "", syscall.MS_REMOUNT, size)
}

// fill shrinks the disk to what is on it, which takes microseconds where writing it full would miss the moment.
func (d disk) fill() error {
	for {
		var usage syscall.Statfs_t
		if err := syscall.Statfs(d.root(), &usage); err != nil {
			return err
		}
		// It is refused if more was written meanwhile.
		if err := d.resize(fmt.Sprint("nr_blocks=", usage.Blocks-usage.Bfree)); !errors.Is(err, syscall.EINVAL) {
			return err
		}
	}
}

func (d disk) free() error { return d.resize(diskSize) }

func (d disk) deleteFolder() error {
	for {
		if err := os.RemoveAll(d.folder()); !errors.Is(err, syscall.ENOTEMPTY) {
			return err
		}
	}
}
