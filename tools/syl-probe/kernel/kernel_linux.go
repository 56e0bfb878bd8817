// Package kernel watches the execs and connects of one cgroup, with eBPF that it assembles itself.
package kernel

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/asm"
	"github.com/cilium/ebpf/btf"
	"github.com/cilium/ebpf/link"
	"github.com/cilium/ebpf/ringbuf"
	"golang.org/x/sys/unix"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/facts"
)

// Check says which privileges this process lacks.
func Check() error {
	var sets [2]unix.CapUserData
	if err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0]); err != nil {
		return err
	}
	has := func(capability int) bool { return sets[capability/32].Effective&(1<<(capability%32)) != 0 }
	var lacks []string
	for name, capability := range map[string]int{"CAP_BPF": unix.CAP_BPF, "CAP_PERFMON": unix.CAP_PERFMON, "CAP_NET_ADMIN": unix.CAP_NET_ADMIN} {
		if !has(capability) && !has(unix.CAP_SYS_ADMIN) {
			lacks = append(lacks, name)
		}
	}
	if slices.Sort(lacks); len(lacks) == 0 {
		return nil
	}
	self, _ := os.Executable()
	return wire.Errorf(wire.CodeDenied, "the probe needs %s to load eBPF programs", strings.Join(lacks, ", ")).
		WithHint("run it as root, or grant them: sudo setcap cap_bpf,cap_perfmon,cap_net_admin=ep %s", self)
}

// maps are what the programs share with this process.
type maps struct {
	// group has the cgroup, drops one count, and scratch a record for each processor.
	ring, group, drops, scratch *ebpf.Map
}

// Probe is the programs at work.
type Probe struct {
	maps
	programs []*ebpf.Program
	links    []link.Link
	opened   []io.Closer
	reader   *ringbuf.Reader
	record   ringbuf.Record
}

// Attach starts to watch a cgroup and those inside it. Events wait in a buffer of a size that is a power of two.
func Attach(group *os.File, buffer int) (*Probe, error) {
	p := &Probe{}
	err := p.makeMaps(group, buffer)
	if err == nil {
		err = p.attach(group)
	}
	if err == nil {
		return p, nil
	}
	p.Close()
	if _, rejected := errors.AsType[*ebpf.VerifierError](err); !rejected && errors.Is(err, os.ErrPermission) {
		return nil, wire.Errorf(wire.CodeDenied, "the kernel refuses eBPF: %v", err).
			WithHint("the probe needs CAP_BPF, CAP_PERFMON and CAP_NET_ADMIN outside any user namespace, and no seccomp filter or lockdown against bpf")
	}
	return nil, wire.Errorf(wire.CodeUnavailable, "the probe cannot be loaded: %v", err).WithHint("it needs Linux 5.12 or later, with BTF and cgroup BPF")
}

func (p *Probe) makeMaps(group *os.File, buffer int) (err error) {
	for to, spec := range map[**ebpf.Map]*ebpf.MapSpec{
		&p.ring:    {Type: ebpf.RingBuf, MaxEntries: uint32(buffer)},
		&p.group:   {Type: ebpf.CGroupArray, KeySize: 4, ValueSize: 4, MaxEntries: 1},
		&p.drops:   {Type: ebpf.Array, KeySize: 4, ValueSize: 8, MaxEntries: 1},
		&p.scratch: {Type: ebpf.PerCPUArray, KeySize: 4, ValueSize: scratchSize, MaxEntries: 1},
	} {
		if *to, err = ebpf.NewMap(spec); err != nil {
			return err
		}
		p.opened = append(p.opened, *to)
	}
	if p.reader, err = ringbuf.NewReader(p.ring); err != nil {
		return err
	}
	p.opened = append(p.opened, p.reader)
	return p.group.Put(uint32(0), uint32(group.Fd()))
}

func (p *Probe) attach(group *os.File) error {
	types, err := btf.LoadKernelSpec()
	if err != nil {
		return err
	}
	l := &layout{types: types}
	for _, hook := range []struct {
		name   string
		kind   ebpf.ProgramType
		attach ebpf.AttachType
		code   asm.Instructions
	}{
		{"syl_exec", ebpf.RawTracepoint, ebpf.AttachNone, (&program{layout: l, maps: p.maps}).exec()},
		{"syl_connect4", ebpf.CGroupSockAddr, ebpf.AttachCGroupInet4Connect, (&program{layout: l, maps: p.maps}).connect(kindConnect4)},
		{"syl_connect6", ebpf.CGroupSockAddr, ebpf.AttachCGroupInet6Connect, (&program{layout: l, maps: p.maps}).connect(kindConnect6)},
	} {
		if l.err != nil {
			return l.err
		}
		// The kernel lets only a program under a GPL-compatible licence read its memory.
		loaded, err := ebpf.NewProgram(&ebpf.ProgramSpec{Name: hook.name, Type: hook.kind, AttachType: hook.attach, Instructions: hook.code, License: "Dual MIT/GPL"})
		if err != nil {
			return err
		}
		p.programs, p.opened = append(p.programs, loaded), append(p.opened, loaded)
		var attached link.Link
		if hook.kind == ebpf.RawTracepoint {
			attached, err = link.AttachRawTracepoint(link.RawTracepointOptions{Name: "sched_process_exec", Program: loaded})
		} else {
			attached, err = link.AttachRawLink(link.RawLinkOptions{Target: int(group.Fd()), Program: loaded, Attach: hook.attach})
		}
		if err != nil {
			return err
		}
		p.links = append(p.links, attached)
	}
	return nil
}

// Drain yields the events that are waiting. It ends even if new ones keep coming.
func (p *Probe) Drain(yield func(kind string, fact facts.Fact)) error {
	var now unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_MONOTONIC, &now); err != nil {
		return err
	}
	boot := time.Now().UTC().Add(-time.Duration(now.Nano()))
	p.reader.SetDeadline(time.Now())
	for left := p.reader.AvailableBytes(); left > 0; left -= len(p.record.RawSample) {
		if err := p.reader.ReadInto(&p.record); errors.Is(err, os.ErrDeadlineExceeded) {
			break
		} else if err != nil {
			return err
		}
		yield(decode(p.record.RawSample, boot))
	}
	return nil
}

// Dropped counts the events that found the buffer full, and those for which the kernel passed over a program
// because it was already running on that processor.
func (p *Probe) Dropped() (int64, error) {
	var dropped uint64
	err := p.drops.Lookup(uint32(0), &dropped)
	for _, program := range p.programs {
		stats, unknown := program.Stats()
		if unknown != nil {
			return 0, unknown
		}
		dropped += stats.RecursionMisses
	}
	return int64(dropped), err
}

// Detach stops new events. Those that are waiting can still be drained.
func (p *Probe) Detach() {
	for _, l := range p.links {
		_ = l.Close()
	}
	p.links = nil
}

// Close frees everything in the kernel.
func (p *Probe) Close() {
	p.Detach()
	for _, opened := range slices.Backward(p.opened) {
		_ = opened.Close()
	}
}
