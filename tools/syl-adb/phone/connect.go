package phone

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/syl-tools/syl/lib/sys/lock"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/guest"
	"github.com/syl-tools/syl/tools/syl-adb/adb"
)

// The keeper's ops behind devices, connect, ready and every assessment.
var (
	IdentifySpec = tool.Spec{Name: "identify", Kind: wire.Read, Internal: true, Constant: true}
	BindSpec     = tool.Spec{Name: "bind", Kind: wire.Read, Internal: true, Opens: true}
)

// Identity is which device a session has.
type Identity struct {
	Device  adb.Device `json:"device"`
	Model   string     `json:"model"`
	Android string     `json:"android"`
	SDK     int        `json:"sdk"`
}

// Identify says which device the session has.
func (p *Phone) Identify(*tool.Call, *tool.None) (*Identity, error) {
	if identity := p.bound.Load(); identity != nil {
		return identity, nil
	}
	return nil, errNoDevice
}

// Only the server gives out such a serial. Whatever else there is may be somebody's phone.
var emulatorSerial = regexp.MustCompile(`^emulator-\d+$`)

func riskOf(serial string) tool.Risk {
	risk := tool.Risk{Resource: "android:" + serial}
	if !emulatorSerial.MatchString(serial) {
		risk.Gates = []string{"SYL_ALLOW_REAL"}
	}
	return risk
}

// OnDevice is embedded in every request that works on the session's device.
type OnDevice struct{}

// Assess names the device as what a doubt would taint, and gates one that is no emulator.
func (OnDevice) Assess(c *tool.Call) (tool.Risk, error) {
	var identity Identity
	err := c.Ask(IdentifySpec, tool.None{}, &identity)
	if wire.HasCode(err, wire.CodeNotFound) {
		err = wire.AsError(err).WithHint("open it with connect")
	}
	return riskOf(identity.Device.Serial), err
}

// physical reports whether a risk from OnDevice is that of a real device.
func physical(risk tool.Risk) bool { return slices.Contains(risk.Gates, "SYL_ALLOW_REAL") }

// ConnectRequest chooses a device.
type ConnectRequest struct {
	Device string `json:"device,omitempty" syl:"arg,log" help:"A serial, or HOST:PORT; by default ANDROID_SERIAL or the only device"`

	chosen adb.Device
}

// Validate refuses what the server would read as something else.
func (r *ConnectRequest) Validate() error {
	if r.Device = strings.TrimSpace(r.Device); len(r.Device) > 255 || wire.Printable(r.Device) != r.Device || strings.HasPrefix(r.Device, "emu:") {
		return fmt.Errorf("%.40q is neither a serial nor HOST:PORT", r.Device)
	}
	return nil
}

// Assess settles which device is meant, so that the gate comes before any word to it.
func (r *ConnectRequest) Assess(c *tool.Call) (risk tool.Risk, err error) {
	var held Identity
	if r.Device == "" && c.Ask(IdentifySpec, tool.None{}, &held) == nil {
		r.chosen = held.Device
	} else if r.chosen, err = choose(c, cmp.Or(r.Device, tool.Setting("ANDROID_SERIAL"))); err != nil {
		return risk, err
	}
	risk = riskOf(r.chosen.Serial)
	risk.ReadOnly = true
	return risk, nil
}

func choose(c *tool.Call, serial string) (adb.Device, error) {
	server, err := adb.Locate()
	if err != nil || serial != "" {
		return adb.Device{Server: server, Serial: serial}, err
	}
	devices, err := server.Devices(c)
	switch {
	case err != nil:
		return adb.Device{}, err
	case len(devices) == 0:
		return adb.Device{}, wire.Errorf(wire.CodeNotFound, "the adb server has no device").WithHint("plug one in, start an emulator, or give HOST:PORT")
	case len(devices) > 1:
		return adb.Device{}, wire.Errorf(wire.CodeAmbiguous, "there are %d devices", len(devices)).WithHint("name one of: %s", serials(devices))
	}
	return adb.Device{Server: server, Serial: devices[0].Serial}, nil
}

func serials(devices []adb.Listed) string {
	var names []string
	for _, d := range devices {
		names = append(names, fmt.Sprintf("%s (%s)", d.Serial, d.State))
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

// Connected is the session's device.
type Connected struct {
	Serial  string `json:"serial"`
	Model   string `json:"model"`
	Android string `json:"android"`
	SDK     int    `json:"sdk"`
}

// state returns what the server says of the chosen device: nil if it takes commands.
func (r *ConnectRequest) state(c *tool.Call) error {
	devices, err := r.chosen.Devices(c)
	i := slices.IndexFunc(devices, func(d adb.Listed) bool { return d.Serial == r.chosen.Serial })
	switch {
	case err != nil:
		return err
	case i < 0:
		return wire.Errorf(wire.CodeNotFound, "there is no device %s", r.chosen.Serial).WithHint("the devices are: %s", serials(devices))
	case devices[i].State != adb.Ready:
		return adb.Unready(r.chosen.Serial, devices[i].State)
	}
	return nil
}

func (r *ConnectRequest) bind(c *tool.Call) (*Connected, error) {
	var identity Identity
	if err := c.Ask(BindSpec, r.chosen, &identity); err != nil {
		return nil, err
	}
	return &Connected{identity.Device.Serial, identity.Model, identity.Android, identity.SDK}, nil
}

// Connect gives the session a device, after having the server connect to it if it is on the network.
func Connect(c *tool.Call, r *ConnectRequest) (*Connected, error) {
	err := r.state(c)
	if _, _, bad := net.SplitHostPort(r.chosen.Serial); bad == nil && wire.HasCode(err, wire.CodeNotFound) {
		if err = r.chosen.Connect(c, r.chosen.Serial); err == nil {
			err = r.state(c)
		}
	}
	if err != nil {
		return nil, err
	}
	return r.bind(c)
}

// ReadyRequest chooses a device that need not be there yet.
type ReadyRequest struct{ ConnectRequest }

// Assess waits for a first device if none is named, as only then is it known which gate applies.
func (r *ReadyRequest) Assess(c *tool.Call) (risk tool.Risk, err error) {
	waited := guest.Await(c, func() (bool, error) {
		risk, err = r.ConnectRequest.Assess(c)
		return c.Err() == nil && !wire.HasCode(err, wire.CodeNotFound), nil
	})
	if waited != nil {
		return risk, fmt.Errorf("no device appeared: %w", waited)
	}
	return risk, err
}

// Ready is Connect for a device that may still have to appear, be authorised or finish booting.
func Ready(c *tool.Call, r *ReadyRequest) (*Connected, error) {
	var obstacle error
	err := guest.Await(c, func() (bool, error) {
		err := r.state(c)
		if err == nil {
			var booted answer
			if booted, err = run(c, r.chosen, adb.Command{Line: "getprop sys.boot_completed"}); err == nil && booted.text() != "1" {
				err = wire.Errorf(adb.CodeOffline, "%s has not finished booting", r.chosen.Serial)
			}
		}
		if transportFault(err) || wire.HasCode(err, wire.CodeNotFound) || wire.HasCode(err, adb.CodeUnauthorized) {
			obstacle = err
			return false, nil
		}
		return true, err
	})
	if wire.HasCode(err, wire.CodeTimeout) && obstacle != nil {
		return nil, wire.Errorf(wire.CodeTimeout, "at the timeout, %v", obstacle)
	} else if err != nil {
		return nil, err
	}
	return r.bind(c)
}

// Bind makes a device the session's.
func (p *Phone) Bind(c *tool.Call, device *adb.Device) (*Identity, error) {
	var properties answer
	err := retrying(c, func() (err error) {
		if err = device.Check(c); err == nil {
			properties, err = run(c, *device, adb.Command{Line: "getprop ro.build.version.sdk; getprop ro.build.version.release; getprop ro.product.model"})
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	lines := append(strings.Split(properties.text(), "\n"), "", "")
	identity := &Identity{Device: *device, Android: lines[1], Model: lines[2]}
	if identity.SDK, err = strconv.Atoi(lines[0]); err != nil {
		return nil, properties.refusal("getprop")
	}

	p.binding.Lock()
	defer p.binding.Unlock()
	if held := p.bound.Load(); held == nil {
		// A lease is a session's, so it means nothing unless a device has only one. The kernel frees this name.
		if p.claim, err = lock.Machine(fmt.Sprintf("syl-android-%.12x", sha256.Sum256(fmt.Append(nil, *device)))); err != nil {
			return nil, wire.Errorf(wire.CodeBusy, "another session has %s", device.Serial).WithHint("use that session or close it; devices names it")
		}
	} else if held.Device != *device {
		return nil, wire.Errorf(wire.CodeBusy, "this session has %s", held.Device.Serial).WithHint("close it, or name another session")
	}
	p.bound.Store(identity)
	return identity, nil
}

// Listing is the server's devices.
type Listing struct {
	Devices []Listed `json:"devices"`
}

// Listed is a device, and the session that has it.
type Listed struct {
	adb.Listed
	Session string `json:"session,omitempty"`
}

// Devices lists the server's devices.
func Devices(c *tool.Call, _ *tool.None) (*Listing, error) {
	server, err := adb.Locate()
	if err != nil {
		return nil, err
	}
	devices, err := server.Devices(c)
	if err != nil {
		return nil, err
	}
	sessions, err := tool.Sessions[Identity](c, IdentifySpec)
	listing := &Listing{Devices: []Listed{}}
	for _, device := range devices {
		listed := Listed{Listed: device}
		for _, s := range sessions {
			if s.Status != nil && s.Status.Device == (adb.Device{Server: server, Serial: device.Serial}) {
				listed.Session = s.Session
			}
		}
		listing.Devices = append(listing.Devices, listed)
	}
	return listing, err
}
