package vm

import (
	"fmt"
	"os"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/guest"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
	"github.com/syl-tools/syl/tools/syl-qmp/machine"
)

// Power is how the guest is.
type Power struct {
	Status machine.Status `json:"status,omitempty"`
	Effect wire.Effect    `json:"effect,omitempty"`
}

// Report says how the guest is.
func (v *VM) Report(c *tool.Call, _ *OnVM) (*Opened, error) {
	status, err := v.Status(c)
	if err != nil {
		return nil, err
	}
	return &Opened{v.identity.Load().Name, Power{Status: status}}, nil
}

// bring takes the guest to a status, by the change that ways has for the one that it is in, and reads it back.
func (v *VM) bring(c *tool.Call, goal machine.Status, way func(machine.Status) (machine.Change, error)) (*Power, error) {
	c.Observe()
	status, err := v.Status(c)
	if err != nil {
		return nil, err
	} else if status == goal {
		return &Power{status, wire.EffectNone}, nil
	}
	change, err := way(status)
	if err == nil {
		err = c.Dispatch()
	}
	if err == nil {
		err = settled(v.Change(c, change))
	}
	if err != nil {
		return nil, err
	}
	err = guest.Await(c, func() (bool, error) {
		now, err := v.Status(c)
		if err == nil {
			status = now
		}
		return status == goal, err
	})
	if change == machine.PressPower && wire.HasCode(err, wire.CodeTimeout) {
		return &Power{Status: status}, tool.Proven(wire.Errorf(wire.CodeTimeout, "the power button was pressed, but at the timeout the guest was still %s", status).
			WithHint("it may yet shut down; force cuts the power"))
	} else if err != nil {
		return nil, fmt.Errorf("the guest is not known to be %s: %w", goal, err)
	}
	v.console.reopen(c, v)
	return &Power{status, wire.EffectVerified}, nil
}

func resumption(status machine.Status) (machine.Change, error) {
	switch status {
	case machine.Off:
		return 0, notRunning(status)
	case machine.Suspended:
		return machine.Wake, nil
	}
	return machine.Resume, nil
}

// Start makes the guest run, whether it is off or paused.
func (v *VM) Start(c *tool.Call, _ *OnVM) (*Power, error) {
	return v.bring(c, machine.Running, func(status machine.Status) (machine.Change, error) {
		if status != machine.Off {
			return resumption(status)
		}
		if direct, ok := v.Machine.(*machine.Direct); ok {
			if _, err := direct.RunState(c); err != nil {
				return 0, wire.AsError(err).WithHint("only a QEMU with -no-shutdown outlasts its guest: start QEMU again, or close and boot")
			}
		}
		return machine.Start, nil
	})
}

// Resume lets a paused or sleeping guest go on.
func (v *VM) Resume(c *tool.Call, _ *OnVM) (*Power, error) {
	return v.bring(c, machine.Running, resumption)
}

func ifRunning(change machine.Change) func(machine.Status) (machine.Change, error) {
	return func(status machine.Status) (machine.Change, error) {
		if status != machine.Running {
			return 0, notRunning(status)
		}
		return change, nil
	}
}

// Pause stops the guest's processors.
func (v *VM) Pause(c *tool.Call, _ *OnVM) (*Power, error) {
	return v.bring(c, machine.Paused, ifRunning(machine.Pause))
}

// ShutdownRequest turns the guest off.
type ShutdownRequest struct {
	Force bool `json:"force,omitempty" help:"Cut the power, without asking the guest"`
}

// Assess tells policy of the forced kind.
func (r *ShutdownRequest) Assess(c *tool.Call) (tool.Risk, error) {
	if r.Force {
		return Destroying{}.Assess(c)
	}
	return OnVM{}.Assess(c)
}

// Shutdown returns once the guest is off.
func (v *VM) Shutdown(c *tool.Call, r *ShutdownRequest) (*Power, error) {
	if r.Force {
		return v.bring(c, machine.Off, func(machine.Status) (machine.Change, error) { return machine.CutPower, nil })
	}
	return v.bring(c, machine.Off, ifRunning(machine.PressPower))
}

// Reset presses the reset button.
func (v *VM) Reset(c *tool.Call, _ *Destroying) (*Power, error) {
	c.Observe()
	status, err := v.Status(c)
	if err == nil && status == machine.Off {
		err = notRunning(status)
	}
	if err == nil {
		err = c.Dispatch()
	}
	if err == nil {
		err = settled(v.Change(c, machine.Reset))
	}
	if err == nil {
		status, err = v.Status(c)
	}
	if err != nil {
		return nil, err
	}
	return &Power{Status: status}, nil
}

// SurveySpec is the keeper's op behind reconcile.
var SurveySpec = tool.Spec{Name: "survey", Kind: wire.Read, Internal: true}

// Surveyed is how the guest is, and its screen if it has one.
type Surveyed struct {
	Status machine.Status `json:"status"`
	screen.Picture
}

// SurveyRequest says whether the caller may use the guest agent, to remove what a broken push left.
type SurveyRequest struct {
	Tidy bool `json:"tidy"`
}

// Survey is answered only after whatever QEMU was sent before it.
func (v *VM) Survey(c *tool.Call, r *SurveyRequest) (*Surveyed, error) {
	c.Observe()
	status, err := v.Status(c)
	if err != nil {
		return nil, err
	}
	if r.Tidy && status == machine.Running {
		v.tidy(c)
	}
	surveyed := &Surveyed{Status: status}
	if status == machine.Off {
		return surveyed, nil
	}
	if picture, err := v.Shot(c, &ShotRequest{}); err == nil {
		surveyed.Picture = *picture
	} else if !wire.HasCode(err, wire.CodeRefused) { // as for a machine without a screen
		return nil, err
	}
	return surveyed, nil
}

// Reconciled is how the guest is, and what was in doubt before.
type Reconciled struct {
	Surveyed
	guest.Cleared
}

// Reconcile accepts the guest as it is now.
func Reconcile(c *tool.Call, _ *OnVM) (*Reconciled, error) {
	result := &Reconciled{Cleared: guest.Clearing(c)}
	if err := c.Ask(SurveySpec, SurveyRequest{os.Getenv(guest.ExecGate) == "1"}, &result.Surveyed); err != nil {
		return nil, err
	}
	return result, nil
}
