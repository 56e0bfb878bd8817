package tab

import (
	"context"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp/device"

	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

// Device is what every tab of the session poses as.
type Device struct {
	device.Info
	// ColorScheme is the one that the user prefers, if any.
	ColorScheme string
}

// Desktop is the device of a browser without a window. It fits every model provider's image limit without resizing.
var Desktop = device.Info{Name: "desktop", Width: 1280, Height: 720, Scale: 1}

func (d Device) apply(s devtools.Session) []devtools.Ack {
	return []devtools.Ack{
		devtools.Send(s, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: d.Width, Height: d.Height, DeviceScaleFactor: d.Scale, Mobile: d.Mobile}),
		devtools.Send(s, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: d.Touch}),
		devtools.Send(s, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: d.UserAgent}),
		devtools.Send(s, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: d.ColorScheme}}}),
	}
}

// Emulate changes the device of every tab, and of those to come. It waits only for this one.
func (t *Tab) Emulate(ctx context.Context, change func(*Device)) error {
	s := t.set
	var acks []devtools.Ack
	s.locked(func() {
		change(&s.device)
		for _, other := range s.tabs {
			if other == t {
				acks = s.device.apply(t.Session)
			} else if other.driven {
				s.device.apply(other.Session)
			}
		}
	})
	return devtools.All(ctx, acks...)
}
