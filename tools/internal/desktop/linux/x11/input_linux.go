package x11

import (
	"context"
	"errors"
	"image"
	"math"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/desktop/linux/login"
	"github.com/syl-tools/syl/tools/internal/ui/keys"
)

// codeOffset is what X adds to an evdev code.
const codeOffset = 8

// fake sends a press, or the release whose event follows it in number.
func (x *server) fake(press byte, detail int, down bool) {
	if !down {
		press++
	}
	xtest.FakeInput(x.conn, press, byte(detail), 0, x.root, 0, 0, 0)
}

// Release lets go of all that XTEST holds. A person's own keys stay as they are.
func Release(ctx context.Context, s login.Session) error {
	conn, err := dial(s)
	if err != nil {
		return err
	}
	defer conn.Close()
	x := &server{conn: conn}
	for _, button := range buttons {
		x.fake(xproto.ButtonPress, button, false)
	}
	for code := codeOffset; code < 256; code++ {
		x.fake(xproto.KeyPress, code, false)
	}
	return x.sync(ctx)
}

type pointer struct{ *server }

func (p pointer) Move(ctx context.Context, x, y float64, _ image.Rectangle) error {
	xtest.FakeInput(p.conn, xproto.MotionNotify, 0, 0, p.root, int16(math.Floor(x)), int16(math.Floor(y)), 0)
	return p.sync(ctx)
}

var buttons = map[int]int{0x110: 1, 0x111: 3, 0x112: 2, 0x113: 8, 0x114: 9}

func (p pointer) Button(ctx context.Context, code int, down bool) error {
	p.fake(xproto.ButtonPress, buttons[code], down)
	return p.sync(ctx)
}

func (p pointer) Scroll(ctx context.Context, dx, dy int) error {
	const up = 4 // and then down, left and right
	for i, notches := range []int{-dy, dy, -dx, dx} {
		for range notches {
			p.fake(xproto.ButtonPress, up+i, true)
			p.fake(xproto.ButtonPress, up+i, false)
		}
	}
	return p.sync(ctx)
}

func (p pointer) locate(ctx context.Context) (image.Point, error) {
	reply, err := within(ctx, xproto.QueryPointer(p.conn, p.root).Reply)
	if err != nil {
		return image.Point{}, err
	}
	return image.Pt(int(reply.RootX), int(reply.RootY)), nil
}

// keyboard reads the layout by XKB, for which the library has no package.
type keyboard struct {
	*server
	xkb byte
}

func (x *server) newKeyboard() (*backend.Typist, error) {
	const name, useExtension = "XKEYBOARD", 0
	extension, err := xproto.QueryExtension(x.conn, uint16(len(name)), name).Reply()
	if err != nil || !extension.Present {
		return nil, errors.Join(err, errors.New("it has no XKB"))
	}
	k := keyboard{x, extension.MajorOpcode}
	if _, err := k.request(useExtension, 1, 0); err != nil {
		return nil, err
	}
	return &backend.Typist{
		Layout: func(ctx context.Context) (keys.Layout, error) { return within(ctx, k.layout) },
		Send: func(ctx context.Context, events []keys.Event) error {
			for _, e := range events {
				x.fake(xproto.KeyPress, e.Code+codeOffset, e.Down)
			}
			return x.sync(ctx)
		},
	}, nil
}

func (k keyboard) request(opcode byte, words ...uint16) ([]byte, error) {
	message := make([]byte, 4+2*len(words))
	message[0], message[1] = k.xkb, opcode
	for i, word := range append([]uint16{uint16(len(message) / 4)}, words...) {
		xgb.Put16(message[2+2*i:], word)
	}
	cookie := k.conn.NewCookie(true, true)
	k.conn.NewRequest(message, cookie)
	return cookie.Reply()
}

// layout is that of the XTEST keyboard, which can differ from the person's, in the group that is active.
func (k keyboard) layout() (keys.Layout, error) {
	const getState, getMap, coreKeyboard, testKeyboard, keysyms, headerSize = 4, 8, 0x100, 5, 2, 40
	state, stateErr := k.request(getState, coreKeyboard, 0)
	table, tableErr := k.request(getMap, testKeyboard, keysyms, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
	if err := errors.Join(stateErr, tableErr); err != nil || len(table) < headerSize {
		return keys.Layout{}, errors.Join(errors.New("the X server gave no keymap"), err)
	}
	locked, group := state[11], int(state[12])
	levels := map[int][]uint32{}
	for code, rest := int(table[17]), table[headerSize:]; len(rest) >= 8; code++ {
		groups, width, count := int(rest[4]&0xf), int(rest[5]), int(xgb.Get16(rest[6:]))
		for level := 0; groups > 0 && level < width; level++ {
			levels[code-codeOffset] = append(levels[code-codeOffset], xgb.Get32(rest[8+4*(group%groups*width+level):]))
		}
		rest = rest[8+4*count:]
	}
	layout := keys.NewLayout(levels)
	layout.CapsLock = locked&xproto.ModMaskLock != 0
	return layout, nil
}
