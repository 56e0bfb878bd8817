package uinput

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/syl-tools/syl/lib/frame"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/ui/keys"
)

const (
	framebuffer, terminal = "/dev/fb0", "/dev/tty0"
	// glance is how often a screen that reports no damage is looked at.
	glance = 50 * time.Millisecond
)

// Console is the seat of a machine without a compositor: the kernel's framebuffer and keymap.
type Console struct {
	mu          sync.Mutex
	last, spare []byte
	pixels      *image.RGBA
}

// CheckConsole says why the console cannot be seen.
func CheckConsole() error {
	if err := errors.Join(unix.Access(framebuffer, unix.R_OK), unix.Access(terminal, unix.R_OK|unix.W_OK)); err != nil {
		return wire.Errorf(wire.CodeUnavailable, "no graphical session was found, and %s and %s cannot be used in its place", framebuffer, terminal).
			WithHint("run syl as the user who is logged in at the screen")
	}
	return nil
}

func ask(f *os.File, request uintptr, answer unsafe.Pointer) error {
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, f.Fd(), request, uintptr(answer)); errno != 0 {
		return fmt.Errorf("%s: %w", f.Name(), errno)
	}
	return nil
}

// Grab reads the framebuffer.
func (c *Console) Grab(context.Context) ([]backend.Output, <-chan struct{}, error) {
	const getShape, getLayout = 0x4600, 0x4602
	var shape struct {
		width, height, _, _, left, top, depth, _, redShift uint32
		_                                                  [31]uint32
	}
	var layout struct {
		_      [16]byte
		_      uintptr
		_      [6]uint32
		stride uint32
		_      [32]byte
	}
	f, err := os.Open(framebuffer)
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	if err := errors.Join(ask(f, getShape, unsafe.Pointer(&shape)), ask(f, getLayout, unsafe.Pointer(&layout))); err != nil {
		return nil, nil, err
	}
	if shape.depth != 32 {
		return nil, nil, wire.Errorf(wire.CodeUnavailable, "the framebuffer has %d bits a pixel, not 32", shape.depth)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if size := int(layout.stride * shape.height); len(c.spare) != size {
		c.spare = make([]byte, size)
	}
	if _, err := f.ReadAt(c.spare, int64(shape.top*layout.stride)); err != nil {
		return nil, nil, err
	}
	if !bytes.Equal(c.spare, c.last) {
		c.last, c.spare, c.pixels = c.spare, c.last, image.NewRGBA(image.Rect(0, 0, int(shape.width), int(shape.height)))
		for y := range int(shape.height) {
			frame.Opaque(c.pixels.Pix[y*c.pixels.Stride:], c.last[y*int(layout.stride)+4*int(shape.left):][:4*shape.width], shape.redShift != 0)
		}
	}
	damaged := make(chan struct{})
	time.AfterFunc(glance, func() { close(damaged) })
	return []backend.Output{{Name: "console", Area: c.pixels.Rect, Pixels: c.pixels}}, damaged, nil
}

// Layout reads the keymap that the kernel has loaded.
func (*Console) Layout(context.Context) (keys.Layout, error) {
	const getEntry, getLocks, capsLock = 0x4b46, 0x4b64, 4
	const latin, letter, altGr, unicodeMark = 0, 11, 0x0701, 0xf000
	f, err := os.OpenFile(terminal, os.O_RDONLY|unix.O_NOCTTY, 0)
	if err != nil {
		return keys.Layout{}, err
	}
	defer f.Close()
	levels := map[int][]uint32{}
	for code := range 128 {
		for table := range 3 { // plain, Shift and AltGr
			entry := struct {
				table, code uint8
				value       uint16
			}{uint8(table), uint8(code), 0}
			if err := ask(f, getEntry, unsafe.Pointer(&entry)); err != nil {
				return keys.Layout{}, err
			}
			var keysym uint32
			switch kind := entry.value >> 8; {
			case kind == latin || kind == letter:
				keysym = uint32(entry.value & 0xff)
			case entry.value == altGr:
				keysym = keys.Level3Keysym
			case kind >= 0x10:
				keysym = keys.KeysymOf(rune(entry.value ^ unicodeMark))
			}
			levels[code] = append(levels[code], keysym)
		}
	}
	var locks uint8
	layout, err := keys.NewLayout(levels), ask(f, getLocks, unsafe.Pointer(&locks))
	layout.CapsLock = locks&capsLock != 0
	return layout, err
}

// Notice writes a line on the console, where nothing can be clicked.
func (*Console) Notice(context.Context, func(), func()) (image.Rectangle, func(), error) {
	say := func(text string) error {
		f, err := os.OpenFile(terminal, os.O_WRONLY|unix.O_NOCTTY, 0)
		if err != nil {
			return err
		}
		_, err = f.WriteString("\r\n\033[7m " + text + " \033[m\r\n")
		return errors.Join(err, f.Close())
	}
	return image.Rectangle{}, func() { _ = say("syl has left this console.") }, say("syl is using this console. Stop: Super+Ctrl+Escape")
}
