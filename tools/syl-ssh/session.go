package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/control"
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

type reconcileRequest struct {
	onHost

	// otherName is set in the request that a reconcile makes for another endpoint of its machine.
	otherName string
}

func (r *reconcileRequest) Assess(c *tool.Call) (tool.Risk, error) {
	risk, err := r.onHost.Assess(c)
	risk.Resource = cmp.Or(r.otherName, risk.Resource)
	return risk, err
}

func reconcile(c *tool.Call, r *reconcileRequest) (*reconciled, error) {
	if readOnly(c) {
		return nil, wire.Errorf(wire.CodeDenied, "reconcile lets every caller write again, and only reads may run here").
			WithHint("context shows what is in doubt")
	}
	if r.otherName == "" {
		if _, err := held.Connect.Afresh(c, r.route, tool.None{}); err != nil {
			return nil, err
		}
	}
	_, err := held.Tidy.Do(c, r.route, cmp.Or(r.otherName, r.route.Endpoint()))
	c.Cleanup(err)
	result := &reconciled{Endpoint: r.route.Endpoint(), Cleared: []doubt{}}
	for _, seen := range c.Doubts() {
		d := doubt{Doubt: seen}
		if d.Op == "run" { // a host that cannot tell is no reason to stay tainted
			if out, err := held.Fetch.Do(c, r.route, remote.Survivors(d.Intent)); err == nil {
				d.Running = strings.Fields(string(out.Stdout))
			}
		}
		result.Cleared = append(result.Cleared, d)
	}
	if r.otherName == "" {
		more, err := r.reconcileOtherNames(c)
		result.Cleared = append(result.Cleared, more...)
		if err != nil {
			return result, err
		}
	}
	result.Text = describeCleared(result.Cleared)
	return result, c.Err()
}

// reconcileOtherNames clears the taints that the machine has under other names, which need not be reachable any more.
func (r *reconcileRequest) reconcileOtherNames(c *tool.Call) (cleared []doubt, err error) {
	taints, err := r.taintsUnderOtherNames(c)
	if err != nil {
		return nil, err
	}
	var children []tool.Child
	for _, t := range slices.CompactFunc(taints, func(a, b control.Taint) bool { return a.Resource == b.Resource }) {
		children = append(children, tool.Child{Op: "reconcile", Request: &reconcileRequest{r.onHost, t.Resource}})
	}
	results, err := c.Children(children, 1)
	for _, result := range results {
		var other reconciled
		if result.State == wire.Confirmed && result.Decode(&other) == nil {
			cleared = append(cleared, other.Cleared...)
		}
	}
	return cleared, err
}

func describeCleared(cleared []doubt) string {
	if len(cleared) == 0 {
		return "nothing was in doubt"
	}
	lines := []string{"Writes are allowed again. These may have happened in whole or in part; check before repeating any:"}
	for _, d := range cleared {
		lines = append(lines, fmt.Sprintf("%s  %s  %s", d.Time.Format(time.RFC3339), d.Op, wire.Printable(d.Command)))
		if len(d.Running) > 0 {
			lines = append(lines, "  still running as pid "+strings.Join(d.Running, ", "))
		}
	}
	return strings.Join(lines, "\n")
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
