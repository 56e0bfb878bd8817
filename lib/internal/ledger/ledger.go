// Package ledger is the append-only record of requests: NDJSON, a file for each run.
package ledger

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/syl-tools/syl/lib/internal/config"
	"github.com/syl-tools/syl/lib/internal/lock"
	"github.com/syl-tools/syl/lib/proc"
	"github.com/syl-tools/syl/lib/wire"
)

const extension = ".ndjson"

// The kinds of entry.
const (
	Intent  = "intent"
	Outcome = "outcome"
)

// Entry is one line. An action has an intent and then an outcome with the same Intent id; a read or
// a refusal has only an outcome.
type Entry struct {
	V       int       `json:"v"`
	Kind    string    `json:"kind"`
	Time    time.Time `json:"time"`
	Intent  string    `json:"intent,omitempty"`
	Owner   proc.ID   `json:"owner,omitzero"`
	Tool    string    `json:"tool"`
	Op      string    `json:"op"`
	Caller  string    `json:"caller,omitempty"`
	Surface string    `json:"surface,omitempty"`
	Session string    `json:"session,omitempty"`
	Command string    `json:"command,omitempty"`
	Class   string    `json:"class,omitempty"`
	// Approved is "yes" for the operator's flag, or "asked".
	Approved string          `json:"approved,omitempty"`
	Args     json.RawMessage `json:"args,omitempty"`

	State      wire.State  `json:"state,omitempty"`
	Dispatched *bool       `json:"dispatched,omitempty"`
	Effect     wire.Effect `json:"effect,omitempty"`
	Error      *wire.Error `json:"error,omitempty"`
	MS         float64     `json:"ms,omitempty"`
	// Evidence is what came back, kept only with SYL_EVIDENCE=1.
	Evidence string `json:"evidence,omitempty"`
	Image    string `json:"image,omitempty"`
}

// Run is the name of the caller's run. Calls outside any run share one file a day.
func Run() (string, error) {
	run := os.Getenv("SYL_RUN")
	if run == "" {
		return "shell-" + time.Now().Format("20060102"), nil
	}
	if err := config.CheckName("run (SYL_RUN)", run); err != nil {
		return "", err
	}
	return run, nil
}

func dir() (string, error) { return config.Private(config.StateDir(), "ledger") }

// EvidenceDir is the folder of a run's pictures.
func EvidenceDir(run string) (string, error) {
	return config.Private(config.StateDir(), filepath.Join("evidence", run))
}

// Append adds e to a run, and with sync waits until it is on disk.
func Append(run string, e Entry, sync bool) (err error) {
	folder, err := dir()
	if err != nil {
		return err
	}
	e.V, e.Time = wire.Version, time.Now().UTC()
	line, err := wire.Marshal(e)
	if err != nil {
		return err
	}
	f, err := lock.OpenFile(filepath.Join(folder, run+extension), os.O_RDWR|os.O_CREATE|os.O_APPEND)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	if err := lock.Take(f, 0); err != nil {
		return err
	}
	if torn(f) {
		line = append([]byte{'\n'}, line...)
	}
	if _, err := f.Write(append(line, '\n')); err != nil || !sync {
		return err
	}
	return f.Sync()
}

// torn reports whether the file ends in the middle of a line, which would swallow the next entry.
func torn(f *os.File) bool {
	info, err := f.Stat()
	if err != nil || info.Size() == 0 {
		return err != nil
	}
	var last [1]byte
	_, err = f.ReadAt(last[:], info.Size()-1)
	return err != nil || last[0] != '\n'
}
