package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-ssh/held"
	"github.com/syl-tools/syl/tools/syl-ssh/remote"
)

type tailRequest struct {
	onHost
	remotePath
	Lines  int           `json:"lines" default:"50" min:"0" max:"100000" help:"Start this many lines from the end"`
	Follow wire.Duration `json:"follow" help:"Also collect what is added for this long"`
	Until  string        `json:"until" help:"Stop following when this text shows, and fail if it does not"`
}

func (r *tailRequest) Validate() error { return cmp.Or(r.onHost.Validate(), r.check()) }

func (r *tailRequest) Assess(c *tool.Call) (tool.Risk, error) {
	return r.assessCopy(c, "tail", r.name())
}

func tail(c *tool.Call, r *tailRequest) (*runResult, error) {
	follow, flags := time.Duration(r.Follow), fmt.Sprint("-n ", r.Lines)
	if r.Until != "" {
		follow = cmp.Or(follow, 30*time.Second)
	}
	name := r.name()
	if !strings.HasPrefix(name, "/") {
		name = "./" + name
	}
	if follow == 0 {
		out, err := held.Query.Do(c, r.route, "tail "+flags+" "+remote.Quote(name))
		return new(runResult).conclude(c, out, err)
	}
	if deadline, _ := c.Deadline(); follow > time.Until(deadline) {
		return nil, wire.Errorf(wire.CodeInvalid, "follow must be shorter than timeout")
	}
	// tail -F would wait in silence for a file that is not there.
	line := fmt.Sprintf("tail -c 1 %[1]s >/dev/null && exec tail %[2]s -F %[1]s", remote.Quote(name), flags)
	out, err := held.Tail.Do(c, r.route, held.Following{Line: line, Until: r.Until, For: follow})
	result, err := new(runResult).conclude(c, out, err)
	if err == nil && r.Until != "" && !out.Seen {
		err = wire.Errorf(wire.CodeTimeout, "%q did not show in %s", r.Until, follow)
	}
	return result, err
}
