package main

import (
	"path/filepath"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/tools/internal/agent/timeline"
)

type reportRequest struct {
	Run   string `json:"run" syl:"arg,required,log" help:"The run, or the task that it is named after"`
	Out   string `json:"out" syl:"path" help:"The file; by default RUN.html"`
	Limit int    `json:"limit" default:"5000" min:"1" max:"100000" help:"How many of the latest steps to give"`
}

type reportResult struct {
	Path  string `json:"path"`
	Steps int    `json:"steps"`
	Bytes int    `json:"bytes"`
}

func report(c *tool.Call, r *reportRequest) (*reportResult, error) {
	run, err := timeline.Open(r.Run, r.Limit)
	if err != nil {
		return nil, err
	}
	defer run.Close()
	page, steps, err := run.Report()
	if err != nil {
		return nil, err
	}
	if r.Out == "" {
		r.Out = filepath.Join(c.Dir(), r.Run+".html")
	}
	if err := c.WriteFile(r.Out, page); err != nil {
		return nil, err
	}
	return &reportResult{r.Out, steps, len(page)}, nil
}
