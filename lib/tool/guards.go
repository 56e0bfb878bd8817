package tool

import (
	"slices"
	"time"

	"github.com/syl-tools/syl/lib/internal/ops"
	"github.com/syl-tools/syl/lib/internal/policy"
	"github.com/syl-tools/syl/lib/wire"
)

// Intent names a Local action in the ledger and in any taint. It is empty if the request changes nothing.
func (c *Call) Intent() string { return c.call.Intent }

// Doubt is an action whose outcome is unknown.
type Doubt struct {
	Time    time.Time `json:"time"`
	Op      string    `json:"op"`
	Command string    `json:"command,omitempty"`
	Run     string    `json:"run"`
	Intent  string    `json:"intent"`
}

// Doubts gives a Local op the taints that its resource had when the request began, oldest first. They
// are exactly those that an op which Reconciles will clear.
func (c *Call) Doubts() []Doubt {
	doubts := make([]Doubt, len(c.call.Taints))
	for i, t := range c.call.Taints {
		doubts[i] = Doubt{t.Time, t.Op, t.Command, t.Run, t.Intent}
	}
	slices.SortFunc(doubts, func(a, b Doubt) int { return a.Time.Compare(b.Time) })
	return doubts
}

// Reapprove asks again for a Local action whose approval ran out before dispatch, as in a slow login.
func (c *Call) Reapprove() error {
	c.call.Caller.GrantEnds = time.Time{}
	return c.call.Guard.CheckPolicy()
}

// Approved reports whether a person was asked about the request just now, and agreed.
func (c *Call) Approved() bool { return !c.call.Caller.GrantEnds.IsZero() }

// ApprovedOnce reports whether a person approved a Local op for one use, where its Risk asked for the whole task.
func (c *Call) ApprovedOnce() bool { return c.call.ApprovedOnce }

// AskAgain puts a Local action through the policy once more, with reasons that came to light after it was approved.
func (c *Call) AskAgain(reasons ...string) error {
	c.call.Risk.Ask = true
	c.call.Risk.Reasons = append(reasons, c.call.Risk.Reasons...)
	return c.Reapprove()
}

// OriginRules returns a function that says whether the caller's policy lets this request's page reach
// an origin, such as "https://example.com", or nil if no rule names origins. A browser keeps it for
// redirects, frames and subresources, where nobody can be asked: only deny counts there.
func (c *Call) OriginRules() (func(origin string) error, error) {
	rules, err := policy.Load(c.call.Caller.ConfigDir)
	if err != nil || !rules.HasOriginRules() {
		return nil, err
	}
	// Reaching an origin is opening it, whatever led there; a rule about clicks alone stops no loading.
	opening := c.call.Spec
	if i := slices.IndexFunc(c.call.Tool.Ops, func(op *ops.Op) bool { return op.Spec.Opens }); i >= 0 {
		opening = c.call.Tool.Ops[i].Spec
	}
	names, caller := c.call.Tool.RuleNames(opening), c.call.Caller.PolicyName()
	return func(origin string) error {
		if verdict := rules.Decide(policy.Query{Ops: names, Caller: caller, Origins: []string{origin}}); verdict.Decision == policy.Deny {
			return wire.Errorf(wire.CodeDenied, "%s is denied by %s", origin, verdict.Reason)
		}
		return nil
	}, nil
}
