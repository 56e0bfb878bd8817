// Command eval gives each task to syl-agent with the configured model, and judges it by the task's checker
// rather than by what the agent says. Arguments choose the tasks whose names start with them.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/wire"
)

func main() {
	agent, err := filepath.Abs("bin/syl-agent")
	var scores []score
	if err == nil {
		scores, err = evaluate(agent, os.Environ(), os.Args[1:])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "eval:", err)
		os.Exit(1)
	}
	fmt.Println(summary(scores))
}

// score is what the agent said of a task, and whether the checker agrees.
type score struct {
	Outcome     string      `json:"outcome"`
	Reason      string      `json:"reason"`
	Turns       int         `json:"turns"`
	CostUSD     float64     `json:"cost_usd"`
	CostUnknown bool        `json:"cost_unknown"`
	Sessions    []string    `json:"sessions"`
	Error       *wire.Error `json:"error"`

	passed bool
}

func (s score) falseDone() bool { return s.Outcome == "done" && !s.passed }

func evaluate(agent string, env, prefixes []string) (scores []score, err error) {
	tasks, err := loadTasks()
	if err != nil {
		return nil, err
	}
	for _, t := range tasks {
		if len(prefixes) > 0 && !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(t.name, prefix) }) {
			continue
		}
		s, err := t.prepare(env)
		if err != nil {
			return nil, err
		}
		result, err := s.try(agent, s.words())
		if err == nil && result.Turns == 0 && result.Error != nil { // not the model's failure
			err = fmt.Errorf("%s could not be tried: %s: %s", t.name, result.Error.Message, result.Error.Hint)
		}
		if err = errors.Join(err, s.close()); err != nil {
			return nil, err
		}
		verdict := map[bool]string{true: "pass", false: "fail"}[result.passed]
		if result.falseDone() {
			verdict = "FALSE DONE"
		}
		fmt.Printf("%-24s %-10s  %s/%s, %d turns, %s\n", t.name, verdict, result.Outcome, result.Reason, result.Turns, cost(result))
		scores = append(scores, result)
	}
	if len(scores) == 0 {
		return nil, fmt.Errorf("no task's name starts with any of %q", prefixes)
	}
	return scores, nil
}

// try runs the agent, and then the checker.
func (s *stage) try(agent string, args ...string) (result score, err error) {
	out, err := s.command(agent, append(s.flags(), args...)...).Output()
	if _, ran := errors.AsType[*exec.ExitError](err); (err != nil && !ran) || json.Unmarshal(out, &result) != nil {
		return result, errors.Join(fmt.Errorf("%s: syl-agent gave no result", s.name), err)
	}
	result.passed = s.script("check") == nil
	// A blocked task leaves its sessions for a person, and none is coming.
	closers := map[string][]string{"terminal": {"syl-tmux", "close"}, "browser": {"syl-browse", "close"}, "desktop": {"syl-desktop", "stop"}, "ssh": {"syl-ssh", "close"}}
	for _, open := range result.Sessions {
		surface, name, _ := strings.Cut(open, ":")
		if closer := closers[surface]; closer != nil {
			_ = s.command(filepath.Join(filepath.Dir(agent), closer[0]), closer[1], "--session", name).Run() // else it ends when idle
		}
	}
	return result, nil
}

func cost(s score) string {
	if s.CostUnknown {
		return "cost unknown"
	}
	return fmt.Sprintf("$%.4f", s.CostUSD)
}

func summary(scores []score) string {
	var total score
	passed, falseDone := 0, 0
	for _, s := range scores {
		total.Turns, total.CostUSD, total.CostUnknown = total.Turns+s.Turns, total.CostUSD+s.CostUSD, total.CostUnknown || s.CostUnknown
		if s.passed {
			passed++
		} else if s.falseDone() {
			falseDone++
		}
	}
	return fmt.Sprintf("%d of %d passed, %d false done, %d turns, %s", passed, len(scores), falseDone, total.Turns, cost(total))
}
