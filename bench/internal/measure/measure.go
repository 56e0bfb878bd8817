// Package measure times syl beside a peer in one run, and holds the ratio to a target.
package measure

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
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
}

// Main runs the comparisons from the top of the checkout, and exits 1 on an error or a missed target.
func Main(run func(*Bench) error) {
	b := &Bench{}
	err := b.run(run)
	if err == nil && b.missed > 0 {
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
	all := make([]Samples, len(contenders))
	for round := -max(1, rounds/10); round < rounds; round++ {
		for i, contender := range contenders {
			began := time.Now()
			if err := contender(); err != nil {
				return nil, err
			}
			if took := time.Since(began); round >= 0 {
				all[i] = append(all[i], took)
			}
		}
	}
	for _, samples := range all {
		slices.Sort(samples)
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
}

// Report prints a figure, and whether it met its target.
func (b *Bench) Report(what string, met bool, figure string) {
	verdict := "ok  "
	if !met {
		verdict = "MISS"
		b.missed++
	}
	fmt.Printf("%s  %s: %s\n", verdict, what, figure)
}

// Run runs a program to its end, and returns its output.
func Run(name string, args ...string) (string, error) {
	out, err := exec.Command(name, args...).Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s %q: %w: %s%s", name, args, err, out, failed.Stderr)
	}
	return string(out), err
}

// Stream is a running program that answers lines with lines.
type Stream struct {
	Cmd *exec.Cmd
	In  io.WriteCloser
	Out *bufio.Reader
}

// Start starts a stream.
func Start(name string, args ...string) (*Stream, error) {
	cmd := exec.Command(name, args...)
	cmd.Stderr = os.Stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	return &Stream{cmd, in, bufio.NewReaderSize(out, 1<<20)}, cmd.Start()
}

// Do sends a syl request, whose result must be confirmed.
func (s *Stream) Do(request string) (result wire.Result, err error) {
	if _, err := io.WriteString(s.In, request+"\n"); err != nil {
		return result, err
	}
	for {
		line, err := s.Out.ReadBytes('\n')
		if err != nil {
			return result, err
		}
		if json.Unmarshal(line, &result) != nil {
			continue // an event
		}
		if result.State != wire.Confirmed {
			return result, fmt.Errorf("%.200s: %s", request, line)
		}
		return result, nil
	}
}

// Close ends the stream, and so the sessions that it opened.
func (s *Stream) Close() error { return errors.Join(s.In.Close(), s.Cmd.Wait()) }
