package tool

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/syl-tools/syl/lib/control"
	"github.com/syl-tools/syl/lib/internal/policy"
	"github.com/syl-tools/syl/lib/internal/redact"
	"github.com/syl-tools/syl/lib/wire"
)

const (
	grantLife = 5 * time.Second
	// answerWait is how long a question stays open.
	answerWait = 10 * time.Minute
	// maxQuestion bounds the command in a question. A longer one is refused rather than shown in part.
	maxQuestion = 64 << 10
)

var errNoAnswer = &wire.Error{
	Code: wire.CodeApprovalRequired, Message: "this needs a person's approval, and nobody could be asked",
	Hint: "the operator can run it from a terminal or with syl-panel open, pass --yes, or allow it in policy.toml",
}

// opNames are the names by which a rule can mean the op.
func opNames(t *Tool, spec Spec) []string {
	return wire.Description{Tool: t.Name, Prefix: t.Prefix}.RuleNames(wire.OpDescription{Name: spec.Name, Alias: spec.Alias})
}

func (g *guard) checkPolicy() error {
	// Nothing may stand in the way of stopping. It is another matter to connect to a host, or to close
	// someone else's session.
	if g.spec.Kind == wire.Control && len(g.risk.Hosts) == 0 && g.foreign == nil {
		return nil
	}
	rules, err := policy.Load(g.caller.ConfigDir)
	if err != nil {
		return err
	}
	verdict := rules.Decide(policy.Query{
		Ops: opNames(g.tool, g.spec), Caller: cmp.Or(g.caller.Kind, "cli"),
		Hosts: g.risk.Hosts, Origins: []string{g.risk.Origin}, Class: g.risk.Class,
	})
	if verdict.Decision == policy.None && g.asksByDefault() {
		verdict.Decision = policy.Ask
	}
	switch {
	case verdict.Decision == policy.Deny:
		return wire.Errorf(wire.CodeDenied, "denied by %s", verdict.Reason)
	case verdict.Decision != policy.Ask, g.front.panel: // the person who would be asked is the caller
	case g.front.yes:
		g.approved = "yes"
	default:
		if err := g.ask(verdict.Reason); err != nil {
			return err
		}
		g.approved, g.caller.GrantEnds = "asked", time.Now().Add(grantLife)
	}
	return nil
}

func (g *guard) asksByDefault() bool {
	risk := g.risk
	unproven := risk.Class != "readonly" || risk.Sensitive
	if risk.Sandboxed && risk.Class != "destructive" {
		return risk.Ask
	}
	return risk.Ask || (risk.OnHost && (g.request.Indirect || (g.caller.Kind == callerAgent && unproven)))
}

func (g *guard) ask(rule string) error {
	if len(g.risk.Command) > maxQuestion {
		return wire.Errorf(wire.CodeTooLarge, "a command over 64 KiB cannot be shown for approval")
	}
	q := wire.Approval{
		Event: wire.Event{V: wire.Version, Event: wire.EventApproval, ID: g.request.ID, Tool: g.tool.Name, Op: g.spec.Name},
		Nonce: rand.Text(), Command: redact.ForApproval(g.risk.Command), Class: g.risk.Class, Rollback: redact.String(g.risk.Rollback),
	}
	for _, reason := range append([]string{rule}, g.risk.Reasons...) {
		if reason != "" {
			q.Reasons = append(q.Reasons, redact.ForApproval(reason))
		}
	}
	q.Repeat, q.Lasts = g.repeats != "", g.risk.Lasts
	q.Text = g.question(q)
	ctx, cancel := context.WithTimeoutCause(g, answerWait, errNoAnswer)
	defer cancel()
	answer := g.front.ask
	if answer == nil {
		answer = g.askPerson
	}
	given := answer(ctx, q)
	g.onlyOnce = given.once
	return given.refusal
}

// verdict is how a question ended.
type verdict struct {
	refusal error
	once    bool
}

var errRefused = &wire.Error{Code: wire.CodeDenied, Message: "the approval was refused"}

func (g *guard) askPerson(ctx context.Context, q wire.Approval) verdict {
	answer, err := control.Ask(ctx, control.Question{Approval: q, Run: g.caller.Run})
	switch {
	case ctx.Err() != nil:
		return verdict{refusal: context.Cause(ctx)}
	case err != nil:
		return verdict{refusal: errNoAnswer}
	case answer == wire.No:
		return verdict{refusal: errRefused}
	}
	return verdict{once: answer == wire.Once}
}

// OriginRules returns a function that says whether the caller's policy lets this request's page reach
// an origin, such as "https://example.com", or nil if no rule names origins. A browser keeps it for
// redirects, frames and subresources, where nobody can be asked: only deny counts there.
func (c *Call) OriginRules() (func(origin string) error, error) {
	rules, err := policy.Load(c.caller.ConfigDir)
	if err != nil || !rules.HasOriginRules() {
		return nil, err
	}
	// Reaching an origin is opening it, whatever led there; a rule about clicks alone stops no loading.
	opening := c.spec
	if i := slices.IndexFunc(c.tool.Ops, func(op Op) bool { return op.spec.Opens }); i >= 0 {
		opening = c.tool.Ops[i].spec
	}
	ops, caller := opNames(c.tool, opening), cmp.Or(c.caller.Kind, "cli")
	return func(origin string) error {
		if verdict := rules.Decide(policy.Query{Ops: ops, Caller: caller, Origins: []string{origin}}); verdict.Decision == policy.Deny {
			return wire.Errorf(wire.CodeDenied, "%s is denied by %s", origin, verdict.Reason)
		}
		return nil
	}, nil
}
