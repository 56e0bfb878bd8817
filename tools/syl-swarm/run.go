package main

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/syl-tools/syl/lib/chat"
	"github.com/syl-tools/syl/lib/client"
	"github.com/syl-tools/syl/lib/control"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/agent/cli"
	"github.com/syl-tools/syl/tools/internal/agent/toolbox"
	"github.com/syl-tools/syl/tools/syl-swarm/queue"
)

const defaultWorkers = 4

type runFlags struct {
	Task   []string `sep:"none" placeholder:"WORDS" help:"A task; may be repeated"`
	Tasks  []string `sep:"none" placeholder:"FILE" help:"A file with a task on each line; \"-\" is stdin"`
	Replay []string `sep:"none" placeholder:"FILE" help:"A script to run with no model; may be repeated"`
	Goal   string   `placeholder:"WORDS" help:"Have the model split this into tasks"`

	Workers    *int   `placeholder:"N" help:"How many tasks run at once on this machine: 4, or none with --nats"`
	MaxCostUSD string `placeholder:"USD" help:"The ceiling for all tasks together: SYL_MAX_COST_USD, or 3"`
	Yes        bool   `help:"Approve whatever this machine's workers would ask: for trusted automation"`

	cli.Terms `group:"For each task"`

	LostAfter time.Duration `default:"30s" placeholder:"30s" help:"Give up a worker that has been silent for this long"`
	queue.Address
}

func (f *runFlags) workers() int {
	switch {
	case f.Workers != nil:
		return *f.Workers
	case f.URL != "":
		return 0
	}
	return defaultWorkers
}

func (f *runFlags) check() (ceiling float64, err error) {
	amount := strings.TrimSpace(cmp.Or(f.MaxCostUSD, tool.Setting("SYL_MAX_COST_USD"), "3"))
	ceiling, err = strconv.ParseFloat(strings.TrimPrefix(amount, "$"), 64)
	switch listed := len(f.Task)+len(f.Tasks)+len(f.Replay) > 0; {
	case err != nil || !(ceiling > 0):
		return 0, usage("the cost ceiling is %q, not an amount such as 2.50", amount)
	case listed == (strings.TrimSpace(f.Goal) != ""):
		return 0, usage("give tasks, with --task, --tasks or --replay; or else a --goal")
	case f.URL == "" && f.workers() == 0:
		return 0, usage("--workers 0 goes with --nats")
	case f.URL == "" && f.Creds+f.CA+f.Cert != "":
		return 0, usage("credentials and certificates go with --nats")
	case f.CheckOutside && f.workers() == 0:
		return 0, usage("a task carries no authority: give --check-outside to each syl-swarm worker")
	case f.LostAfter < time.Second:
		return 0, usage("--lost-after is at least 1s")
	}
	return ceiling, cmp.Or(checkOperator(f.workers(), f.Yes), control.Halted())
}

// gather fills the list. It returns what that cost, which is nil if the model's price is unknown.
func (f *runFlags) gather(ctx context.Context, tasks *list) (cost *float64, err error) {
	var model chat.Model
	defer model.Close()
	words, cost := f.Task, new(float64)
	if f.Goal != "" {
		var reply chat.Reply
		if words, reply, err = split(ctx, &model, f.Goal); err != nil {
			return nil, err
		}
		for i, task := range words {
			cli.Progress("planned %d: %s", i+1, brief(task, 300))
		}
		cost = reply.CostUSD
	}
	for _, task := range words {
		err = cmp.Or(err, tasks.add(queue.Work{Task: task}))
	}
	for _, path := range f.Tasks {
		err = cmp.Or(err, tasks.addFile(path))
	}
	for _, path := range f.Replay {
		err = cmp.Or(err, tasks.add(queue.Work{Replay: path}))
	}
	switch {
	case err != nil:
		return nil, usage("%v; nothing was started", err)
	case tasks.total == 0:
		return nil, usage("there is no task in %s", strings.Join(f.Tasks, ", "))
	case tasks.needsModel && f.workers() > 0: // or every task would fail in the same way
		if _, err := model.Setup(ctx); err != nil {
			return nil, err
		}
	}
	return cost, tasks.rewind()
}

func (f *runFlags) run(ctx context.Context, out printer) (none wire.Result, err error) {
	s := &swarm{name: client.NewName("swarm"), out: out, lostAfter: f.LostAfter, began: time.Now()}
	ceiling, err := f.check()
	if err != nil {
		return none, err
	}
	if s.tasks, err = newList(queue.Work{Target: f.Target, Host: f.Host, Write: f.Write, Check: f.Check}); err != nil {
		return none, err
	}
	defer s.tasks.file.Close()
	var cost *float64
	gathered := make(chan error, 1)
	go func() { // a read of stdin cannot be interrupted
		var err error
		cost, err = f.gather(ctx, s.tasks)
		gathered <- err
	}()
	select {
	case err = <-gathered:
	case <-ctx.Done():
		err = byStop.err
	}
	if err != nil {
		return none, err
	}
	s.book, s.CostUnknown = newBook(ceiling, *cmp.Or(cost, new(float64))), cost == nil
	if s.queue, err = queue.Open(ctx, f.Address); err != nil {
		return none, err
	}
	defer s.queue.Close()
	_, release, err := control.Hold(ctx, control.SwarmPrefix+s.name, fmt.Sprintf("%d tasks", s.tasks.total), false)
	if err != nil {
		return none, err
	}
	defer release()
	if err := s.queue.Serve(s.name, s.book.answer); err != nil {
		return none, err
	}
	cli.Progress("%s: %d tasks, %d at once on this machine, for up to $%.2f", s.name, s.tasks.total, min(f.workers(), s.tasks.total), ceiling)
	if f.workers() == 0 {
		cli.Progress("they wait for: syl-swarm worker --nats URL --queue %s", f.Queue)
		return s.run(ctx), nil
	}
	w, err := newWorker(s.queue, f.Yes, f.CheckOutside)
	if err != nil {
		return none, err
	}
	w.swarm = s.name
	if f.Host == "" {
		toolbox.WarnWithoutSandbox(ctx)
	}
	// The workers stay until each task has its result: a stop reaches them as it does any other.
	working, dismiss := context.WithCancel(context.WithoutCancel(ctx))
	var workers sync.WaitGroup
	workers.Go(func() { w.work(working, min(f.workers(), s.tasks.total)) })
	defer workers.Wait()
	defer dismiss()
	return s.run(ctx), nil
}
