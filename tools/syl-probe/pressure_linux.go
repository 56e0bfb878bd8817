package main

import (
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/tools/internal/facts"
	"github.com/syl-tools/syl/tools/syl-probe/cgroup"
)

type pressureRequest struct {
	Cgroup string `json:"cgroup,omitempty" syl:"arg" help:"A cgroup; by default the whole machine"`
}

func pressure(_ *tool.Call, r *pressureRequest) (*facts.Pressure, error) {
	if r.Cgroup == "" {
		return cgroup.MachinePressure()
	}
	group, err := cgroup.Open(r.Cgroup)
	if err != nil {
		return nil, err
	}
	defer group.Close()
	return group.Pressure()
}
