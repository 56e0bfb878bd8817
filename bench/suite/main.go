// Command suite runs every benchmark, or the areas named, and writes a report and its table to dist/bench.
//
//	suite [AREA…]
//	suite compare BASELINE REPORT REPORT REPORT
package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/syl-tools/syl/bench/internal/measure"
)

// reportVersion is the format of a report.
const reportVersion = 1

type report struct {
	V        int              `json:"v"`
	Revision string           `json:"revision"`
	Time     time.Time        `json:"time"`
	Host     host             `json:"host"`
	Figures  []measure.Figure `json:"figures"`
	// Failed are the areas that missed a target or could not run, as for want of a peer.
	Failed []string `json:"failed"`
}

type host struct {
	CPU    string `json:"cpu"`
	Cores  int    `json:"cores"`
	Memory int64  `json:"memory"`
	Kernel string `json:"kernel"`
	Go     string `json:"go"`
}

func main() {
	run, args := runAreas, os.Args[1:]
	if len(args) > 0 && args[0] == "compare" {
		run, args = compareFiles, args[1:]
	}
	if err := run(args); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func allAreas() (areas []string) {
	mains, _ := filepath.Glob("bench/*/main.go")
	for _, main := range mains {
		if area := filepath.Base(filepath.Dir(main)); !slices.Contains([]string{"suite", "soak", "eval"}, area) {
			areas = append(areas, area)
		}
	}
	return areas
}

func runAreas(areas []string) error {
	known := allAreas()
	if len(known) == 0 {
		return errors.New("run this at the top of the checkout")
	}
	for _, area := range areas {
		if !slices.Contains(known, area) {
			return fmt.Errorf("there is no area %q; there are: %s", area, strings.Join(known, " "))
		}
	}
	if len(areas) == 0 {
		areas = known
	}
	revision, _ := measure.Run("git", "describe", "--always", "--dirty") // a tarball of the source has none
	r := report{V: reportVersion, Revision: strings.TrimSpace(revision), Time: time.Now().UTC().Truncate(time.Second), Host: thisHost(), Failed: []string{}}
	stem, err := filepath.Abs("dist/bench/" + r.Time.Format("20060102-150405"))
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(stem), 0o755)); err != nil {
		return err
	}
	for _, area := range areas {
		fmt.Println("==", area)
		figures, err := runArea(area, stem+".part")
		if err != nil && !slices.ContainsFunc(figures, func(f measure.Figure) bool { return !f.Met }) { // as when it did not compile
			figures = append(figures, measure.Figure{Area: area, What: measure.Unfinished, Text: err.Error()})
		}
		r.Figures = append(r.Figures, figures...)
		if err != nil {
			r.Failed = append(r.Failed, area)
		}
	}
	encoded, err := json.Marshal(r)
	if err = errors.Join(err, os.WriteFile(stem+".json", append(encoded, '\n'), 0o644), os.WriteFile(stem+".md", []byte(r.table()), 0o644)); err != nil {
		return err
	}
	if fmt.Printf("\nThe report is %s.json, and its table is beside it.\n", stem); len(r.Failed) > 0 {
		return fmt.Errorf("missed a target, or could not run: %s", strings.Join(r.Failed, ", "))
	}
	return nil
}

func runArea(area, scratch string) (figures []measure.Figure, err error) {
	defer os.Remove(scratch)
	cmd := exec.Command("go", "run", "-trimpath", "./bench/"+area)
	cmd.Stdout, cmd.Stderr, cmd.Env = os.Stdout, os.Stderr, append(os.Environ(), measure.FiguresVar+"="+scratch, "CGO_ENABLED=0")
	err = cmd.Run()
	list, _ := os.ReadFile(scratch)
	err = cmp.Or(err, json.Unmarshal(list, &figures))
	for i := range figures {
		figures[i].Area = area
	}
	return figures, err
}

func thisHost() host {
	kernel, _ := os.ReadFile("/proc/sys/kernel/osrelease")
	info, _ := os.ReadFile("/proc/cpuinfo")
	_, model, _ := strings.Cut(string(info), "model name\t: ")
	model, _, _ = strings.Cut(model, "\n")
	return host{model, runtime.NumCPU(), measure.ProcField("/proc/meminfo", "MemTotal:") << 10, strings.TrimSpace(string(kernel)), runtime.Version()}
}

func (r report) table() string {
	var out strings.Builder
	cell := strings.NewReplacer("|", `\|`, "\n", " ")
	out.WriteString("| area | what | figure | target |\n|---|---|---|---|\n")
	for _, f := range r.Figures {
		verdict := "met"
		if !f.Met {
			verdict = "**missed**"
		}
		fmt.Fprintf(&out, "| %s | %s | %s | %s |\n", f.Area, cell.Replace(f.What), cell.Replace(f.Text), verdict)
	}
	return out.String()
}
