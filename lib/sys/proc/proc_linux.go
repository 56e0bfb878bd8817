package proc

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Inspect returns what the kernel says of a pid, and whether it is a live process.
func Inspect(pid int) (Info, bool) {
	info, state := stat(pid)
	return info, state != "" && state != "Z" && state != "X"
}

func identify(pid int) ID {
	info, _ := stat(pid)
	return ID{pid, info.Start}
}

func stat(pid int) (info Info, state string) {
	fd, err := unix.Open("/proc/"+strconv.Itoa(pid)+"/stat", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return info, ""
	}
	var buf [1024]byte
	n, _ := unix.Read(fd, buf[:])
	_ = unix.Close(fd)
	line := string(buf[:max(n, 0)])
	// The name may itself hold spaces and brackets.
	opening, closing := strings.IndexByte(line, '('), strings.LastIndexByte(line, ')')
	fields := strings.Fields(line[closing+1:])
	if opening < 0 || len(fields) < 20 {
		return info, ""
	}
	number := func(i int) int { n, _ := strconv.Atoi(fields[i]); return n }
	start, _ := strconv.ParseUint(fields[19], 10, 64)
	if state = fields[0]; state == "Z" && number(17) > 1 {
		state = "S" // its first thread has exited, but others still hold its files and locks
	}
	return Info{
		ID: ID{pid, start}, Name: line[opening+1 : closing],
		Parent: number(1), Group: number(2), Session: number(3),
		Busy: state == "R" || state == "D",
	}, state
}

// processes lists the live processes that started at or after since.
func processes(since uint64) []Info { return processesWhere(since, func(int) bool { return true }) }

// members lists those of one process group. Asking a process for its group costs far less than reading its stat.
func members(leader ID) []Info {
	return processesWhere(leader.Start, func(pid int) bool {
		pgid, err := unix.Getpgid(pid)
		return err == nil && pgid == leader.PID
	})
}

func processesWhere(since uint64, wanted func(pid int) bool) []Info {
	dir, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0)
	var all []Info
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil && wanted(pid) {
			if info, alive := Inspect(pid); alive && info.Start >= since {
				all = append(all, info)
			}
		}
	}
	return all
}

func marked(pid int, mark string) bool {
	environ, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	for pair := range bytes.SplitSeq(environ, []byte{0}) {
		if bytes.HasPrefix(pair, []byte(markVar+"=")) && bytes.Contains(pair, []byte(mark)) {
			return true
		}
	}
	return false
}

// isKeeper reports whether pid holds a session. A keeper has a lifetime of its own, though it stays
// the child of whatever opened it.
func isKeeper(pid int) bool {
	_, is := keeperArgument(pid)
	return is
}

func keeperArgument(pid int) (argument string, isKeeper bool) {
	argv, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
	_, args, _ := strings.Cut(string(argv), "\x00")
	return strings.CutPrefix(strings.TrimSuffix(args, "\x00"), "--keeper\x00")
}

// Keepers finds the keepers that have a NAME=VALUE in their environment, each with the argument that
// describes its session. It leaves out those of other mount namespaces, where a path means another folder.
func Keepers(variable string) map[ID]string {
	mounts, _ := os.Readlink("/proc/self/ns/mnt")
	found := map[ID]string{}
	for _, p := range processesWhere(0, isKeeper) {
		dir := "/proc/" + strconv.Itoa(p.PID)
		environ, _ := os.ReadFile(dir + "/environ")
		theirs, _ := os.Readlink(dir + "/ns/mnt")
		if theirs == mounts && slices.Contains(strings.Split(string(environ), "\x00"), variable) {
			found[p.ID], _ = keeperArgument(p.PID)
		}
	}
	return found
}

// signal pins the pid with a descriptor before it checks the start time, so that no successor is hit.
func signal(id ID, sig syscall.Signal) {
	p, err := os.FindProcess(id.PID)
	if err != nil {
		return
	}
	if id.Alive() {
		_ = p.Signal(sig)
		_ = p.Signal(syscall.SIGCONT) // a stopped process acts on nothing but SIGKILL
	}
	_ = p.Release()
}

func groupExists(pgid int) bool { return !errors.Is(unix.Kill(-pgid, 0), unix.ESRCH) }

func tie(cmd *exec.Cmd, ownGroup bool) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid = ownGroup && !cmd.SysProcAttr.Setsid
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
}

func untie(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// nap is time.Sleep without the runtime's rounding up to a millisecond, in which most processes have long died.
func nap(d time.Duration) { _ = unix.Nanosleep(new(unix.NsecToTimespec(d.Nanoseconds())), nil) }
