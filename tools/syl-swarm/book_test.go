package main

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-swarm/queue"
)

// Reports may come late, twice or from any number of attempts, between ticks and a stop.
func TestNoOrderOfReportsGivesATaskTwice(t *testing.T) {
	const tasks = 6
	for seed := range uint64(2000) {
		random, b := rand.New(rand.NewPCG(seed, 0)), newBook(1, 0)
		granted, issued := map[int]string{}, 0
		for range 80 {
			report := queue.Report{N: 1 + random.IntN(tasks), Attempt: fmt.Sprint(random.IntN(3)), Worker: "w", CostUSD: random.Float64() / 4}
			switch move := random.IntN(50); {
			case move == 0:
				b.stop(byStop)
			case move < 15:
				b.tick(true)
			case move < 25 && issued < tasks:
				issued++
				b.enter(queue.Task{N: issued})
			case move < 32:
				report.Result = &wire.Result{State: wire.Confirmed}
				fallthrough
			default:
				closed := b.stopped != nil && granted[report.N] == ""
				if b.answer(report).Yours {
					if closed || (granted[report.N] != "" && granted[report.N] != report.Attempt) {
						t.Fatalf("seed %d: task %d was given twice, or after a stop", seed, report.N)
					}
					granted[report.N] = report.Attempt
				}
			}
		}
		b.stop(byStop)
		for range beats + 1 {
			b.tick(false)
		}
		results := map[string]wire.State{}
		for _, r := range b.takeResults() {
			if results[r.ID.String()] != "" {
				t.Fatalf("seed %d: task %s has two results", seed, r.ID)
			}
			results[r.ID.String()] = r.State
		}
		for n := 1; n <= issued; n++ {
			state := results[fmt.Sprint(n)]
			if ran := state == wire.Confirmed || state == wire.Indeterminate; state == "" || ran != (granted[n] != "") {
				t.Fatalf("seed %d: task %d is %q, and was given to %q", seed, n, state, granted[n])
			}
		}
	}
}
