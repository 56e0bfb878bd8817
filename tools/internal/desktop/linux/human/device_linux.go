package human

import (
	"errors"
	"math/bits"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/syl-tools/syl/lib/wire"
)

// OwnPrefix begins the name of each uinput device of syl's.
const OwnPrefix = "syl virtual "

const firstButton, lastButton, touch = 0x110, 0x117, 0x14a

type device struct {
	fd                int
	keyboard, pointer bool
	down              map[uint16]bool
}

// open returns nil for a device that no hand works, for one of syl's, and for one that has gone.
func open(name string) (*device, error) {
	const accelerometer = 6
	attribute := func(file string) string {
		text, _ := os.ReadFile(filepath.Join("/sys/class/input", name, "device", file))
		return strings.TrimSpace(string(text))
	}
	label, keys := attribute("name"), attribute("capabilities/key")
	if strings.HasPrefix(label, OwnPrefix) || strings.Trim(keys, "0 ") == "" || has(attribute("properties"), accelerometer) {
		return nil, nil
	}
	path := filepath.Join(deviceDir, name)
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.ENODEV) {
		return nil, nil
	} else if err != nil {
		return nil, wire.Errorf(wire.CodeUnavailable, "%s (%s) cannot be read (%v), so a person's input might go unseen", path, wire.Printable(label), err).
			WithHint("sudo usermod -aG %s $USER, and log in again", groupOf(path))
	}
	d := &device{fd: fd, keyboard: has(keys, keyEscape), pointer: has(keys, firstButton) || has(keys, touch)}
	d.readKeys()
	return d, nil
}

// has reads a bitmap as sysfs writes it: words in hexadecimal, the highest first.
func has(bitmap string, bit int) bool {
	words := strings.Fields(bitmap)
	i := len(words) - 1 - bit/bits.UintSize
	if i < 0 {
		return false
	}
	word, _ := strconv.ParseUint(words[i], 16, 64)
	return word>>(bit%bits.UintSize)&1 != 0
}

func groupOf(path string) string {
	var info unix.Stat_t
	if unix.Stat(path, &info) == nil && info.Gid != 0 {
		if group, err := user.LookupGroupId(strconv.Itoa(int(info.Gid))); err == nil {
			return group.Name
		}
	}
	return "input"
}

// set leaves out the codes that stay on without a hand, such as that of a pen lying on its tablet.
func (d *device) set(code uint16, down bool) {
	delete(d.down, code)
	if down && (code < 0x100 || (code >= firstButton && code <= lastButton) || code == touch) {
		d.down[code] = true
	}
}

func (d *device) readKeys() {
	var state [96]byte
	const getKeys = 2<<30 | uintptr(len(state))<<16 | 'E'<<8 | 0x18
	_, _, _ = unix.Syscall(unix.SYS_IOCTL, uintptr(d.fd), getKeys, uintptr(unsafe.Pointer(&state)))
	d.down = map[uint16]bool{}
	for code := range uint16(8 * len(state)) {
		d.set(code, state[code/8]>>(code%8)&1 != 0)
	}
}
