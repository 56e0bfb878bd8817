// Package measure times syl beside a peer in one run, and holds the ratio to a target.
package measure

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/syl-tools/syl/lib/wire"
)

// Bench is one program's comparisons. It has syl folders of its own, and bin/ first on its PATH.
type Bench struct {
	// Dir is a scratch folder, and Root the checkout.
	Dir, Root string
	missed    int
	figures   []Figure
}

// Main runs the comparisons from the top of the checkout, and exits 1 on an error or a missed target.
func Main(run func(*Bench) error) {
	b := &Bench{}
	err := b.run(run)
	if err != nil {
		b.figures = append(b.figures, Figure{What: Unfinished, Text: wire.Shorten(err.Error(), 300)})
	}
	if err = errors.Join(err, b.save()); err == nil && b.missed > 0 {
		err = fmt.Errorf("%d targets were missed", b.missed)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *Bench) run(run func(*Bench) error) (err error) {
	if b.Root, err = os.Getwd(); err != nil {
		return err
	}
	if b.Dir, err = os.MkdirTemp("", "sylbench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.Dir)
	for name, value := range map[string]string{
		"PATH":           filepath.Join(b.Root, "bin") + ":" + os.Getenv("PATH"),
		"SYL_CONFIG_DIR": b.Dir + "/config", "SYL_STATE_DIR": b.Dir + "/state", "SYL_RUNTIME_DIR": b.Dir + "/run",
	} {
		err = errors.Join(err, os.Setenv(name, value))
	}
	if err = errors.Join(err, os.Chmod(b.Dir, 0o711)); err != nil {
		return err
	}
	return run(b)
}

// Samples are the times of one contender, in order of size.
type Samples []time.Duration

// Percentile returns the time below which p percent of the samples lie.
func (s Samples) Percentile(p int) time.Duration { return s[min(len(s)-1, len(s)*p/100)] }

// Alternate times each contender in turn, round after round, so that all meet the same machine. A tenth
// as many rounds before them are not counted.
func Alternate(rounds int, contenders ...func() error) ([]Samples, error) {
	all, spent := make([]Samples, len(contenders)), make([]Cost, len(contenders))
	for round := -max(1, rounds/10); round < rounds; round++ {
		for i, contender := range contenders {
			before := meter.read()
			began := time.Now()
			if err := contender(); err != nil {
				return nil, err
			}
			if took := time.Since(began); round >= 0 {
				all[i] = append(all[i], took)
				spent[i].add(before, meter.read(), rounds)
			}
		}
	}
	for i, samples := range all {
		slices.Sort(samples)
		costs[&samples[0]] = spent[i]
	}
	return all, nil
}

// Compare alternates ours with a peer, and reports the ratio of their medians.
func (b *Bench) Compare(what string, atMost float64, rounds int, ours, peer func() error) error {
	all, err := Alternate(rounds, ours, peer)
	if err != nil {
		return fmt.Errorf("%s: %w", what, err)
	}
	b.Ratio(what, atMost, all[0], all[1])
	return nil
}

// Ratio reports the ratio of two medians.
func (b *Bench) Ratio(what string, atMost float64, ours, peer Samples) {
	ms := func(s Samples, p int) float64 { return s.Percentile(p).Seconds() * 1000 }
	ratio := ms(ours, 50) / ms(peer, 50)
	b.Report(what, ratio <= atMost, fmt.Sprintf("%.3f× (at most %.3g×): p50 %.2f ms against %.2f, p95 %.2f against %.2f, n=%d",
		ratio, atMost, ms(ours, 50), ms(peer, 50), ms(ours, 95), ms(peer, 95), len(ours)))
	figure := &b.figures[len(b.figures)-1]
	figure.Ratio, figure.AtMost, figure.Ours, figure.Peer = ratio, atMost, ours.Side(), peer.Side()
}

// Report prints a figure, and whether it met its target.
func (b *Bench) Report(what string, met bool, figure string) {
	verdict := "ok  "
	if !met {
		verdict = "MISS"
		b.missed++
	}
	b.figures = append(b.figures, Figure{What: what, Met: met, Text: figure})
	fmt.Printf("%s  %s: %s\n", verdict, what, figure)
}
