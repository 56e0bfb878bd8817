// Command sandbox compares what syl-run's sandbox adds to a command with what bare bubblewrap adds.
package main

import (
	"fmt"
	"os"

	"github.com/syl-tools/syl/bench/internal/measure"
)

func main() { measure.Main(compare) }

func compare(b *measure.Bench) error {
	work := b.Dir + "/work"
	if err := os.Mkdir(work, 0o755); err != nil {
		return err
	}
	run := func(name string, args ...string) func() error {
		return func() error {
			_, err := measure.Run(name, args...)
			return err
		}
	}
	all, err := measure.Alternate(500,
		run("syl-run", "--sandbox", "--workspace", work, "--", "true"), run("syl-run", "--", "true"),
		run("bwrap", "--unshare-all", "--die-with-parent", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "--bind", work, work, "true"), run("true"))
	if err != nil {
		return err
	}
	ms := func(i int) float64 { return all[i].Percentile(50).Seconds() * 1000 }
	ours, bare := ms(0)-ms(1), ms(2)-ms(3)
	b.Report("what the sandbox adds to syl-run, against what bwrap adds to a command", ours <= 1.5*bare,
		fmt.Sprintf("%.3f× (at most 1.5×): %.2f ms against %.2f, by medians, n=%d", ours/bare, ours, bare, len(all[0])))
	return nil
}
