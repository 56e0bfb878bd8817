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
