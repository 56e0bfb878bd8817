package faults

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
)

const (
	// witnessLog is where driven programs record what they were given. No fault touches it.
	witnessLog = rigDir + "/witness"
	// workspaceLog is the same for actions that can write only in the workspace.
	workspaceLog = top + "/workspace/syl/witness"
)

// mark is what the nth action leaves. No part of one mark, nor one with a key repeated, reads as another.
func mark(n int) string { return fmt.Sprintf("a%05dz", n) }

// witness reads what the driven programs have recorded.
type witness struct {
	// logs stay open, as they outlive their names: a killed guest's, and those of a deleted workspace.
	logs []*os.File
	// versions says that the logs are versions of one file, and not parts of one record.
	versions bool
}

func (w *witness) watch(path string) error {
	f, err := os.Open(path)
	if err == nil {
		w.logs = append(w.logs, f)
	}
	return err
}

// rescue takes a file out of the workspace in one step, and watches it if it is the log.
func (w *witness) rescue(path string) {
	aside := workspace.root() + "/rescued"
	if os.Rename(path, aside) == nil && path == workspaceLog {
		_ = w.watch(aside) // without it, its actions are reported as missing
	}
	_ = os.Remove(aside)
}

// record is what a witness held at one time.
type record struct {
	logs     [][]byte
	versions bool
}

func (w *witness) read() record {
	current, _ := os.ReadFile(workspaceLog)
	r := record{[][]byte{current}, w.versions}
	for _, f := range w.logs {
		text, _ := io.ReadAll(io.NewSectionReader(f, 0, math.MaxInt64))
		r.logs = append(r.logs, text)
	}
	return r
}

// count says how often the nth action has happened.
func (r record) count(n int) (times int) {
	for _, log := range r.logs {
		if found := bytes.Count(log, []byte(mark(n))); r.versions {
			times = max(times, found)
		} else {
			times += found
		}
	}
	return times
}
