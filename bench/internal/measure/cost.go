package measure

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// Cost is what one round takes besides time.
type Cost struct {
	// Started is the mean number of processes and threads that the machine started, and Bytes the mean size of the output.
	Started float64 `json:"started"`
	Bytes   float64 `json:"bytes"`
	// Memory is the peak resident size of the program that was called, in bytes. Its daemon or browser is not counted.
	Memory int64 `json:"memory"`
}

// costs has those of the Samples that Alternate made, by their first element.
var costs = map[*time.Duration]Cost{}

func (c *Cost) add(before, after reading, rounds int) {
	c.Started += float64(after.started-before.started) / float64(rounds)
	c.Bytes += float64(after.bytes-before.bytes) / float64(rounds)
	c.Memory = max(c.Memory, after.memory)
}

// meters count while a contender runs. What is slow to find out waits for read, outside the timing.
type meters struct {
	bytes, memory atomic.Int64
	stream        atomic.Pointer[exec.Cmd]
}

var meter meters

type reading struct{ started, bytes, memory int64 }

func (m *meters) resident(bytes int64) { m.memory.Store(max(m.memory.Load(), bytes)) }

func (m *meters) read() reading {
	if cmd := m.stream.Swap(nil); cmd != nil {
		m.resident(ProcField(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid), "VmHWM:") << 10)
	}
	return reading{ProcField("/proc/stat", "processes"), m.bytes.Load(), m.memory.Swap(0)}
}

// ProcField returns the number after a label that starts a line of a file in /proc, or 0.
func ProcField(path, label string) int64 {
	text, _ := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == label {
			n, _ := strconv.ParseInt(words[1], 10, 64)
			return n
		}
	}
	return 0
}

// metered is a stream's output.
type metered struct {
	io.Reader
	cmd *exec.Cmd
}

func (m metered) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	meter.bytes.Add(int64(n))
	meter.stream.Store(m.cmd)
	return n, err
}
