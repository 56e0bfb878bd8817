package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/syl-tools/syl/bench/internal/measure"
	"github.com/syl-tools/syl/lib/wire"
)

// cost is what a model spends: its calls, the bytes of their answers, and the time until they come.
type cost struct {
	calls, bytes int
	time         time.Duration
}

func (c *cost) add(more cost) {
	c.calls += more.calls
	c.bytes += more.bytes
	c.time += more.time
}

// result is how one contender did one job.
type result struct {
	cost
	// failure says why the job was not finished.
	failure error
}

func (r result) String() string {
	if r.failure != nil {
		return "did not finish: " + wire.Shorten(strings.Join(strings.Fields(r.failure.Error()), " "), 300)
	}
	return fmt.Sprintf("%d calls, %d bytes, %.1f s", r.calls, r.bytes, r.time.Seconds())
}

// reportJob reports each contender's latest result. Only syl's failure is a miss.
func reportJob(b *measure.Bench, j job, played []contender, results map[string][]result) {
	var parts []string
	met := true
	for _, c := range played {
		latest := results[c.name][len(results[c.name])-1]
		parts = append(parts, c.title+" "+latest.String())
		if c.name == syl.name {
			met = latest.failure == nil
		}
	}
	b.Report(j.name+", in "+j.app, met, strings.Join(parts, "; "))
}

// totals sums the jobs that both finished.
func totals(ourResults, theirResults []result) (ours, theirs cost, finished int) {
	for i, our := range ourResults {
		if their := theirResults[i]; our.failure == nil && their.failure == nil {
			ours.add(our.cost)
			theirs.add(their.cost)
			finished++
		}
	}
	return ours, theirs, finished
}

func reportTotals(b *measure.Bench, results map[string][]result) {
	ours, theirs, finished := totals(results[syl.name], results[playwrightMCP.name])
	if finished == 0 {
		b.Report("jobs that both syl and "+playwrightMCP.title+" finished", false, "none")
		return
	}
	ratio := func(what string, atMost, our, their float64) {
		b.Report(fmt.Sprintf("%s in %d jobs, against %s", what, finished, playwrightMCP.title), our/their <= atMost,
			fmt.Sprintf("%.3f× (at most %g×): %.0f against %.0f", our/their, atMost, our, their))
	}
	ratio("calls", callsTarget, float64(ours.calls), float64(theirs.calls))
	ratio("bytes", bytesTarget, float64(ours.bytes), float64(theirs.bytes))
	ratio("milliseconds", timeTarget, float64(ours.time.Milliseconds()), float64(theirs.time.Milliseconds()))

	ours, theirs, finished = totals(results[syl.name], results[playwrightCLI.name])
	b.Report(fmt.Sprintf("%d jobs, against %s", finished, playwrightCLI.title), finished > 0,
		fmt.Sprintf("%.3f× the calls, %.3f× the bytes and %.3f× the time (no target): %v against %v",
			float64(ours.calls)/float64(theirs.calls), float64(ours.bytes)/float64(theirs.bytes), ours.time.Seconds()/theirs.time.Seconds(),
			result{cost: ours}, result{cost: theirs}))
}
