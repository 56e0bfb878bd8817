// Command swarm measures what syl-swarm's queue costs in time, and how its memory grows with the number of tasks.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/bench/internal/measure"
)

const (
	workers = 2
	// each is how many one-second tasks a worker does in a round. The swarm's start and end count too.
	each   = 4
	rounds = 5
	// flat is how much more memory ten times the tasks may take.
	flat = 1.1
)

func main() {
	measure.Main(func(b *measure.Bench) error {
		err := errors.Join(os.Chdir(b.Dir), os.Setenv("SYL_SANDBOX", "off"),
			os.WriteFile("second", []byte(`{"tool":"cli_run","args":{"argv":["sleep","1"]}}`), 0o600),
			os.WriteFile("instant", []byte(`{"tool":"lease_list"}`), 0o600))
		if err != nil {
			return err
		}
		return errors.Join(overhead(b), memory(b))
	})
}

func writeList(script string, tasks int) error {
	return os.WriteFile("list", []byte(strings.Repeat(`{"replay":"`+script+`"}`+"\n", tasks)), 0o600)
}

// overhead has the same agents run the same script, with no queue between them and their tasks.
func overhead(b *measure.Bench) error {
	if err := writeList("second", workers*each); err != nil {
		return err
	}
	swarm := func() error {
		_, err := measure.Run("syl-swarm", "--yes", "--workers", strconv.Itoa(workers), "--tasks", "list")
		return err
	}
	xargs := func() error {
		_, err := measure.Run("xargs", "-a", "list", "-P", strconv.Itoa(workers), "-I", "{}", "syl-agent", "--yes", "--replay", "second")
		return err
	}
	return b.Compare("one-second tasks, against xargs and syl-agent", 1.05, rounds, swarm, xargs)
}

// memory installs only what its tasks use: an agent asks each tool beside it to describe itself, 11,000 times here.
func memory(b *measure.Bench) error {
	bin := filepath.Join(b.Root, "bin")
	if _, err := measure.Run("install", "-Dt", "few", bin+"/syl-swarm", bin+"/syl-agent", bin+"/syl-lease"); err != nil {
		return err
	}
	few, err := peak(1000)
	if err != nil {
		return err
	}
	many, err := peak(10000)
	if err != nil {
		return err
	}
	b.Report("peak memory from 1,000 to 10,000 tasks", many <= flat*few,
		fmt.Sprintf("%.3f× (at most %.3g×): %.1f MiB against %.1f, with the embedded server", many/few, flat, many, few))
	return nil
}

// peak returns the most MiB that a swarm's process ever held.
func peak(tasks int) (float64, error) {
	if err := writeList("instant", tasks); err != nil {
		return 0, err
	}
	s, err := measure.Start("sh", "-c", "exec few/syl-swarm --tasks list 2>progress")
	if err != nil {
		return 0, err
	}
	var most int64
	for done := 0; done < tasks; done++ {
		line, err := s.Out.ReadBytes('\n')
		if err != nil || gjson.GetBytes(line, "state").Str != "confirmed" {
			_ = s.Cmd.Process.Kill()
			return 0, errors.Join(fmt.Errorf("after %d tasks: %s", done, line), err, s.Close())
		}
		most = max(most, measure.ProcField(fmt.Sprintf("/proc/%d/status", s.Cmd.Process.Pid), "VmHWM:"))
	}
	return float64(most) / 1024, s.Close()
}
