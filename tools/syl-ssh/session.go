package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-ssh/held"
	"github.com/syl-tools/syl/tools/syl-ssh/remote"
	"github.com/syl-tools/syl/tools/syl-ssh/route"
)

type connected struct {
	Endpoint string `json:"endpoint"`
}

func connect(c *tool.Call, r *onHost) (*connected, error) {
	if _, err := held.Connect.Do(c, r.route, tool.None{}); err != nil {
		return nil, err
	}
	return &connected{r.route.Endpoint()}, nil
}

type doubt struct {
	tool.Doubt
	// Running is the pids on the host that the command started and that are still alive.
	Running []string `json:"running,omitempty"`
}

type reconciled struct {
	Endpoint string  `json:"endpoint"`
	Cleared  []doubt `json:"cleared"`
	Text     string  `json:"text"`
}

func reconcile(c *tool.Call, r *onHost) (*reconciled, error) {
	if readOnly(c) {
		return nil, wire.Errorf(wire.CodeDenied, "reconcile lets every caller write again, and only reads may run here").
			WithHint("context shows what is in doubt")
	}
	if _, err := held.Connect.Afresh(c, r.route, tool.None{}); err != nil {
		return nil, err
	}
	_, err := held.Tidy.Do(c, r.route, tool.None{})
	c.Cleanup(err)
	result := &reconciled{Endpoint: r.route.Endpoint(), Cleared: []doubt{}, Text: "nothing was in doubt"}
	var lines []string
	for _, seen := range c.Doubts() {
		d := doubt{Doubt: seen}
		line := fmt.Sprintf("%s  %s  %s", d.Time.Format(time.RFC3339), d.Op, wire.Printable(d.Command))
		if d.Op == "run" { // a host that cannot tell is no reason to stay tainted
			if out, err := held.Fetch.Do(c, r.route, remote.Survivors(d.Intent)); err == nil {
				d.Running = strings.Fields(string(out.Stdout))
			}
		}
		if len(d.Running) > 0 {
			line += "\n  still running as pid " + strings.Join(d.Running, ", ")
		}
		result.Cleared, lines = append(result.Cleared, d), append(lines, line)
	}
	if len(lines) > 0 {
		result.Text = "Writes are allowed again. These may have happened in whole or in part; check before repeating any:\n" + strings.Join(lines, "\n")
	}
	return result, c.Err()
}

type sessionsResult struct {
	Sessions []tool.Listed[held.Status] `json:"sessions"`
}

func sessions(c *tool.Call, _ *tool.None) (*sessionsResult, error) {
	all, err := tool.Sessions[held.Status](c, held.StatusSpec)
	if only := onlyHost(); c.FromModel() && only != "" {
		all = slices.DeleteFunc(all, func(s tool.Listed[held.Status]) bool {
			return (&onHost{Host: only, inSession: inSession{s.Session}}).SessionName() != s.Session
		})
	}
	return &sessionsResult{all}, err
}

type hostsResult struct {
	Hosts []string `json:"hosts"`
	Text  string   `json:"text"`
}

func hosts(c *tool.Call, _ *tool.None) (*hostsResult, error) {
	aliases, err := route.Aliases(c)
	if err != nil {
		return nil, err
	}
	return &hostsResult{aliases, strings.Join(aliases, "\n")}, nil
}
