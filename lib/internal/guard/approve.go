package guard

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/syl-tools/syl/lib/control"
	"github.com/syl-tools/syl/lib/internal/keeper"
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

var (
	// ErrNoAnswer ends a question that nobody could be asked, or that nobody answered.
	ErrNoAnswer = &wire.Error{
		Code: wire.CodeApprovalRequired, Message: "this needs a person's approval, and nobody could be asked",
		Hint: "the operator can run it from a terminal or with syl-panel open, pass --yes, or allow it in policy.toml",
	}
	// ErrRefused ends a question that was answered with no.
	ErrRefused = &wire.Error{Code: wire.CodeDenied, Message: "the approval was refused"}
)

// query describes the request to the policy.
func (g *guard) query() policy.Query {
	return policy.Query{
		Ops: g.Tool.RuleNames(g.Spec), Caller: g.Caller.PolicyName(),
		Hosts: g.Risk.Hosts, Origins: []string{g.Risk.Origin}, Class: g.Risk.Class,
	}
}

// checkConfinement refuses a confined caller whatever would need approval, before --yes or a rule could give it.
func (g *guard) checkConfinement() error {
	confinement := g.Request.Def.Confinement
	if confinement == nil || (g.Spec.Kind == wire.Control && len(g.Risk.Hosts) == 0) {
		return nil
	}
	refusal := confinement(g.Call, g.Request.Value.Interface())
	if refusal == nil || g.asksByDefault() {
		return refusal
	}
	rules, err := policy.Load(g.Caller.ConfigDir)
	if err != nil {
		return err
	}
	if rules.Decide(g.query()).Decision == policy.Ask {
		return refusal
	}
	return nil
}

// CheckPolicy allows the request, denies it, or asks a person.
func (g *guard) CheckPolicy() error {
	// Nothing may stand in the way of stopping. It is another matter to connect to a host, or to close
	// someone else's session.
	if g.Spec.Kind == wire.Control && len(g.Risk.Hosts) == 0 && g.foreign == nil {
		return nil
	}
	rules, err := policy.Load(g.Caller.ConfigDir)
	if err != nil {
		return err
	}
	verdict := rules.Decide(g.query())
	if verdict.Decision == policy.None && g.asksByDefault() {
		verdict.Decision = policy.Ask
	}
	switch {
	case verdict.Decision == policy.Deny:
		return wire.Errorf(wire.CodeDenied, "denied by %s", verdict.Reason)
	case verdict.Decision != policy.Ask, g.sequence.Panel: // the person who would be asked is the caller
	case g.sequence.Yes:
		g.approved = "yes"
	default:
		if err := g.ask(verdict.Reason); err != nil {
			return err
		}
		g.approved = "asked"
		g.Caller.GrantEnds = time.Now().Add(grantLife)
	}
	return nil
}

func (g *guard) asksByDefault() bool {
	risk := g.Risk
	unproven := risk.Class != "readonly" || risk.Sensitive
	if risk.Sandboxed && risk.Class != "destructive" {
		return risk.Ask
	}
	return risk.Ask || (risk.OnHost && (g.Request.Indirect || (g.Caller.Kind == keeper.CallerAgent && unproven)))
}

func (g *guard) ask(rule string) error {
	if len(g.Risk.Command) > maxQuestion {
		return wire.Errorf(wire.CodeTooLarge, "a command over 64 KiB cannot be shown for approval")
	}
	q := wire.Approval{
		Event: wire.Event{V: wire.Version, Event: wire.EventApproval, ID: g.Request.ID, Tool: g.Tool.Name, Op: g.Spec.Name},
		Nonce: rand.Text(), Command: redact.ForApproval(g.Risk.Command), Class: g.Risk.Class, Rollback: redact.String(g.Risk.Rollback),
	}
	for _, reason := range append([]string{rule}, g.Risk.Reasons...) {
		if reason != "" {
			q.Reasons = append(q.Reasons, redact.ForApproval(reason))
		}
	}
	q.Repeat, q.Lasts = g.repeats != "", g.Risk.Lasts
	q.Text = g.question(q)
	ctx, cancel := context.WithTimeoutCause(g, answerWait, ErrNoAnswer)
	defer cancel()
	answer := g.sequence.Ask
	if answer == nil {
		answer = g.askPerson
	}
	given := answer(ctx, q)
	g.ApprovedOnce = given.Once
	return given.Refusal
}

// Answer is how a question ended.
type Answer struct {
	// Refusal is nil for an approval, and Once is true if that is not to last.
	Refusal error
	Once    bool
}

func (g *guard) askPerson(ctx context.Context, q wire.Approval) Answer {
	answer, err := control.Ask(ctx, control.Question{Approval: q, Run: g.Caller.Run})
	switch {
	case ctx.Err() != nil:
		return Answer{Refusal: context.Cause(ctx)}
	case err != nil:
		return Answer{Refusal: ErrNoAnswer}
	case answer == wire.No:
		return Answer{Refusal: ErrRefused}
	}
	return Answer{Once: answer == wire.Once}
}
