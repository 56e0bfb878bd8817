package main

import (
	"testing"

	"github.com/syl-tools/syl/bench/internal/measure"
)

func TestTheMedianP95MayBeATenthOver(t *testing.T) {
	with := func(p95 float64) report {
		if p95 == 0 {
			return report{}
		}
		return report{Figures: []measure.Figure{{Area: "a", What: "w", Ours: &measure.Side{P95: p95}}}}
	}
	for p95s, passes := range map[[4]float64]bool{
		{10, 10.9, 50, 9}: true, {10, 11.1, 50, 9}: false, {10, 9, 9, 0}: false, {0, 1, 1, 1}: false,
	} {
		if err := compare(with(p95s[0]), []report{with(p95s[1]), with(p95s[2]), with(p95s[3])}); (err == nil) != passes {
			t.Errorf("%v: %v", p95s, err)
		}
	}
}

func TestWhichTimesAreCompared(t *testing.T) {
	of := func(p95 float64, whats ...string) (r report) {
		for _, what := range whats {
			r.Figures = append(r.Figures, measure.Figure{Area: "a", What: what, Ours: &measure.Side{P95: p95}})
		}
		return r
	}
	broken := of(1, "start")
	broken.Figures = append(broken.Figures, measure.Figure{Area: "b", What: measure.Unfinished})
	for name, c := range map[string]struct {
		baseline, now report
		passes        bool
	}{
		"another peer was fastest":  {of(1, "start, against x"), of(1, "start, against y"), true},
		"one of two peers is gone":  {of(1, "start, against x", "start, against y"), of(1, "start, against y"), false},
		"a time is missing its p95": {of(1, "start"), of(0, "start"), false},
		"the baseline ended early":  {broken, of(1, "start"), false},
	} {
		if err := compare(c.baseline, []report{c.now, c.now, c.now}); (err == nil) != c.passes {
			t.Errorf("%s: %v", name, err)
		}
	}
}
