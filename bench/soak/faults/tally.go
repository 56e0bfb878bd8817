package faults

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/syl-tools/syl/bench/internal/measure"
)

// leastDuring is the share of a surface's faults that must fall inside an action, so that none passes by missing.
const leastDuring = 0.5

var columns = []string{"faults", string(before), string(during), string(after), "confirmed", "not sent", "failed", "indeterminate", "killed", "findings"}

// tally adds up the lanes' reports.
type tally struct {
	Options
	cells []cell
	began time.Time

	mu sync.Mutex
	// counts has the columns of each cell, of each surface, and of the whole, whose names are left empty.
	counts map[row]map[string]int
	found  map[flaw]int
}

type row struct {
	surface string
	kind    kind
}

func newTally(o Options, cells []cell) *tally {
	return &tally{Options: o, cells: cells, began: time.Now(), counts: map[row]map[string]int{}, found: map[flaw]int{}}
}

func (t *tally) elapsed() time.Duration { return time.Since(t.began).Round(time.Second) }

func (t *tally) add(surface string, o outcome) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, f := range o.Findings {
		t.found[f.Flaw]++
		fmt.Printf("FOUND %s, on %s: %s\n      %s %d: %s\n", f.Flaw, surface, f.Text, o.Kind, o.Index, strings.TrimSpace(o.Story))
	}
	if o.Kind == "" {
		return
	}
	if len(o.Findings) > 0 {
		fmt.Printf("      replay: make soak SOAK='-actions 0 -seed %d -surface %s -kind %s -faults %d'\n", t.Seed, surface, o.Kind, o.Index+1)
	}
	for _, r := range []row{{surface, o.Kind}, {surface, ""}, {}} {
		if t.counts[r] == nil {
			t.counts[r] = map[string]int{}
		}
		for _, column := range []string{"faults", string(o.Phase), o.State} {
			t.counts[r][column]++
		}
		t.counts[r]["findings"] += len(o.Findings)
	}
	if done := t.counts[row{}]["faults"]; done%1000 == 0 {
		fmt.Printf("      %d faults after %s\n", done, t.elapsed())
	}
}

func (t *tally) report(b *measure.Bench) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	_, _ = fmt.Fprintf(table, "surface\tkind\t%s\t\n", strings.Join(columns, "\t"))
	line := func(r row, surface string, kind kind) {
		_, _ = fmt.Fprintf(table, "%s\t%s\t", surface, kind)
		for _, column := range columns {
			_, _ = fmt.Fprintf(table, "%d\t", t.counts[r][column])
		}
		_, _ = fmt.Fprintln(table)
	}
	least := 1.0
	for i, c := range t.cells {
		line(row{c.Surface, c.Kind}, c.Surface, c.Kind)
		if whole := (row{c.Surface, ""}); i == len(t.cells)-1 || t.cells[i+1].Surface != c.Surface {
			line(whole, c.Surface, "all")
			least = min(least, float64(t.counts[whole][string(during)])/float64(max(1, t.counts[whole]["faults"])))
		}
	}
	line(row{}, "all", "all")
	_ = table.Flush()
	all := t.counts[row{}]
	b.Report("faults", all["faults"] == t.Count, fmt.Sprintf("%d of %d in %s, with seed %d", all["faults"], t.Count, t.elapsed(), t.Seed))
	b.Report("faults inside an action", least >= leastDuring,
		fmt.Sprintf("%d, and %.0f%% on the surface with the least (at least %.0f%%)", all[string(during)], 100*least, 100*leastDuring))
	for _, f := range flaws {
		b.Report(string(f), t.found[f] == 0, fmt.Sprint(t.found[f], " found"))
	}
}
