// Command soak runs many mixed actions on sessions that stay open, and holds syl's memory, descriptors and
// processes flat. Then it measures how soon each surface stops, and then injects faults.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/syl-tools/syl/bench/internal/measure"
	"github.com/syl-tools/syl/bench/soak/faults"
)

var actions = flag.Int("actions", 10000, "how many actions to take without a fault")

// surface is an open session.
type surface struct {
	name   string
	stream *measure.Stream
	// act takes the nth action, and checks its outcome.
	act func(n int) error
	// endless is an action that goes on until it is stopped, and recover lets the session act again after that.
	endless string
	recover func() error
}

func main() {
	faults.ServeLane()
	var chosen faults.Options
	flag.IntVar(&chosen.Count, "faults", 10000, "how many faults to inject")
	flag.Uint64Var(&chosen.Seed, "seed", 1, "the seed of the faults")
	flag.StringVar(&chosen.Surfaces, "surface", "", "inject faults only on these surfaces, such as ssh,vm")
	flag.StringVar(&chosen.Kinds, "kind", "", "inject only these faults, such as kill,full-state")
	flag.Parse()
	measure.Main(func(b *measure.Bench) (err error) {
		if *actions > 0 {
			err = withoutFaults(b)
		}
		if err == nil && chosen.Count > 0 {
			err = faults.Run(b, chosen)
		}
		return err
	})
}

func withoutFaults(b *measure.Bench) error {
	if *actions < 5 {
		return errors.New("fifths are compared, so it takes at least 5 actions")
	}
	r := &rig{Bench: b}
	defer r.close()
	if err := r.open(); err != nil {
		return err
	}
	if err := soak(b, r.surfaces); err != nil {
		return err
	}
	for _, s := range r.surfaces {
		if err := stopLatency(b, s); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}

// usage is what syl's own processes hold, and how many processes there are with the programs that they drive.
type usage struct{ kilobytes, descriptors, processes int64 }

func measureUsage(b *measure.Bench) (u usage) {
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		if environ, _ := os.ReadFile(dir + "/environ"); !strings.Contains(string(environ), "SYL_RUNTIME_DIR="+b.Dir) {
			continue
		}
		u.processes++
		if exe, _ := os.Readlink(dir + "/exe"); strings.HasPrefix(exe, b.Root+"/bin/") {
			open, _ := os.ReadDir(dir + "/fd")
			u.kilobytes, u.descriptors = u.kilobytes+measure.ProcField(dir+"/status", "RssAnon:"), u.descriptors+int64(len(open))
		}
	}
	return u
}

func soak(b *measure.Bench, surfaces []*surface) error {
	const readings = 100
	pick, began := rand.New(rand.NewPCG(1, 2)), time.Now()
	var used []usage
	for n := 1; n <= *actions; n++ {
		s := surfaces[pick.IntN(len(surfaces))]
		if err := s.act(n); err != nil {
			return fmt.Errorf("action %d, on %s: %w", n, s.name, err)
		}
		if n%max(1, *actions/readings) == 0 {
			used = append(used, measureUsage(b))
		}
	}
	b.Report("mixed actions", true, fmt.Sprintf("%d on %d surfaces in %s, all confirmed", *actions, len(surfaces), time.Since(began).Round(time.Second)))
	fifth := len(used) / 5 // the first is for warming up
	flat := func(what string, slack float64, of func(usage) int64) {
		median := func(part []usage) int64 {
			var values []int64
			for _, u := range part {
				values = append(values, of(u))
			}
			slices.Sort(values)
			return values[len(values)/2]
		}
		early, late := median(used[fifth:2*fifth]), median(used[len(used)-fifth:])
		b.Report(what, early > 0 && float64(late) <= slack*float64(early), fmt.Sprintf("%d in the last fifth, against %d in the second (at most %.3g×)", late, early, slack))
	}
	flat("syl's own memory, in KiB", 1.1, func(u usage) int64 { return u.kilobytes })
	flat("syl's descriptors", 1.02, func(u usage) int64 { return u.descriptors })
	flat("processes", 1.02, func(u usage) int64 { return u.processes })
	return nil
}
