package measure

import (
	"encoding/json"
	"os"
)

// FiguresVar names the file in which a benchmark leaves its figures, as a JSON list.
const FiguresVar = "SYL_BENCH_FIGURES"

// Unfinished is the What of the figure that says why an area did not run to its end.
const Unfinished = "runs to its end"

// Figure is one line of a report.
type Figure struct {
	Area string `json:"area"`
	What string `json:"what"`
	Met  bool   `json:"met"`
	Text string `json:"text"`
	// The rest is there for a comparison of times.
	Ratio  float64 `json:"ratio,omitempty"`
	AtMost float64 `json:"at_most,omitempty"`
	Ours   *Side   `json:"ours,omitempty"`
	Peer   *Side   `json:"peer,omitempty"`
}

// Side is one contender's times, in milliseconds.
type Side struct {
	P50     float64   `json:"p50"`
	P95     float64   `json:"p95"`
	Samples []float64 `json:"samples"`
	Cost    Cost      `json:"cost,omitzero"`
}

// Side sums the samples up.
func (s Samples) Side() *Side {
	side := &Side{P50: s.Percentile(50).Seconds() * 1000, P95: s.Percentile(95).Seconds() * 1000, Cost: costs[&s[0]]}
	for _, took := range s {
		side.Samples = append(side.Samples, float64(took.Microseconds())/1000)
	}
	return side
}

func (b *Bench) save() error {
	path := os.Getenv(FiguresVar)
	if path == "" {
		return nil
	}
	list, err := json.Marshal(b.figures)
	if err != nil {
		return err
	}
	return os.WriteFile(path, list, 0o600)
}
