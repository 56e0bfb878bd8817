package vm

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-qmp/machine"
)

// Named is embedded in a request about one snapshot.
type Named struct {
	Name string `json:"name" syl:"arg,required,log" help:"The snapshot"`
}

// Validate refuses a name that QEMU would cut short, or that libvirt would not quote or could not give its file.
func (r *Named) Validate() error {
	if r.Name = strings.TrimSpace(r.Name); r.Name == "" || len(r.Name) > 128 || wire.Printable(r.Name) != r.Name || r.Name[0] == '.' || strings.ContainsAny(r.Name, `/\"`) {
		return errors.New(`a snapshot's name is one line of at most 128 bytes, without /, \, " or a leading dot`)
	}
	return nil
}

// likeAnID matches what QEMU may also have numbered a snapshot, which the timestamps that virsh names them by are not.
var likeAnID = regexp.MustCompile(`^[0-9]{1,6}$`)

// checkLoadable refuses a name that could load another snapshot: QEMU looks among the IDs first, and says nothing.
func (r *Named) checkLoadable() error {
	if likeAnID.MatchString(r.Name) {
		return wire.Errorf(wire.CodeInvalid, "QEMU would take the name %s for the ID of another snapshot", r.Name).WithHint("use names with a letter, such as v%s", r.Name)
	}
	return nil
}

// SaveRequest makes a snapshot.
type SaveRequest struct {
	OnVM
	Named
}

// SnapshotRequest reverts to a snapshot, or deletes it.
type SnapshotRequest struct {
	Destroying
	Named
}

// Snapshots is a guest's snapshots.
type Snapshots struct {
	Snapshots []machine.Snapshot `json:"snapshots"`
}

// ListSnapshots lists them.
func (v *VM) ListSnapshots(c *tool.Call, _ *OnVM) (*Snapshots, error) {
	if _, err := v.Status(c); err != nil {
		return nil, err
	}
	all, err := v.Snapshots(c)
	if err != nil {
		return nil, err
	}
	return &Snapshots{all}, nil
}

// lookUp returns a snapshot, or an error of the code not_found.
func (v *VM) lookUp(c *tool.Call, name string) (machine.Snapshot, error) {
	listed, err := v.ListSnapshots(c, nil)
	if err != nil {
		return machine.Snapshot{}, err
	}
	var names []string
	for _, s := range listed.Snapshots {
		names = append(names, s.Name)
	}
	if i := slices.Index(names, name); i >= 0 {
		return listed.Snapshots[i], nil
	}
	return machine.Snapshot{}, wire.Errorf(wire.CodeNotFound, "there is no snapshot %q", name).WithHint("the snapshots are %q", names)
}

func (v *VM) verified(c *tool.Call) (*Power, error) {
	c.Observe()
	status, err := v.Status(c)
	if err != nil {
		return nil, err
	}
	return &Power{status, wire.EffectVerified}, nil
}

// Snapshot saves the guest under a new name. QEMU would replace an old one, and lose both if it then failed.
func (v *VM) Snapshot(c *tool.Call, r *SaveRequest) (*Power, error) {
	if err := r.checkLoadable(); err != nil {
		return nil, err
	}
	if _, err := v.lookUp(c, r.Name); err == nil {
		return nil, wire.Errorf(wire.CodeInvalid, "there is a snapshot %q already", r.Name).WithHint("choose another name, or delete it first")
	} else if !wire.HasCode(err, wire.CodeNotFound) {
		return nil, err
	}
	if err := c.Dispatch(); err != nil {
		return nil, err
	}
	if err := v.Save(c, r.Name); err != nil {
		return nil, settled(err)
	}
	if _, err := v.lookUp(c, r.Name); err != nil {
		return nil, err
	}
	return v.verified(c)
}

// Revert takes the guest back to a snapshot. One that fails may have restored some disks and not others,
// so it leaves the guest in doubt.
func (v *VM) Revert(c *tool.Call, r *SnapshotRequest) (*Power, error) {
	snapshot, err := v.lookUp(c, r.Name)
	if err = cmp.Or(err, r.checkLoadable()); err != nil {
		return nil, err
	}
	if _, direct := v.Machine.(*machine.Direct); direct && !snapshot.Memory {
		return nil, wire.Errorf(wire.CodeUnavailable, "%q holds no memory, so a running QEMU cannot load it", r.Name).WithHint("end QEMU, and use qemu-img snapshot -a")
	}
	if err := c.Dispatch(); err != nil {
		return nil, err
	}
	if err := v.Load(c, snapshot); err != nil {
		return nil, fmt.Errorf("the revert is not known to have happened, and the guest may be left paused: %w", err)
	}
	v.console.reopen(c, v)
	return v.verified(c)
}

// DeleteSnapshot deletes a snapshot, and leaves the guest as it is.
func (v *VM) DeleteSnapshot(c *tool.Call, r *SnapshotRequest) (*Power, error) {
	_, err := v.lookUp(c, r.Name)
	if err == nil {
		err = c.Dispatch()
	}
	if err == nil {
		err = settled(v.Delete(c, r.Name))
	}
	if err != nil {
		return nil, err
	}
	if _, err := v.lookUp(c, r.Name); err == nil {
		return nil, tool.Proven(wire.Errorf(wire.CodeRefused, "%q is still there", r.Name))
	} else if !wire.HasCode(err, wire.CodeNotFound) {
		return nil, err
	}
	return v.verified(c)
}
