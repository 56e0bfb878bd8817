// Package vm is one virtual machine as a session holds it, and the ops on it.
package vm

import (
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"github.com/syl-tools/syl/lib/sys/proc"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ocr"
	"github.com/syl-tools/syl/tools/syl-qmp/layout"
	"github.com/syl-tools/syl/tools/syl-qmp/machine"
)

const gate = "SYL_ALLOW_VM"

// VM is a session's machine.
type VM struct {
	// Machine and layout are set before identity, and ops other than attach and boot come only after that.
	machine.Machine
	layout   layout.Layout
	identity atomic.Pointer[Identity]

	session *tool.Session
	opening sync.Mutex
	claim   io.Closer
	qemu    *proc.Child

	// saving guards devicesHidden, and lets one request at a time save the devices.
	saving sync.Mutex
	// devicesHidden says that QEMU has refused to save the state of its devices.
	devicesHidden bool

	console console
	reader  ocr.Reader
}

// New returns a session that has no machine yet.
func New(session *tool.Session) tool.Driver { return &VM{session: session} }

// Close lets the machine go. A disposable one ends, and with it all that it wrote.
func (v *VM) Close() error {
	v.opening.Lock()
	defer v.opening.Unlock()
	if v.console.close(); v.Machine != nil {
		v.Machine.Close()
	}
	var err error
	if v.claim != nil {
		err = v.claim.Close()
	}
	if v.qemu != nil {
		err = errors.Join(err, v.qemu.Stop(0))
	}
	return err
}

// Identity is which machine a session has.
type Identity struct {
	// Name is a domain's, or the path of a socket or of a disk image.
	Name string `json:"name"`
	// Resource is what a doubt taints.
	Resource   string `json:"resource"`
	Disposable bool   `json:"disposable,omitempty"`
}

// IdentifySpec is the keeper's op behind list and every assessment.
var IdentifySpec = tool.Spec{Name: "identify", Kind: wire.Read, Internal: true, Constant: true}

// Identify says which machine the session has.
func (v *VM) Identify(*tool.Call, *tool.None) (*Identity, error) {
	if identity := v.identity.Load(); identity != nil {
		return identity, nil
	}
	return nil, errors.New("the session has no machine yet")
}

// Gated is embedded in a request that needs the gate and no session.
type Gated struct{}

// Assess names the gate.
func (Gated) Assess(*tool.Call) (tool.Risk, error) { return tool.Risk{Gates: []string{gate}}, nil }

// OnVM is embedded in every request that works on the session's machine.
type OnVM struct{}

// Assess names the gate, and the machine as what a doubt would taint.
func (OnVM) Assess(c *tool.Call) (tool.Risk, error) {
	var identity Identity
	err := c.Ask(IdentifySpec, tool.None{}, &identity)
	if os.Getenv(gate) != "1" { // which is the first thing to be told
		err = nil
	} else if wire.HasCode(err, wire.CodeNotFound) {
		err = wire.AsError(err).WithHint("open it with attach or boot")
	}
	return tool.Risk{Gates: []string{gate}, Resource: identity.Resource, Disposable: identity.Disposable}, err
}

// Destroying is OnVM for a request that throws away some of the guest's state, so that policy can tell.
type Destroying struct{}

// Assess gives the class.
func (Destroying) Assess(c *tool.Call) (tool.Risk, error) {
	risk, err := OnVM{}.Assess(c)
	risk.Class = "destructive"
	return risk, err
}

// settled marks a refusal as a known outcome. Any other error after dispatch is a lost acknowledgement.
func settled(err error) error {
	if wire.HasCode(err, wire.CodeRefused) {
		return tool.Proven(err)
	}
	return err
}

// running refuses a guest that could not act on anything.
func (v *VM) running(c *tool.Call) error {
	status, err := v.Status(c)
	if err != nil || status == machine.Running {
		return err
	}
	return notRunning(status)
}

func notRunning(status machine.Status) error {
	return wire.Errorf(wire.CodeUnavailable, "the guest is %s", status).WithHint("start makes it run")
}
