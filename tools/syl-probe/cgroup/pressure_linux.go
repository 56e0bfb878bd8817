package cgroup

import (
	"fmt"
	"os"
	"strings"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/facts"
)

// Pressure is that of the group's processes.
func (g Group) Pressure() (*facts.Pressure, error) { return pressure(g.Name()+"/", ".pressure") }

// MachinePressure is that of all processes.
func MachinePressure() (*facts.Pressure, error) { return pressure("/proc/pressure/", "") }

func pressure(prefix, suffix string) (*facts.Pressure, error) {
	p := &facts.Pressure{}
	for resource, stall := range map[string]*facts.Stall{"cpu": &p.CPU, "memory": &p.Memory, "io": &p.IO} {
		text, err := os.ReadFile(prefix + resource + suffix)
		if err != nil {
			return nil, wire.Errorf(wire.CodeUnavailable, "the kernel gives no pressure: %v", err).WithHint("it needs CONFIG_PSI, and on some systems psi=1 on its command line")
		}
		for line := range strings.Lines(string(text)) {
			var kind string
			var share, longer float64
			var microseconds int64
			if _, err := fmt.Sscanf(line, "%s avg10=%f avg60=%f avg300=%f total=%d", &kind, &share, &longer, &longer, &microseconds); err != nil {
				return nil, fmt.Errorf("%s: %w", prefix+resource+suffix, err)
			}
			if kind == "some" {
				stall.Some, stall.SomeMS = share, microseconds/1000
			} else {
				stall.Full, stall.FullMS = share, microseconds/1000
			}
		}
	}
	return p, nil
}
