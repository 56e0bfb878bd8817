// Package policy decides from policy.toml whether a request is allowed, asked about or denied.
package policy

import (
	"fmt"
	"slices"
	"strings"
)

// Decision is ordered by strictness.
type Decision int

// The decisions. None means that no rule matched.
const (
	None Decision = iota
	Allow
	Ask
	Deny
)

// Query is what rules match on. Each list holds the names that one thing goes by, such as a host's
// alias and its resolved name.
type Query struct {
	Ops     []string
	Caller  string
	Hosts   []string
	Origins []string
	Class   string
}

// Verdict is the strictest matching rule's decision, and where that rule stands.
type Verdict struct {
	Decision Decision
	Reason   string
}

type rule struct {
	ops, callers, hosts, origins, classes patterns
	where                                 string
	Verdict
}

// Policy is a set of rules.
type Policy struct{ rules []rule }

// Decide returns the strictest rule that matches.
func (p *Policy) Decide(q Query) Verdict {
	var strictest Verdict
	for _, r := range p.rules {
		if r.Decision > strictest.Decision && r.ops.match(q.Ops...) && r.callers.match(q.Caller) &&
			r.classes.match(q.Class) && r.hosts.match(q.Hosts...) && r.origins.match(q.Origins...) {
			strictest = r.Verdict
		}
	}
	return strictest
}

// repeatOp is the op by which a rule means the repeat of a one-shot action.
const repeatOp = "repeat"

// DecideRepeat is Decide among the rules that spell out the op "repeat". A rule that allows everything does
// not thereby allow a second payment.
func (p *Policy) DecideRepeat(q Query) Verdict {
	named := Policy{slices.DeleteFunc(slices.Clone(p.rules), func(r rule) bool { return !slices.Contains(r.ops, repeatOp) })}
	q.Ops = []string{repeatOp}
	return named.Decide(q)
}

// HasOriginRules reports whether any rule names origins, so that a browser need intercept requests
// only then.
func (p *Policy) HasOriginRules() bool {
	return slices.ContainsFunc(p.rules, func(r rule) bool { return len(r.origins) > 0 })
}

// Idle describes each op pattern that matches none of the names, and so has no effect.
func (p *Policy) Idle(names []string) (idle []string) {
	for _, r := range p.rules {
		for _, pattern := range r.ops {
			pattern = strings.TrimPrefix(pattern, "!")
			if pattern != repeatOp && !(patterns{pattern}).match(names...) {
				idle = append(idle, fmt.Sprintf("%s: no op is named %q", r.where, pattern))
			}
		}
	}
	return idle
}

// patterns are lower-case globs. One that starts with "!" excludes; a list of only those matches
// everything else, which is how an allow list is written when the strictest rule wins.
type patterns []string

func (ps patterns) match(names ...string) bool {
	if len(ps) == 0 {
		return true
	}
	if !slices.ContainsFunc(names, func(name string) bool { return name != "" }) {
		return false
	}
	included, onlyExclusions := false, true
	for _, pattern := range ps {
		pattern, excludes := strings.CutPrefix(pattern, "!")
		hit := slices.ContainsFunc(names, func(name string) bool { return glob(pattern, strings.ToLower(name)) })
		if excludes && hit {
			return false
		}
		included = included || hit
		onlyExclusions = onlyExclusions && excludes
	}
	return included || onlyExclusions
}

// glob knows only "*", which also crosses "/" and ":", as origins need.
func glob(pattern, name string) bool {
	parts := strings.Split(pattern, "*")
	name, ok := strings.CutPrefix(name, parts[0])
	if !ok || len(parts) == 1 {
		return ok && name == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, name, ok = strings.Cut(name, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(name, parts[len(parts)-1])
}
