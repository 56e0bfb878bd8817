// Package uinput is the input of last resort: a keyboard and a tablet in the kernel. What they send goes to
// whatever is on the machine's own seat.
package uinput

import (
	"context"
	"encoding/binary"
	"errors"
	"image"
	"maps"
	"os"
	"slices"
	"time"
	"unsafe"

	"github.com/bendahl/uinput"
	"golang.org/x/sys/unix"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/desktop/linux/human"
	"github.com/syl-tools/syl/tools/internal/ui/keys"
)

const (
	path = "/dev/uinput"
	// span is the range of the tablet's axes.
	span = 1 << 16
	// gap keeps a reader's queue, which may hold only 64 events, from overflowing.
	gap = time.Millisecond
	// adoption is how long udev and a compositor get to take up a new device. What it sends before is lost.
	adoption = 500 * time.Millisecond
	// libraryPause is the part of that which the library waits itself.
	libraryPause = 200 * time.Millisecond

	setEvent, setKey, setRelative, setAbsolute, create = 0x40045564, 0x40045565, 0x40045566, 0x40045567, 0x5501
	wheel, sideWheel                                   = 8, 6
)

// Check says why no device can be made.
func Check() error {
	if err := unix.Access(path, unix.W_OK); err != nil {
		return wire.Errorf(wire.CodeUnavailable, "%s cannot be written: %v", path, err).WithHint(
			`sudo modprobe uinput; put KERNEL=="uinput", GROUP="input", MODE="0660" in /etc/udev/rules.d/60-syl.rules; and join the group input`)
	}
	return nil
}

// Devices is the two devices. The kernel releases their keys when they are closed, or this process dies.
type Devices struct {
	keyboard uinput.Keyboard
	tablet   *os.File
}

// Open plugs them in.
func Open() (*Devices, error) {
	tablet, err := createTablet()
	if err != nil {
		return nil, err
	}
	keyboard, err := uinput.CreateKeyboard(path, []byte(human.OwnPrefix+"keyboard"))
	if err != nil {
		return nil, errors.Join(err, tablet.Close())
	}
	time.Sleep(adoption - libraryPause)
	return &Devices{keyboard, tablet}, nil
}

// createTablet makes what the library lacks. Its absolute device has two buttons and no wheel, and none of
// its devices has the back and forward buttons.
func createTablet() (*os.File, error) {
	abilities := map[uint][]int{
		setEvent:    {unix.EV_KEY, unix.EV_REL, unix.EV_ABS},
		setKey:      slices.Collect(maps.Values(backend.Buttons)),
		setRelative: {wheel, sideWheel},
		setAbsolute: {0, 1},
	}
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	for request, values := range abilities {
		for _, value := range values {
			err = errors.Join(err, unix.IoctlSetInt(int(f.Fd()), request, value))
		}
	}
	setup := struct { // uinput_user_dev
		Name                 [80]byte
		ID                   [4]uint16
		Effects              uint32
		Max, Min, Fuzz, Flat [64]int32
	}{ID: [4]uint16{unix.BUS_VIRTUAL}, Max: [64]int32{span - 1, span - 1}}
	copy(setup.Name[:], human.OwnPrefix+"tablet")
	if err := errors.Join(err, binary.Write(f, binary.NativeEndian, &setup), unix.IoctlSetInt(int(f.Fd()), create, 0)); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// Close unplugs them.
func (d *Devices) Close() error { return errors.Join(d.keyboard.Close(), d.tablet.Close()) }

type event struct{ kind, code, value int }

// report sends the tablet's events, and the one that ends a report, in one write.
func (d *Devices) report(events ...event) error {
	var data []byte
	for _, e := range append(events, event{}) {
		data = append(data, make([]byte, unsafe.Sizeof(unix.Timeval{}))...)
		data = binary.NativeEndian.AppendUint16(binary.NativeEndian.AppendUint16(data, uint16(e.kind)), uint16(e.code))
		data = binary.NativeEndian.AppendUint32(data, uint32(e.value))
	}
	_, err := d.tablet.Write(data)
	time.Sleep(gap)
	return err
}

// Send sends keys by their codes. Once the context has ended it only releases.
func (d *Devices) Send(ctx context.Context, events []keys.Event) (cancelled error) {
	for _, e := range events {
		if e.Down && ctx.Err() != nil {
			cancelled = context.Cause(ctx)
			continue
		}
		send := d.keyboard.KeyUp
		if e.Down {
			send = d.keyboard.KeyDown
		}
		if err := send(e.Code); err != nil {
			return err
		}
		time.Sleep(gap)
	}
	return cancelled
}

// Move takes the tablet to span the whole layout, as compositors do unless told otherwise.
func (d *Devices) Move(_ context.Context, x, y float64, layout image.Rectangle) error {
	across := min(span-1, int((x-float64(layout.Min.X))*span/float64(layout.Dx())))
	down := min(span-1, int((y-float64(layout.Min.Y))*span/float64(layout.Dy())))
	// The kernel drops a value that repeats the last, though another mouse may have moved the pointer since.
	return errors.Join(d.report(event{unix.EV_ABS, 0, across ^ 1}, event{unix.EV_ABS, 1, down ^ 1}),
		d.report(event{unix.EV_ABS, 0, across}, event{unix.EV_ABS, 1, down}))
}

// Button presses or releases a button.
func (d *Devices) Button(_ context.Context, code int, down bool) error {
	if down {
		return d.report(event{unix.EV_KEY, code, 1})
	}
	return d.report(event{unix.EV_KEY, code, 0})
}

// Scroll turns the wheel by notches, to the right and down.
func (d *Devices) Scroll(_ context.Context, dx, dy int) (err error) {
	for _, turn := range []event{{unix.EV_REL, wheel, -dy}, {unix.EV_REL, sideWheel, dx}} {
		for left, sign := turn.value, max(-1, min(1, turn.value)); left != 0 && err == nil; left -= sign {
			err = d.report(event{turn.kind, turn.code, sign})
		}
	}
	return err
}
