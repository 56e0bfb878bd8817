package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/control"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/agent/cli"
	"github.com/syl-tools/syl/tools/syl-swarm/queue"
)

const (
	// window is how many of a swarm's tasks wait on the server. The rest wait in its list.
	window = 64
	// auditEvery is how soon a halt is noticed, and a task that the server has lost is published again.
	auditEvery = time.Second
)

// swarm feeds its tasks to the queue, and prints their results.
type swarm struct {
	name      string
	tasks     *list
	book      *book
	queue     *queue.Queue
	out       printer
	lostAfter time.Duration
	began     time.Time

	issued, printed int
	// trouble is the latest fault of the queue. Until an audit succeeds, nothing more is published.
	trouble error
	worst   wire.Result
	// unprinted is why a result could not be written.
	unprinted error
	tally
}

// tally is the fields of the summary. Each task counts under one of the first six.
type tally struct {
	Done          int `json:"done"`
	Failed        int `json:"failed"`
	Blocked       int `json:"blocked"`
	Stopped       int `json:"stopped"`
	Indeterminate int `json:"indeterminate"`
	NeverStarted  int `json:"never_started"`

	Tasks       int     `json:"tasks"`
	Swarm       string  `json:"swarm"`
	CostUSD     float64 `json:"cost_usd"`
	CostUnknown bool    `json:"cost_unknown,omitempty"`
}

func (s *swarm) stop(why *refusal) {
	s.book.stop(why)
	s.queue.Stop(s.name)
}

// run returns the summary, once every task has its result.
func (s *swarm) run(ctx context.Context) wire.Result {
	defer context.AfterFunc(ctx, func() {
		s.stop(byStop)
		cli.Progress("stopping: nothing more starts, and what runs is interrupted")
	})()
	ticks, audits := time.NewTicker(s.lostAfter/beats), time.NewTicker(auditEvery)
	defer ticks.Stop()
	defer audits.Stop()
	for s.worst.State = wire.Confirmed; s.printed < s.tasks.total; {
		s.feed(ctx)
		select {
		case <-s.book.changed:
			for _, result := range s.book.takeResults() {
				s.report(result)
			}
		case <-ticks.C:
			s.book.tick(s.queue.Connected())
		case <-audits.C:
			s.audit(ctx)
		}
	}
	if s.queue.Connected() {
		_ = s.queue.Purge(context.WithoutCancel(ctx), s.name) // what stays is turned down, or expires
	}
	return s.summary()
}

func (s *swarm) feed(ctx context.Context) {
	for room := window - len(s.book.standing().waiting); room > 0 && s.issued < s.tasks.total; room-- {
		s.issued++
		work, err := s.tasks.next()
		if err != nil {
			s.stop(failure("storage", fmt.Errorf("the list of tasks cannot be read back: %w", err)))
		}
		task := queue.Task{V: wire.Version, Swarm: s.name, N: s.issued, LostAfter: wire.Duration(s.lostAfter), Work: work}
		if s.book.enter(task) && s.trouble == nil {
			s.note(ctx, s.queue.Publish(ctx, task))
		}
	}
}

func (s *swarm) note(ctx context.Context, err error) {
	switch {
	case ctx.Err() != nil:
	case err != nil && s.trouble == nil:
		cli.Progress("the queue is out of reach, and is waited for: %v", err)
	case err == nil && s.trouble != nil:
		cli.Progress("the queue is back")
	}
	s.trouble = err
}

func (s *swarm) audit(ctx context.Context) {
	if control.Halted() != nil {
		s.stop(byHalt)
	}
	if err := s.queue.Closed(); err != nil {
		s.stop(failure("queue", err))
	}
	if len(s.book.standing().waiting) > 0 {
		s.note(ctx, s.replenish(ctx))
	}
}

// replenish publishes the waiting tasks again if the server has fewer, however that came about. A task
// leaves the server only after it is claimed, so the server is counted first.
func (s *swarm) replenish(ctx context.Context) error {
	held, err := s.queue.Count(ctx, s.name)
	if err != nil || held >= len(s.book.standing().waiting) {
		return err
	}
	if err := s.queue.Purge(ctx, s.name); err != nil {
		return err
	}
	for _, task := range s.book.standing().waiting {
		if err := s.queue.Publish(ctx, task); err != nil {
			return err
		}
	}
	return nil
}

func (s *swarm) report(r wire.Result) {
	started := gjson.GetBytes(r.Fields, "started").Bool()
	switch s.printed++; {
	case !started:
		s.NeverStarted++
	case r.State == wire.Confirmed:
		s.Done++
	case r.State == wire.Indeterminate:
		s.Indeterminate++
	case outcome(r) == "blocked":
		s.Blocked++
	case outcome(r) == "stopped":
		s.Stopped++
	default:
		s.Failed++
	}
	if r.Error != nil {
		r.Error.Usage = false // the swarm's own command line was good
	}
	if wire.Worst(s.worst.ExitCode(), r.ExitCode()) != s.worst.ExitCode() {
		s.worst = r
	}
	if !s.CostUnknown && gjson.GetBytes(r.Fields, "cost_unknown").Bool() {
		s.CostUnknown = true
		cli.Progress("a model's price is unknown, so the ceiling cannot stop it; set SYL_PRICE_INPUT and SYL_PRICE_OUTPUT")
	}
	if err := s.out.print(r); err != nil && s.unprinted == nil {
		s.unprinted = err
		s.stop(byStop)
	}
	if now := s.book.standing(); started {
		cli.Progress("%d/%d: task %s %s; %d running, $%.2f so far", s.printed, s.tasks.total, r.ID.String(), outcome(r), now.running, now.cost)
	}
}

func (s *swarm) summary() wire.Result {
	s.Tasks, s.Swarm, s.CostUSD = s.tasks.total, s.name, s.book.standing().cost
	counts := []string{fmt.Sprintf("%d of %d tasks done", s.Done, s.Tasks)}
	for word, n := range map[string]int{
		"failed": s.Failed, "blocked": s.Blocked, "stopped": s.Stopped, "in doubt": s.Indeterminate, "never started": s.NeverStarted,
	} {
		if n > 0 {
			counts = append(counts, fmt.Sprint(n, " ", word))
		}
	}
	slices.Sort(counts[1:])
	cost, took := fmt.Sprintf("$%.2f", s.CostUSD), time.Since(s.began)
	if s.CostUnknown {
		cost = "at least " + cost
	}
	r := wire.Result{Op: "summary", State: s.worst.State, MS: float64(took.Milliseconds())}
	r.Text = fmt.Sprintf("%s; %s in %s", strings.Join(counts, ", "), cost, took.Round(100*time.Millisecond))
	r.Fields, _ = wire.Marshal(s.tally)
	if s.worst.Error != nil {
		r.Error = wire.Errorf(s.worst.Error.Code, "task %s: %s", s.worst.ID.String(), brief(s.worst.Error.Message, 300))
	}
	if s.unprinted != nil {
		r.State, r.Error = wire.Indeterminate, wire.Errorf(wire.CodeUnavailable, "results could not be written: %v", s.unprinted)
		cli.Progress("%s; %s", r.Error.Message, r.Text)
	}
	return r
}
