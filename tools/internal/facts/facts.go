// Package facts is what the kernel saw of a run: syl-probe writes it, and syl-ledger reads it.
package facts

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

// The kinds of event.
const (
	Exec      = "exec"
	Connect   = "connect"
	Heartbeat = "heartbeat"
)

const folder, extension = "kernel", ".ndjson"

// Fact is an event, apart from its kind.
type Fact struct {
	Time time.Time `json:"time"`
	PID  int       `json:"pid"`
	UID  *int      `json:"uid,omitempty"`
	// Parents are the process's ancestors, the nearest first.
	Parents []int `json:"parents,omitempty"`
	What
	*Pulse
}

// What is the program of an exec, or the address of a connect.
type What struct {
	// Path is what was asked for, from the root. Binary is the file that then ran, if that has another path:
	// a link's target, or a script's interpreter.
	Path   string `json:"path,omitempty"`
	Binary string `json:"binary,omitempty"`
	// Truncated says that a path was too deep or too long, and lacks its start.
	Truncated bool `json:"truncated,omitempty"`

	Address  string `json:"address,omitempty"`
	Protocol string `json:"protocol,omitempty"`
	Private  *bool  `json:"private,omitempty"`
}

func (w What) String() string {
	switch {
	case w.Address != "" && w.Private != nil && *w.Private:
		return fmt.Sprintf("connect %s %s (private)", w.Protocol, w.Address)
	case w.Address != "":
		return fmt.Sprintf("connect %s %s", w.Protocol, w.Address)
	case w.Binary != "":
		return wire.Printable(fmt.Sprintf("exec %s (%s)", w.Path, w.Binary))
	}
	return "exec " + wire.Printable(w.Path)
}

// Totals is what a probe has counted since it began. Dropped events happened, and were not recorded.
type Totals struct {
	Execs    int64 `json:"execs"`
	Connects int64 `json:"connects"`
	Dropped  int64 `json:"dropped"`
}

// Pulse is a heartbeat. A probe that ends in order sends a Last one.
type Pulse struct {
	Totals
	Next     wire.Duration `json:"next,omitempty"`
	Last     bool          `json:"last,omitempty"`
	Pressure *Pressure     `json:"pressure,omitempty"`
}

// Pressure is how long tasks have had to wait for each resource.
type Pressure struct {
	CPU    Stall `json:"cpu"`
	Memory Stall `json:"memory"`
	IO     Stall `json:"io"`
}

// Stall is the time in which some tasks waited, and in which all did. The shares are percent of the last ten seconds.
type Stall struct {
	Some   float64 `json:"some"`
	Full   float64 `json:"full"`
	SomeMS int64   `json:"some_ms"`
	FullMS int64   `json:"full_ms"`
}

func (p Pressure) String() string {
	return fmt.Sprintf("waited %d ms for CPU, %d ms for memory, %d ms for IO", p.CPU.SomeMS, p.Memory.SomeMS, p.IO.SomeMS)
}

// Event is one stored line.
type Event struct {
	V    int    `json:"v"`
	Kind string `json:"event"`
	Fact
}

// Writer appends to a run's events.
type Writer struct {
	file    *os.File
	pending []byte
}

// Append opens a run's events. Several probes may write to one run.
func Append(run string) (*Writer, error) {
	dir, err := tool.StateDir(folder)
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(dir, run+extension), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	return &Writer{file: file, pending: []byte{'\n'}}, err // which ends any line that a crash has torn
}

// Add keeps an event for the next Flush.
func (w *Writer) Add(kind string, fact Fact) {
	line, _ := wire.Marshal(Event{wire.Version, kind, fact}) // of plain structs
	w.pending = append(append(w.pending, line...), '\n')
}

// Flush writes the events that were added, in one piece.
func (w *Writer) Flush() (err error) {
	if len(w.pending) > 0 {
		_, err = w.file.Write(w.pending)
	}
	w.pending = w.pending[:0]
	return err
}

// Close flushes and closes.
func (w *Writer) Close() error { return errors.Join(w.Flush(), w.file.Close()) }

func path(run string) string { return filepath.Join(tool.StateRoot(), folder, run+extension) }

// Runs lists the runs that have events from after a time.
func Runs(since time.Time) (runs []string) {
	entries, _ := os.ReadDir(filepath.Join(tool.StateRoot(), folder)) // without it no probe has run
	for _, entry := range entries {
		run, ours := strings.CutSuffix(entry.Name(), extension)
		if info, err := entry.Info(); ours && err == nil && info.ModTime().After(since.Add(-time.Second)) { // files have a coarser clock
			runs = append(runs, run)
		}
	}
	return runs
}

// Read yields a run's events until yield returns false, and counts the lines that could not be read.
func Read(run string, yield func(Event) bool) (damaged int, err error) {
	file, err := os.Open(path(run))
	if err != nil {
		return 0, ignoreMissing(err)
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	for lines.Buffer(nil, wire.MaxLine); lines.Scan(); {
		var e Event
		switch newer := wire.CheckFormat(file.Name(), lines.Bytes()); {
		case newer != nil:
			return damaged, newer
		case len(lines.Bytes()) == 0:
		case json.Unmarshal(lines.Bytes(), &e) != nil || e.V == 0 || (e.Kind == Heartbeat) != (e.Pulse != nil):
			damaged++
		case !yield(e):
			return damaged, nil
		}
	}
	return damaged, lines.Err()
}

// Remove deletes a run's events, if it has any.
func Remove(run string) error { return ignoreMissing(os.Remove(path(run))) }

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
