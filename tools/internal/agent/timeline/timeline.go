// Package timeline tells the story of a run, from its ledger and the journals of its tasks, as HTML.
// syl-panel shows it as it grows, and syl-ledger writes it as one file.
package timeline

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/control"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/agent/journal"
)

// The most bytes that a step shows of a model's or a person's words, and of what came back.
const (
	maxWords    = 4 << 10
	maxEvidence = 8 << 10
)

// Step is one line of a timeline.
type Step struct {
	ID   string
	Time time.Time
	// Kind is action, look, turn, person or end.
	Kind                   string
	Title, Session, Detail string
	State, Effect          string
	Class, Approved        string
	Words, Error, Remedy   string
	MS, CostUSD            float64
	Tokens                 int
	// Evidence is what came back. Before and After name pictures in the run's evidence.
	Evidence, Before, After string
}

// Run is a run's timeline, which can be brought up to date as the run grows.
type Run struct {
	Name string

	limit  int
	ledger *control.RunReader
	// settled holds the latest of the ledger's requests, and total counts them all.
	settled, running          []Step
	total, actions, unsettled int
	taints                    []control.Taint
	journals
	tasks  []*Task
	judged map[string]bool
}

// Open reads a run, and keeps its latest steps, up to limit. A run that has only a task so far is no error.
func Open(name string, limit int) (*Run, error) {
	r := &Run{Name: name, limit: limit, judged: map[string]bool{}}
	_, err := r.Update()
	if err == nil && r.ledger == nil && len(r.tasks) == 0 {
		err = wire.Errorf(wire.CodeNotFound, "no run named %s", name).WithHint("syl-ledger runs lists them")
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Close ends the reading.
func (r *Run) Close() {
	if r.ledger != nil {
		_ = r.ledger.Close() // it was only read
	}
}

// Update reads on, and reports whether the timeline changed.
func (r *Run) Update() (changed bool, err error) {
	total, running, taints := r.total, len(r.running), len(r.taints)
	if err := r.updateLedger(); err != nil {
		return false, err
	}
	if r.taints, err = control.Taints(); err != nil {
		return false, err
	}
	r.taints = slices.DeleteFunc(r.taints, func(t control.Taint) bool { return t.Run != r.Name })
	changed, err = r.updateTasks()
	return changed || r.total != total || len(r.running) != running || len(r.taints) != taints, err
}

func (r *Run) updateLedger() (err error) {
	if r.ledger == nil {
		if r.ledger, err = control.OpenRun(r.Name); wire.HasCode(err, wire.CodeNotFound) {
			return nil
		} else if err != nil {
			return err
		}
	}
	err = r.ledger.Settled(func(e control.Entry) {
		r.total++
		step := stepOf(e, fmt.Sprint("entry-", r.total))
		if step.Kind == "action" {
			r.actions++
		}
		if e.State != wire.Confirmed {
			r.unsettled++
		}
		r.settled = append(r.settled[max(0, len(r.settled)-r.limit+1):], step)
	})
	r.running = nil
	for _, e := range r.ledger.Running() {
		r.running = append(r.running, stepOf(e, ""))
	}
	return err
}

func (r *Run) updateTasks() (changed bool, err error) {
	running, err := journal.Running()
	if err != nil {
		return false, err
	}
	entries, err := r.changed()
	for _, e := range entries {
		if id := idOf(e); !r.judged[id] {
			run := runOf(r.dir, id)
			r.judged[id] = run != ""
			if run == r.Name {
				r.tasks = append(r.tasks, &Task{ID: id})
			}
		}
	}
	for _, t := range r.tasks {
		changed = t.update(r.dir, running[t.ID]) || changed
	}
	return changed, err
}

var personSteps = map[string]string{"take_over": "A person took over", "hand_back": "The person handed back"}

func stepOf(e control.Entry, id string) Step {
	s := Step{
		ID: cmp.Or(e.Intent, id), Time: e.Time, Kind: "look", Title: e.Tool + " " + strings.ReplaceAll(e.Op, "_", " "),
		Detail: wire.Printable(cmp.Or(e.Command, arguments(e.Args))), State: string(cmp.Or(e.State, "running")),
		Class: e.Class, Approved: e.Approved, MS: e.MS, Evidence: wire.Shorten(e.Evidence, maxEvidence),
	}
	if e.Op == e.Tool {
		s.Title = e.Tool
	}
	if e.Session != "" {
		s.Session = e.Surface + ":" + e.Session
	}
	if e.Tool == "panel" {
		return Step{ID: id, Time: e.Time, Kind: "person", Title: cmp.Or(personSteps[e.Op], e.Op), Detail: s.Session}
	}
	if e.Intent != "" || e.Dispatched != nil {
		s.Kind = "action"
	}
	if e.Dispatched != nil && *e.Dispatched {
		s.Effect = string(e.Effect)
	}
	if e.Error != nil {
		s.Error = string(e.Error.Code) + ": " + e.Error.Message
	}
	if e.Before != "" {
		s.Before = filepath.Base(e.Before)
	}
	if e.Image != "" {
		s.After = filepath.Base(e.Image)
	}
	return s
}

// idle are the fields that say how an action waits, and nothing of what it does.
var idle = []string{"settle", "patience", "timeout", "gap"}

func arguments(args []byte) string {
	var words []string
	gjson.ParseBytes(args).ForEach(func(key, value gjson.Result) bool {
		if !slices.Contains(idle, key.Str) && value.String() != "0" {
			words = append(words, key.Str+"="+value.String())
		}
		return true
	})
	return wire.Shorten(strings.Join(words, " "), maxWords)
}

// steps returns the latest steps in order of time, and how many came before them.
func (r *Run) steps() (steps []Step, earlier int) {
	steps, earlier = slices.Concat(r.settled, r.running), r.total-len(r.settled)
	for i, step := range steps {
		if at := slices.IndexFunc(r.taints, func(t control.Taint) bool { return t.Intent == step.ID }); at >= 0 {
			steps[i].Remedy = r.taints[at].Remedy()
		}
	}
	for _, t := range r.tasks {
		steps = append(steps, t.steps...)
	}
	slices.SortStableFunc(steps, func(a, b Step) int { return a.Time.Compare(b.Time) })
	over := max(0, len(steps)-r.limit)
	return steps[over:], earlier + over
}

// Sessions returns those of the latest steps, as SURFACE:NAME.
func (r *Run) Sessions() []string {
	sessions := []string{}
	for _, step := range slices.Concat(r.settled, r.running) {
		if step.Session != "" && !slices.Contains(sessions, step.Session) {
			sessions = append(sessions, step.Session)
		}
	}
	return sessions
}
