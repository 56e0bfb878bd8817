// Package cgroup finds, makes and removes groups of the kernel's cgroup2 hierarchy, and reads their pressure.
package cgroup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/syl-tools/syl/lib/sys/proc"
	"github.com/syl-tools/syl/lib/wire"
)

// nameFormat has the pid and start time of a group's owner, and a number.
const nameFormat = "syl-probe-%d-%d-%d"

// Group is a cgroup, open as a folder.
type Group struct{ *os.File }

func isCgroup2(path string) bool {
	var system unix.Statfs_t
	return unix.Statfs(path, &system) == nil && system.Type == unix.CGROUP2_SUPER_MAGIC
}

// Open opens a group by its folder, or by its path in the hierarchy as systemd and /proc give it.
func Open(name string) (Group, error) {
	for _, mount := range []string{"/", "/sys/fs/cgroup", "/sys/fs/cgroup/unified"} {
		if path := filepath.Join(mount, name); isCgroup2(path) {
			dir, err := os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY, 0)
			return Group{dir}, err
		}
	}
	return Group{}, wire.Errorf(wire.CodeNotFound, "there is no cgroup2 group %s", name).
		WithHint("cgroup2 must be mounted at /sys/fs/cgroup; systemctl show -P ControlGroup UNIT names a unit's")
}

var made atomic.Int64

// Make makes a group inside this process's own, and removes those that dead probes left there.
func Make() (Group, error) {
	memberships, err := os.ReadFile("/proc/self/cgroup")
	if err != nil {
		return Group{}, err
	}
	_, own, _ := strings.Cut("\n"+string(memberships), "\n0::")
	parent, err := Open(strings.TrimSpace(own))
	if err != nil {
		return Group{}, err
	}
	defer parent.Close()
	siblings, _ := parent.Readdirnames(0)
	for _, name := range siblings {
		var owner proc.ID
		if _, err := fmt.Sscanf(name, nameFormat, &owner.PID, &owner.Start, new(int)); err == nil && !owner.Alive() {
			_ = unix.Rmdir(filepath.Join(parent.Name(), name)) // which fails while it has processes
		}
	}
	path := filepath.Join(parent.Name(), fmt.Sprintf(nameFormat, proc.Self().PID, proc.Self().Start, made.Add(1)))
	if err := os.Mkdir(path, 0o755); errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.EROFS) {
		return Group{}, wire.Errorf(wire.CodeDenied, "the probe needs to make a cgroup in %s", parent.Name()).
			WithHint("run it as root, or in a group of this user's own: systemd-run --user --scope syl-probe run …")
	} else if err != nil {
		return Group{}, err
	}
	return Open(path)
}

// Gone reports whether the group has been removed.
func (g Group) Gone() bool { return unix.Faccessat(int(g.Fd()), "cgroup.procs", unix.F_OK, 0) != nil }

// Dissolve removes a group and those inside it. It moves their processes to its parent, and counts them.
func (g Group) Dissolve() (left int, err error) {
	var groups []string
	_ = filepath.WalkDir(g.Name(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			groups = append(groups, path)
		}
		return nil // one that is missed makes its parent's removal fail
	})
	for _, group := range slices.Backward(groups) {
		// A process may fork before it is moved, and one that is exiting stays for a moment.
		for pause := time.Millisecond; ; pause *= 2 {
			pids, _ := os.ReadFile(group + "/cgroup.procs")
			for pid := range strings.FieldsSeq(string(pids)) {
				if os.WriteFile(filepath.Dir(g.Name())+"/cgroup.procs", []byte(pid), 0) == nil && pause == time.Millisecond {
					left++
				}
			}
			if err = os.Remove(group); !errors.Is(err, unix.EBUSY) || pause > 2*time.Second {
				break
			}
			time.Sleep(pause)
		}
	}
	return left, err
}
