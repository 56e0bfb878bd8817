// Package human watches the kernel's input devices for a person. Input that syl sends through a compositor
// never passes them, and its own uinput devices are left out by name, so there is no time when it is deaf.
//
// It keeps no keys: only when the last event was, and which keys are down now.
package human

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/syl-tools/syl/lib/wire"
)

const (
	deviceDir = "/dev/input"
	eventSize = int(unsafe.Sizeof(unix.Timeval{})) + 8
	keyEscape = 1
)

// Many layouts make Caps Lock a Ctrl.
var ctrlKeys, superKeys = []uint16{29, 97, 58}, []uint16{125, 126}

// Monitor knows when a person last did anything.
type Monitor struct {
	halt func()

	mu      sync.Mutex
	waiter  *os.File // an epoll of the devices and of arrivals
	epoll   int
	arrival int
	devices map[string]*device
	problem error
	last    time.Time
}

// Absent returns a monitor without devices, whose Health is why.
func Absent(why error) *Monitor { return &Monitor{problem: why} }

// Watch starts a monitor. It calls halt, which must not use the monitor, at Super+Ctrl+Escape.
func Watch(halt func()) *Monitor {
	epoll, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return Absent(err)
	}
	_ = unix.SetNonblock(epoll, true)
	m := &Monitor{halt: halt, waiter: os.NewFile(uintptr(epoll), "input"), epoll: epoll, devices: map[string]*device{}}
	if m.arrival, err = unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK); err != nil {
		return Absent(errors.Join(err, m.waiter.Close()))
	}
	if _, err := unix.InotifyAddWatch(m.arrival, deviceDir, unix.IN_CREATE|unix.IN_ATTRIB|unix.IN_DELETE); err != nil {
		m.Close()
		return Absent(errNoKeyboard)
	}
	m.await(m.arrival)
	m.scan()
	raw, _ := m.waiter.SyscallConn()
	go func() {
		_ = raw.Read(func(uintptr) bool {
			m.Last()
			return false
		})
	}()
	return m
}

var errNoKeyboard = wire.Errorf(wire.CodeUnavailable, "there is no keyboard under %s, so a person's input cannot be seen", deviceDir).
	WithHint("run syl on the machine that the person sits at, or set SYL_ALLOW_NO_INPUT_MONITOR=1 to go without")

func (m *Monitor) await(fd int) {
	_ = unix.EpollCtl(m.epoll, unix.EPOLL_CTL_ADD, fd, &unix.EpollEvent{Events: unix.EPOLLIN, Fd: int32(fd)})
}

// scan opens the devices that are new. What a person did on one before is unknown, so that counts as input.
func (m *Monitor) scan() {
	m.problem = nil
	keyboards := 0
	paths, _ := filepath.Glob("/sys/class/input/event*")
	for _, path := range paths {
		name := filepath.Base(path)
		if m.devices[name] == nil {
			d, err := open(name)
			if err != nil {
				m.problem = err
			}
			if d == nil {
				continue
			}
			m.devices[name], m.last = d, time.Now()
			m.await(d.fd)
		}
		if m.devices[name].keyboard {
			keyboards++
		}
	}
	if m.problem == nil && keyboards == 0 {
		m.problem = errNoKeyboard
	}
}

// drain reads all that the kernel has queued, so that no answer depends on when a goroutine gets to run.
func (m *Monitor) drain() {
	if m.waiter == nil {
		return
	}
	var buffer [128 * eventSize]byte
	changed := false
	for name, d := range m.devices {
		n, err := unix.Read(d.fd, buffer[:])
		for ; n > 0; n, err = unix.Read(d.fd, buffer[:]) {
			for event := range slices.Chunk(buffer[:n], eventSize) {
				m.take(d, event[eventSize-8:])
			}
		}
		if !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EINTR) {
			_, changed = unix.Close(d.fd), true
			delete(m.devices, name)
		}
	}
	for n, _ := unix.Read(m.arrival, buffer[:]); n > 0; n, _ = unix.Read(m.arrival, buffer[:]) {
		changed = true
	}
	if changed {
		m.scan()
	}
}

func (m *Monitor) take(d *device, event []byte) {
	const dropped = 3
	kind := binary.NativeEndian.Uint16(event)
	code := binary.NativeEndian.Uint16(event[2:])
	value := binary.NativeEndian.Uint32(event[4:])
	switch {
	case kind == unix.EV_SYN && code == dropped:
		d.readKeys()
	case kind == unix.EV_KEY:
		d.set(code, value != 0)
		if code == keyEscape && value == 1 && m.holds(ctrlKeys) && m.holds(superKeys) {
			m.halt()
		}
	case kind != unix.EV_REL && (kind != unix.EV_ABS || !d.pointer): // a joystick's axes never rest
		return
	}
	m.last = time.Now()
}

// holds reports whether one of some keys is down on any device, or with none any key at all.
func (m *Monitor) holds(codes []uint16) bool {
	for _, d := range m.devices {
		for code := range d.down {
			if codes == nil || slices.Contains(codes, code) {
				return true
			}
		}
	}
	return false
}

// Last returns when a person last did anything. While they hold a key or a button, that is now.
func (m *Monitor) Last() time.Time {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.drain()
	if m.holds(nil) {
		m.last = time.Now()
	}
	return m.last
}

// NoteInput records a person's input that was learnt of elsewhere.
func (m *Monitor) NoteInput() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.last = time.Now()
}

// Health says why a person's input might go unseen, with the fix as its hint.
func (m *Monitor) Health() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.drain()
	return m.problem
}

// Close stops watching.
func (m *Monitor) Close() {
	m.mu.Lock()
	waiter := m.waiter
	if waiter != nil {
		_ = unix.Close(m.arrival)
		for _, d := range m.devices {
			_ = unix.Close(d.fd)
		}
	}
	m.waiter = nil
	m.devices = nil
	m.problem = errors.New("the monitor is closed")
	m.mu.Unlock()
	if waiter != nil {
		_ = waiter.Close()
	}
}
