package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/control"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

type listedTaint struct {
	control.Taint
	Remedy string `json:"remedy"`
}

type taintsResult struct {
	Taints []listedTaint `json:"taints"`
	Text   string        `json:"text"`
}

func taints(*tool.Call, *tool.None) (*taintsResult, error) {
	all, err := control.Taints()
	if err != nil {
		return nil, err
	}
	result := &taintsResult{Taints: []listedTaint{}}
	var lines []string
	for _, t := range all {
		result.Taints = append(result.Taints, listedTaint{t, t.Remedy()})
		what := strings.TrimSpace(t.Tool + " " + t.Op + " " + wire.Printable(t.Command))
		lines = append(lines, fmt.Sprintf("%s  %s  %s  (run %s)\n  %s", t.Resource, t.Time.Local().Format(time.DateTime), what, t.Run, t.Remedy()))
	}
	result.Text = strings.Join(lines, "\n")
	return result, nil
}
