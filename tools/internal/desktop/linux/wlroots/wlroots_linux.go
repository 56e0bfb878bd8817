// Package wlroots gives a backend what a compositor offers by Wayland protocols: sway and Hyprland offer
// all but windows.
package wlroots

import (
	"context"
	"errors"
	"image"

	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/desktop/linux/notice"
	"github.com/syl-tools/syl/tools/internal/desktop/linux/wayland"
)

// TakesInput reports whether the compositor lets a client plug in a keyboard and a mouse.
func TakesInput(conn *wayland.Conn) bool {
	return conn.Offers("zwp_virtual_keyboard_manager_v1") && conn.Offers("zwlr_virtual_pointer_manager_v1")
}

// AddInput plugs them in.
func AddInput(b *backend.Backend, conn *wayland.Conn) error {
	pointer, pointerErr := conn.Pointer()
	keyboard, keyboardErr := conn.Keyboard()
	b.Pointer, b.Keyboard, b.OnInput = pointer, keyboard, conn.OnInput
	return errors.Join(pointerErr, keyboardErr)
}

// Release lets go of the buttons that a client which has died may have left down.
func Release(ctx context.Context, display string) error {
	const firstButton, lastButton = 0x110, 0x114
	conn, err := wayland.Dial(ctx, display)
	if err != nil {
		return err
	}
	defer conn.Close()
	pointer, err := conn.Pointer()
	for code := firstButton; code <= lastButton && err == nil; code++ {
		err = pointer.Button(ctx, code, false)
	}
	return err
}

// AddRest adds whichever of screen, clipboard and notice the compositor offers.
func AddRest(b *backend.Backend, conn *wayland.Conn) {
	b.Lost = conn.Lost()
	if outputs, err := conn.Screen(); err == nil {
		b.Screen = screen{outputs}
	}
	if clipboard, err := conn.Clipboard(); err == nil {
		b.Clipboard = clipboard
	}
	if banners, err := conn.Banners(); err == nil {
		b.Notice = func(ctx context.Context, stop, gone func()) (image.Rectangle, func(), error) {
			return banners.Show(ctx, notice.Picture(), stop, gone)
		}
	}
}

type screen struct{ *wayland.Screen }

func (s screen) Grab(ctx context.Context) ([]backend.Output, <-chan struct{}, error) {
	grabbed, damaged, err := s.Screen.Grab(ctx)
	outputs := make([]backend.Output, len(grabbed))
	for i, o := range grabbed {
		outputs[i] = backend.Output(o)
	}
	return outputs, damaged, err
}
