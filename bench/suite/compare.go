package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/bench/internal/measure"
)

// tolerance is how far over its baseline a p95 may be.
const tolerance = 1.10

func compareFiles(paths []string) error {
	if len(paths) != 4 {
		return errors.New("compare takes a baseline and three reports")
	}
	reports := make([]report, len(paths))
	for i, path := range paths {
		data, err := os.ReadFile(path)
		if err == nil && gjson.GetBytes(data, "v").Int() != reportVersion {
			err = fmt.Errorf("it is not a report of format %d", reportVersion)
		} else if err == nil {
			err = json.Unmarshal(data, &reports[i])
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if reports[i].Host != reports[0].Host {
			fmt.Fprintf(os.Stderr, "bench: %s is from another host than the baseline\n", path)
		}
	}
	return compare(reports[0], reports[1:])
}

// compare holds syl's median p95 to the baseline's, for each time that the baseline has.
func compare(baseline report, reports []report) (err error) {
	compared := 0
	for _, was := range baseline.Figures {
		if was.What == measure.Unfinished {
			err = errors.Join(err, fmt.Errorf("%s: the baseline lacks times, since it ended early: %s", was.Area, was.Text))
		}
		if was.Ours == nil {
			continue
		}
		compared++
		var now []float64
		for _, r := range reports {
			same := r.alike(was)
			if len(baseline.alike(was)) > 1 {
				same = slices.DeleteFunc(same, func(f measure.Figure) bool { return f.What != was.What })
			}
			if len(same) > 0 {
				now = append(now, same[0].Ours.P95)
			}
		}
		if slices.Sort(now); len(now) < len(reports) {
			err = errors.Join(err, fmt.Errorf("%s: %s: a report lacks it", was.Area, was.What))
			continue
		}
		median := now[len(now)/2]
		line := fmt.Sprintf("%s: %s: p95 %.2f ms, against %.2f in the baseline", was.Area, was.What, median, was.Ours.P95)
		if median > tolerance*was.Ours.P95 {
			err = errors.Join(err, errors.New(line))
		} else {
			fmt.Println("ok   ", line)
		}
	}
	if compared == 0 {
		return errors.New("the baseline has no times")
	}
	return err
}

// alike returns the times of the same work as a figure's. The peer may differ, as some figures name whichever was fastest.
func (r report) alike(to measure.Figure) []measure.Figure {
	work := func(f measure.Figure) string {
		ours, _, _ := strings.Cut(f.What, ", against ")
		return f.Area + ": " + ours
	}
	return slices.DeleteFunc(slices.Clone(r.Figures), func(f measure.Figure) bool { return work(f) != work(to) || f.Ours == nil || f.Ours.P95 <= 0 })
}
