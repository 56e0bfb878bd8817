package locate

import (
	"context"
	"slices"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/browser"
)

// pinWait keeps a page that does not answer from holding up the guards.
const pinWait = 2 * time.Second

var pinSpec = tool.Spec{Name: "pin", Kind: wire.Read, Internal: true}

// PinOp gives the refs of those targets that are in a frame of another origin than the page's.
var PinOp = browser.Op(pinSpec, pin)

type pinRequest struct {
	Targets []*Target `json:"targets"`
	Purpose Purpose   `json:"purpose"`
}

type pinResult struct {
	Refs []string `json:"refs"`
}

func pin(b *browser.Browser, c *tool.Call, r *pinRequest) (*pinResult, error) {
	ctx, stop := b.Tabs.UntilDialog(c)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, pinWait)
	defer cancel()
	result := &pinResult{make([]string, len(r.Targets))}
	for i, t := range r.Targets {
		if !sought(t) {
			continue
		}
		// The op itself will say why a target is not found.
		if found, err := Search(ctx, b, *t, r.Purpose); err == nil {
			if e, err := found.One(); err == nil && isForeign(e) {
				result.Refs[i] = e.Ref
			}
		}
	}
	return result, nil
}

func sought(t *Target) bool { return t.Given() && !t.IsRef() }

// Assess returns the risk of a request about some targets, which is the origin of their frame. It runs in the
// caller's process. A target whose words lead into a frame of another origin becomes that element's ref, so
// that the op acts where the guards were told.
func Assess(c *tool.Call, purpose Purpose, targets ...*Target) (tool.Risk, error) {
	refs := make([]string, len(targets))
	for i, t := range targets {
		if t.IsRef() {
			refs[i] = t.Ref
		}
	}
	risk, facts, err := browser.AssessWithFacts(c, refs...)
	if err != nil || !facts.Framed || !slices.ContainsFunc(targets, sought) {
		return risk, err
	}
	var pinned pinResult
	if err := c.Ask(pinSpec, pinRequest{targets, purpose}, &pinned); err != nil {
		return risk, err
	}
	for i, ref := range pinned.Refs {
		if ref != "" {
			refs[i] = ref
			*targets[i] = Target{Ref: ref}
		}
	}
	return browser.Assess(c, refs...)
}
