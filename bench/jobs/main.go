// Command jobs has syl-mcp, Playwright MCP and Playwright's command line do ten whole jobs on real apps, and compares
// the calls that a model makes, the bytes that it reads and the time that it waits. What the app stored judges each job.
//
//	jobs [-job NAME] [-contender NAME] [-show] [-hand]
//
// The plays are in plays/, whose README has their rules.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/syl-tools/syl/bench/internal/browsers"
	"github.com/syl-tools/syl/bench/internal/measure"
)

var (
	onlyJob       = flag.String("job", "", "play only this job")
	onlyContender = flag.String("contender", "", "play only with syl, playwright-mcp or playwright-cli")
	show          = flag.Bool("show", false, "print every call and its answer")
	byHand        = flag.Bool("hand", false, "with -job and -contender: take the calls from standard input, and go on after an error")
)

// The most that syl may take of Playwright MCP's calls, bytes and time.
const callsTarget, bytesTarget, timeTarget = 0.5, 0.33, 0.25

func main() {
	flag.Parse()
	measure.Main(func(b *measure.Bench) error {
		chosenJobs, jobErr := choose(jobs, *onlyJob, func(j job) string { return j.name })
		chosen, contenderErr := choose(contenders, *onlyContender, func(c contender) string { return c.name })
		if err := errors.Join(jobErr, contenderErr); err != nil {
			return err
		}
		if *byHand && len(chosenJobs)*len(chosen) > 1 {
			return errors.New("-hand needs -job and -contender")
		}
		// The apps are looked for first, since Prepare leaves the user's home.
		installed, err := findApps(b.Root)
		if err != nil {
			return err
		}
		setup, err := browsers.Prepare(b)
		if err != nil {
			return err
		}
		results := map[string][]result{}
		for _, j := range chosenJobs {
			for _, c := range chosen {
				r, err := attempt(j, c, installed, setup)
				if err != nil {
					return fmt.Errorf("%s with %s: %w", j.name, c.name, err)
				}
				results[c.name] = append(results[c.name], r)
			}
			reportJob(b, j, chosen, results)
		}
		if *onlyJob == "" && *onlyContender == "" {
			reportTotals(b, results)
		}
		return nil
	})
}

// choose returns the one that has the wanted name, or all if none is wanted.
func choose[T any](all []T, wanted string, nameOf func(T) string) ([]T, error) {
	if wanted == "" {
		return all, nil
	}
	var names []string
	for _, one := range all {
		names = append(names, nameOf(one))
	}
	i := slices.Index(names, wanted)
	if i < 0 {
		return nil, fmt.Errorf("there is no %q; there are: %s", wanted, strings.Join(names, " "))
	}
	return all[i : i+1], nil
}

// attempt plays a job on a new app with a new browser. Its error is the rig's; a contender's failure is in the result.
func attempt(j job, c contender, installed apps, setup browsers.Setup) (r result, err error) {
	script, err := readScript(j.name)
	if err != nil {
		return r, err
	}
	dir, err := os.MkdirTemp("", j.name)
	if err != nil {
		return r, err
	}
	running, err := j.start(installed, dir)
	if err != nil {
		return r, err
	}
	defer running.stop()
	driver, err := c.start(setup)
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, driver.Close()) }()

	p := &player{driver: driver, url: running.url, task: script.task, transcript: io.Discard}
	if *show || *byHand {
		p.transcript = os.Stdout
		fmt.Printf("== %s with %s\n%s\n", j.name, c.name, script.task)
	}
	if *byHand {
		p.playByHand(os.Stdin)
	} else {
		r.failure = p.play(script.plays[c.name])
	}
	if r.failure == nil {
		r.failure = errors.Join(running.judge(), p.saw(script.evidence))
	}
	r.cost = p.cost
	return r, nil
}
