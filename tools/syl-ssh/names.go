package main

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/control"
	"github.com/syl-tools/syl/lib/sys/atomicfile"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-ssh/held"
	"github.com/syl-tools/syl/tools/syl-ssh/remote"
)

// A taint names an endpoint, and one machine can have many. So each write first records which machine its endpoint
// leads to, and is refused if a tainted endpoint of the same user led there too.

// identifier is one of the keeper's ways to learn which machine a route leads to.
type identifier = held.Op[tool.None, remote.Machine]

// machineRecord is the machine that an endpoint led to at its last write.
type machineRecord struct {
	V        int    `json:"v"`
	Endpoint string `json:"endpoint"`
	remote.Machine
}

func recordPath(c *tool.Call, endpoint string) string {
	return filepath.Join(c.StateRoot(), "ssh-machines", fmt.Sprintf("%.16x", sha256.Sum256([]byte(endpoint))))
}

func recordedMachine(c *tool.Call, endpoint string) (m remote.Machine, found bool) {
	var record machineRecord
	data, err := os.ReadFile(recordPath(c, endpoint))
	found = err == nil && json.Unmarshal(data, &record) == nil
	return record.Machine, found
}

// recordMachine syncs the record, as the taint that it will explain is synced too.
func recordMachine(c *tool.Call, endpoint string, m remote.Machine) error {
	path := recordPath(c, endpoint)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := atomicfile.Open(path, 0o600)
	if err != nil {
		return err
	}
	data, _ := json.Marshal(machineRecord{wire.Version, endpoint, m}) // of plain fields
	return file.WriteAll(data, file.ReplaceSynced)
}

// identify returns the host's machine, with what was recorded of it filling any gaps.
func (h *onHost) identify(c *tool.Call, how identifier) (remote.Machine, error) {
	now, err := how.Do(c, h.route, tool.None{})
	if err != nil {
		return remote.Machine{}, err
	}
	was, _ := recordedMachine(c, h.route.Endpoint())
	switch {
	case now.Install == "" && (now.Key == "" || now.Key == was.Key):
		return was, nil
	case now.Is(was):
		now.Key = cmp.Or(now.Key, was.Key)
	}
	return *now, nil
}

// otherTaints returns the taints of this user on other endpoints.
func (h *onHost) otherTaints() ([]control.Taint, error) {
	taints, err := control.Taints()
	return slices.DeleteFunc(taints, func(t control.Taint) bool {
		return t.Resource == h.route.Endpoint() || !strings.HasPrefix(t.Resource, "ssh://"+h.route.User+"@")
	}), err
}

func onMachine(c *tool.Call, taints []control.Taint, m remote.Machine) []control.Taint {
	return slices.DeleteFunc(taints, func(t control.Taint) bool {
		tainted, _ := recordedMachine(c, t.Resource)
		return !m.Is(tainted)
	})
}

// taintsUnderOtherNames returns what is in doubt on the host's machine, apart from its own endpoint.
func (h *onHost) taintsUnderOtherNames(c *tool.Call) ([]control.Taint, error) {
	taints, err := h.otherTaints()
	if err != nil || len(taints) == 0 {
		return nil, err
	}
	how := held.IdentifyIfAble
	if was, found := recordedMachine(c, h.route.Endpoint()); found && was.Install == "" {
		how = held.IdentifyByKey
	}
	m, err := h.identify(c, how)
	return onMachine(c, taints, m), err
}

// beforeWrite refuses a write to a machine that is tainted under another name. A read passes.
func (h *onHost) beforeWrite(c *tool.Call, how identifier) error {
	if c.Intent() == "" {
		return nil
	}
	m, err := h.identify(c, how)
	if err != nil {
		return err
	}
	if was, found := recordedMachine(c, h.route.Endpoint()); !found || was != m {
		if err := recordMachine(c, h.route.Endpoint(), m); err != nil {
			return fmt.Errorf("the action cannot be recorded, so it was not started: %w", err)
		}
	}
	taints, err := h.otherTaints()
	taints = onMachine(c, taints, m)
	if err != nil || len(taints) == 0 {
		return err
	}
	refusal := wire.AsError(taints[0].Refusal())
	refusal.Message = h.Host + " is the same machine as " + refusal.Message
	return refusal.WithHint("check what happened, then run: syl-ssh reconcile %s", h.Host)
}

// change runs a file step that writes on the host.
func change[Res any](c *tool.Call, h *onHost, step held.Op[held.Paths, Res], p held.Paths) (*Res, error) {
	if err := h.beforeWrite(c, held.IdentifyIfAble); err != nil {
		return nil, err
	}
	return step.Do(c, h.route, p)
}
