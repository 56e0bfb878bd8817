package faults

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// process is a live one in the lane's PID namespace. The rig reads /proc by itself, so that a mistake in
// how syl does hides nothing.
type process struct {
	pid, parent int
	name        string
	// command is its arguments, with spaces between them.
	command string
}

func inspect(pid int) (p process, alive bool) {
	dir := "/proc/" + strconv.Itoa(pid)
	data, _ := os.ReadFile(dir + "/stat")
	stat := string(data)
	opening, closing := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
	fields := strings.Fields(stat[closing+1:])
	const status, parent, threads = 0, 1, 17
	if len(fields) <= threads || fields[status] == "X" || (fields[status] == "Z" && fields[threads] == "1") {
		return p, false
	}
	argv, _ := os.ReadFile(dir + "/cmdline")
	p = process{pid: pid, name: stat[opening+1 : closing], command: strings.ReplaceAll(string(argv), "\x00", " ")}
	p.parent, _ = strconv.Atoi(fields[parent])
	return p, true
}

// processes lists all but the namespace's first process and this one, oldest first.
func processes() (all []process) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && pid != 1 && pid != os.Getpid() {
			if p, alive := inspect(pid); alive {
				all = append(all, p)
			}
		}
	}
	slices.SortFunc(all, func(a, b process) int { return a.pid - b.pid })
	return all
}

// keepers picks the keepers of sessions and the holders of sandboxes.
func keepers(all []process) []process {
	return slices.DeleteFunc(all, func(p process) bool { return !strings.Contains(p.command, " --keeper ") })
}

// patience is how long something that is on its way may take: a record to its witness, a process to its end.
const patience = 5 * time.Second

func eventually(done func() bool) bool {
	began := time.Now()
	for pause := 200 * time.Microsecond; !done(); pause = min(2*pause, 50*time.Millisecond) {
		if time.Since(began) > patience {
			return false
		}
		time.Sleep(pause)
	}
	return true
}
