package proc

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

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

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

func stat(pid int) (info Info, state string) {
	fd, err := unix.Open(procPath(pid, "stat"), unix.O_RDONLY|unix.O_CLOEXEC, 0)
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
	state = fields[0]
	if state == "Z" && number(17) > 1 {
		state = "S" // its first thread has exited, but others still hold its files and locks
	}
	return Info{
		ID: ID{pid, start}, Name: line[opening+1 : closing],
		Parent: number(1), Group: number(2), Session: number(3),
		Busy: state == "R" || state == "D",
	}, state
}

// All lists the live processes.
func All() ([]Info, error) { return processes(0), nil }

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

// Args returns a process's command line, or nil if it is gone.
func Args(pid int) []string {
	cmdline, _ := os.ReadFile(procPath(pid, "cmdline"))
	return splitAtNUL(string(cmdline))
}

// EnvironOf returns the NAME=VALUE pairs that a process started with.
func EnvironOf(pid int) ([]string, error) {
	environ, err := os.ReadFile(procPath(pid, "environ"))
	return splitAtNUL(string(environ)), err
}

func splitAtNUL(list string) []string {
	if list == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(list, "\x00"), "\x00")
}

func marked(pid int, mark string) bool {
	environ, _ := EnvironOf(pid)
	return slices.ContainsFunc(environ, func(pair string) bool {
		return strings.HasPrefix(pair, markVar+"=") && strings.Contains(pair, mark)
	})
}

// isKeeper reports whether pid holds a session. A keeper has a lifetime of its own, though it stays
// the child of whatever opened it.
func isKeeper(pid int) bool {
	_, is := keeperArgument(pid)
	return is
}

func keeperArgument(pid int) (argument string, isKeeper bool) {
	args := Args(pid)
	if len(args) < 3 || args[1] != KeeperFlag {
		return "", false
	}
	return args[2], true
}

// Keepers finds the keepers that have a NAME=VALUE in their environment, each with the argument that
// describes its session. It leaves out those of other mount namespaces, where a path means another folder.
func Keepers(variable string) (map[ID]string, error) {
	mounts, _ := os.Readlink("/proc/self/ns/mnt")
	found := map[ID]string{}
	for _, p := range processesWhere(0, isKeeper) {
		environ, _ := EnvironOf(p.PID)
		theirs, _ := os.Readlink(procPath(p.PID, "ns/mnt"))
		if theirs == mounts && slices.Contains(environ, variable) {
			found[p.ID], _ = keeperArgument(p.PID)
		}
	}
	return found, nil
}

// Sleeps counts how often the process's first thread has gone to sleep of its own accord.
func Sleeps(pid int) (n int) {
	status, _ := os.ReadFile(procPath(pid, "status"))
	_, rest, _ := strings.Cut(string(status), "\nvoluntary_ctxt_switches:")
	_, _ = fmt.Sscan(rest, &n)
	return n
}

// TreeBusy reports whether any thread of the process, or of one below it, is Busy.
func TreeBusy(pid int) bool {
	threads, _ := os.ReadDir(procPath(pid, "task"))
	for _, thread := range threads {
		id, _ := strconv.Atoi(thread.Name())
		if info, _ := Inspect(id); info.Busy {
			return true
		}
		children, _ := os.ReadFile(procPath(pid, "task/"+thread.Name()+"/children"))
		for child := range strings.FieldsSeq(string(children)) {
			if pid, _ := strconv.Atoi(child); TreeBusy(pid) {
				return true
			}
		}
	}
	return false
}
