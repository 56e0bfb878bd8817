package vm

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/guest"
	"github.com/syl-tools/syl/tools/syl-qmp/machine"
)

// usbPace is more than the time between two polls of a USB keyboard or tablet.
const usbPace = 15 * time.Millisecond

// receipt tells when the guest has taken input from its device. QEMU acknowledges input once the device has
// it, and the device silently drops what its few slots cannot hold.
type receipt interface {
	// await returns once the device holds nothing unread.
	await(context.Context) error
}

// number runs a command of the human monitor whose answer ends in a number.
func number(ctx context.Context, m machine.Machine, line string) (uint16, error) {
	printed, err := machine.Human(ctx, m, line)
	if err != nil {
		return 0, err
	}
	n, err := strconv.ParseUint(printed[strings.LastIndexByte(printed, ' ')+1:], 0, 16)
	if err != nil {
		return 0, wire.Errorf(wire.CodeRefused, "QEMU: %.200s", printed)
	}
	return uint16(n), nil
}

// ps2 watches the status register of the PC's keyboard controller, which reading does not change.
type ps2 struct{ machine.Machine }

func (p ps2) status(ctx context.Context) (uint16, error) { return number(ctx, p, "i /b 0x64") }

func (p ps2) await(ctx context.Context) error {
	const outputFull = 1
	return guest.Await(ctx, func() (bool, error) {
		status, err := p.status(ctx)
		return status&outputFull == 0, err
	})
}

// virtio watches the event queues of the input devices. A driver gives each buffer back once it has read it.
type virtio struct {
	machine.Machine
	// spare is how many empty buffers each device had at first, by its path.
	spare map[string]uint16
}

func (v virtio) spareNow(ctx context.Context, path string) (uint16, error) {
	var queue struct {
		Ring uint64 `json:"vring-avail"`
		Used uint16 `json:"used-idx"`
	}
	err := v.Monitor(ctx, "x-query-virtio-queue-status", struct {
		Path  string `json:"path"`
		Queue int    `json:"queue"`
	}{path, 0}, &queue)
	if err != nil || queue.Ring == 0 { // no driver has set it up
		return 0, err
	}
	offered, err := number(ctx, v, fmt.Sprintf("xp /1hx %#x", queue.Ring+2))
	return offered - queue.Used, err
}

func (v virtio) await(ctx context.Context) error {
	return guest.Await(ctx, func() (bool, error) {
		for path, atFirst := range v.spare {
			if spare, err := v.spareNow(ctx, path); err != nil || spare < atFirst {
				return false, err
			}
		}
		return true, nil
	})
}

// usb watches the queue of a USB device. Each look stops the guest for a moment, so an action looks only before the
// queue could overflow, before it uses another device, and at its end.
type usb struct {
	vm   *VM
	kind hidKind
}

func watchUSB(ctx context.Context, v *VM, kind hidKind) (receipt, error) {
	state, err := v.devices(ctx)
	if _, known := state.unread(kind); !known {
		return paced{}, err
	}
	return usb{v, kind}, nil
}

func (u usb) await(ctx context.Context) error {
	return guest.Await(ctx, func() (bool, error) {
		state, err := u.vm.devices(ctx)
		events, known := state.unread(u.kind)
		if err == nil && !known {
			err = wire.Errorf(wire.CodeUnavailable, "QEMU no longer shows the queue of the USB device")
		}
		if err == nil && events > 0 {
			err = tool.Pause(ctx, time.Duration(events)*usbPace)
		}
		return events == 0, err
	})
}

// isPolled reports whether input must be spaced out for a device, as no wait follows each message.
func isPolled(r receipt) bool {
	_, watched := r.(usb)
	return watched || r == receipt(paced{})
}

// paced is for a device that cannot be watched.
type paced struct{}

func (paced) await(ctx context.Context) error { return tool.Pause(ctx, usbPace) }

// usbSlots is how many slots of a USB device the events of one message take. A keyboard gives one byte of a scan code
// to each poll, and drops what its slots cannot hold, even a release.
func usbSlots(events []event) int {
	const extended, pause = 0x80, 0xc6
	n := 0
	for _, e := range events {
		if key := e.Data.Key; key != nil && key.Number == pause {
			n += 3
		} else if key != nil {
			n += 1 + key.Number/extended
		}
	}
	return max(n, 1)
}

// usbTime is how long a USB device needs for them.
func usbTime(events []event) time.Duration { return time.Duration(usbSlots(events)) * usbPace }

// orPaced gives up watching what QEMU will not show: before 7.2 it has no view of virtio's queues.
func orPaced(r receipt, err error) (receipt, error) {
	if wire.HasCode(err, wire.CodeRefused) {
		return paced{}, nil
	}
	return r, err
}

func watchVirtio(ctx context.Context, m machine.Machine) (receipt, error) {
	var devices []struct{ Path, Name string }
	err := m.Monitor(ctx, "x-query-virtio", nil, &devices)
	v, driven := virtio{m, map[string]uint16{}}, true
	for _, device := range devices {
		if err == nil && device.Name == "virtio-input" {
			v.spare[device.Path], err = v.spareNow(ctx, device.Path)
			driven = driven && v.spare[device.Path] > 0
		}
	}
	if err == nil && !driven {
		return paced{}, nil
	}
	return orPaced(v, err)
}

// keyboardReceipt watches the keyboard that gets the keys: one that was added, or else the PC's own.
func keyboardReceipt(ctx context.Context, v *VM) (receipt, error) {
	m := v.Machine
	var added []string
	for _, path := range []string{"/machine/peripheral", "/machine/peripheral-anon"} {
		var devices []struct{ Type string }
		if err := m.Monitor(ctx, "qom-list", struct {
			Path string `json:"path"`
		}{path}, &devices); err != nil {
			return orPaced(nil, err)
		}
		for _, device := range devices {
			added = append(added, device.Type)
		}
	}
	if slices.Contains(added, "child<usb-kbd>") {
		return watchUSB(ctx, v, usbKeyboard)
	}
	if slices.ContainsFunc(added, func(kind string) bool { return strings.HasPrefix(kind, "child<virtio-keyboard") }) {
		return watchVirtio(ctx, m)
	}
	const noSuchPort = 0xff
	status, err := ps2{m}.status(ctx)
	if status == noSuchPort {
		return paced{}, nil
	}
	return orPaced(ps2{m}, err)
}

// pointerReceipt watches the pointer in use. A mouse knows only distances, which the guest scales as it likes.
func pointerReceipt(ctx context.Context, v *VM) (receipt, error) {
	m := v.Machine
	var mice []struct {
		Name              string
		Current, Absolute bool
	}
	if err := m.Monitor(ctx, "query-mice", nil, &mice); err != nil {
		return nil, err
	}
	for _, mouse := range mice {
		switch {
		case !mouse.Current || !mouse.Absolute:
		case strings.Contains(mouse.Name, "Virtio"):
			return watchVirtio(ctx, m)
		case strings.Contains(mouse.Name, "HID"):
			return watchUSB(ctx, v, usbPointer)
		default:
			return paced{}, nil
		}
	}
	return nil, wire.Errorf(wire.CodeUnavailable, "the guest uses no tablet, so the pointer cannot be placed").
		WithHint("give it a usb-tablet or a virtio-tablet-pci, and wait until it has booted")
}
