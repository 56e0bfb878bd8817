package browser

import (
	"cmp"
	"errors"
	"strings"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp/device"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

// emulated is what every tab of the session poses as.
type emulated struct {
	device.Info
	scheme string
}

// defaultDevice fits every model provider's image limit without resizing.
var defaultDevice = emulated{Info: device.Info{Name: "desktop", Width: 1280, Height: 720, Scale: 1}}

func (e emulated) apply(s devtools.Session) []devtools.Ack {
	return []devtools.Ack{
		devtools.Send(s, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: e.Width, Height: e.Height, DeviceScaleFactor: e.Scale, Mobile: e.Mobile}),
		devtools.Send(s, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: e.Touch}),
		devtools.Send(s, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: e.UserAgent}),
		devtools.Send(s, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: e.scheme}}}),
	}
}

// findDevice looks a name up among chromedp's devices, in any letter case.
func findDevice(name string) (device.Info, error) {
	if strings.EqualFold(name, defaultDevice.Name) {
		return defaultDevice.Info, nil
	}
	names := []string{defaultDevice.Name}
	for d := device.Reset + 1; d <= device.MotoG4landscape; d++ {
		if strings.EqualFold(d.String(), name) {
			return d.Device(), nil
		}
		if !strings.HasSuffix(d.String(), "landscape") {
			names = append(names, d.String())
		}
	}
	return device.Info{}, wire.Errorf(wire.CodeNotFound, "there is no such device").WithHint(`one of these, with " landscape" if need be: %s`, strings.Join(names, ", "))
}

// EmulateRequest changes the viewport or the device.
type EmulateRequest struct {
	Device string `json:"device" syl:"arg,log" help:"Such as Pixel 5, or desktop"`
	Width  int64  `json:"width" min:"100" max:"8192" syl:"rare" help:"Of the viewport, in CSS pixels"`
	Height int64  `json:"height" min:"100" max:"8192" syl:"rare" help:"With width"`
	Scheme string `json:"color_scheme" enum:"light,dark" syl:"rare" help:"The colours that the user prefers"`
	onPage
	afterwards
}

// Validate asks for something to change.
func (r *EmulateRequest) Validate() (err error) {
	if r.Device != "" {
		_, err = findDevice(r.Device)
	} else if r.Width == 0 && r.Height == 0 && r.Scheme == "" {
		err = errors.New("give device, width, height or color_scheme")
	}
	return err
}

// Emulate applies to every tab, and to those to come.
func (b *Browser) Emulate(c *tool.Call, r *EmulateRequest) (*Shown, error) {
	return b.act(c, r.afterwards, func(a *action) error {
		if err := a.baseline(); err != nil {
			return err
		}
		if err := a.dispatch(); err != nil {
			return err
		}
		var acks []devtools.Ack
		a.locked(func() {
			d := &a.device
			if named, err := findDevice(r.Device); err == nil {
				d.Info = named
			}
			d.Width, d.Height, d.scheme = cmp.Or(r.Width, d.Width), cmp.Or(r.Height, d.Height), cmp.Or(r.Scheme, d.scheme)
			for _, t := range a.tabs {
				if t == a.tab {
					acks = d.apply(t.session)
				} else if t.driven {
					d.apply(t.session)
				}
			}
		})
		if err := devtools.All(a.ctx, acks...); err != nil {
			return err
		}
		a.certain = wire.EffectUnknown
		return delivered(a.before.doc.send("painted").into(a.ctx, nil))
	})
}
