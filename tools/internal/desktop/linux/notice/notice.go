// Package notice tells a person that syl holds their desktop, and offers Stop.
package notice

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"

	"github.com/godbus/dbus/v5"

	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/lettering"
)

const (
	text       = "syl is using this desktop"
	name, path = "org.freedesktop.Notifications", "/org/freedesktop/Notifications"
)

// Picture is the notice for a desktop on which syl can draw. A click anywhere on it means Stop.
func Picture() *image.RGBA {
	const height, margin, size = 28, 12, 14
	amber, red := color.RGBA{255, 200, 60, 255}, color.RGBA{190, 20, 40, 255}
	label, button := lettering.Mask(text, size), lettering.Mask("Stop", size)
	split := label.Rect.Dx() + 2*margin
	picture := image.NewRGBA(image.Rect(0, 0, split+button.Rect.Dx()+2*margin, height))
	for _, part := range []struct {
		left       int
		mask       *image.Alpha
		paper, ink color.Color
	}{{0, label, amber, color.Black}, {split, button, red, color.White}} {
		draw.Draw(picture, picture.Rect.Add(image.Pt(part.left, 0)), image.NewUniform(part.paper), image.Point{}, draw.Src)
		corner := image.Pt(part.left+margin, (height-part.mask.Rect.Dy())/2)
		draw.DrawMask(picture, part.mask.Rect.Add(corner), image.NewUniform(part.ink), image.Point{}, part.mask, image.Point{}, draw.Over)
	}
	return picture
}

// Notification is the notice as an urgent notification that stays, even after its sender has died. So it tells
// shown the id, for Withdraw, and 0 once that is void.
func Notification(bus *dbus.Conn, shown func(id uint32)) backend.Notice {
	const critical = byte(2)
	server := bus.Object(name, path)
	_ = bus.AddMatchSignal(dbus.WithMatchInterface(name)) // a bus that fails this fails Notify too
	return func(ctx context.Context, stop, gone func()) (image.Rectangle, func(), error) {
		signals, hidden := make(chan *dbus.Signal, 16), make(chan struct{})
		bus.Signal(signals)
		var id uint32
		hints := map[string]dbus.Variant{"urgency": dbus.MakeVariant(critical), "resident": dbus.MakeVariant(true)}
		if err := server.CallWithContext(ctx, name+".Notify", 0, "syl", uint32(0), "input-mouse", text,
			"Super+Ctrl+Escape stops it too.", []string{"default", "Stop", "stop", "Stop"}, hints, int32(0)).Store(&id); err != nil {
			bus.RemoveSignal(signals)
			return image.Rectangle{}, nil, fmt.Errorf("no notification can be shown: %w", err)
		}
		shown(id)
		go func() {
			defer bus.RemoveSignal(signals)
			for {
				select {
				case s, open := <-signals:
					switch {
					case !open:
						return
					case len(s.Body) == 0 || s.Body[0] != any(id):
					case s.Name == name+".ActionInvoked":
						stop()
					case s.Name == name+".NotificationClosed":
						gone()
					}
				case <-hidden:
					return
				}
			}
		}()
		return image.Rectangle{}, func() {
			close(hidden)
			shown(0)
			server.Go(name+".CloseNotification", dbus.FlagNoReplyExpected, nil, id)
		}, nil
	}
}

// Withdraw takes down a notification whose Stop nobody would hear.
func Withdraw(ctx context.Context, bus *dbus.Conn, id uint32) error {
	return bus.Object(name, path).CallWithContext(ctx, name+".CloseNotification", dbus.FlagNoAutoStart, id).Err
}
