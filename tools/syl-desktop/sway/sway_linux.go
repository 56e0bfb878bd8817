// Package sway is the backend for sway: pixels, input and clipboard by the wlroots protocols, and windows
// by sway's own socket.
package sway

import (
	"context"
	"errors"

	"github.com/syl-tools/syl/tools/internal/wayland"
	"github.com/syl-tools/syl/tools/syl-desktop/backend"
)

// Connect takes the paths of sway's two sockets.
func Connect(ctx context.Context, display, socket string) (*backend.Backend, error) {
	conn, err := wayland.Dial(ctx, display)
	if err != nil {
		return nil, err
	}
	control := &ipc{path: socket}
	outputs, screenErr := conn.Screen()
	pointer, pointerErr := conn.Pointer()
	keyboard, keyboardErr := conn.Keyboard()
	clipboard, clipboardErr := conn.Clipboard()
	if err := errors.Join(screenErr, pointerErr, keyboardErr, clipboardErr, conn.Sync(ctx)); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return &backend.Backend{
		Name: "sway", Screen: screen{outputs}, Windows: windows{control}, Pointer: pointer, Keyboard: keyboard, Clipboard: clipboard,
		Close: func() error {
			control.close()
			return conn.Close()
		},
	}, nil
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
