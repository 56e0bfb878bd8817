package timeline

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/chat"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/agent/journal"
)

// Task is what a task's journal says so far.
type Task struct {
	ID   string `json:"id"`
	Run  string `json:"run"`
	Text string `json:"text"`
	// Status is an outcome, or running or crashed.
	Status  string    `json:"status"`
	Reason  string    `json:"reason"`
	Message string    `json:"message"`
	Remedy  string    `json:"remedy"`
	Updated time.Time `json:"updated"`
	// Sessions are those that it opened or used, as SURFACE:NAME.
	Sessions []string `json:"sessions"`

	spent   journal.Spent
	outcome string
	steps   []Step
	// read is how much of the journal has been applied.
	read int64
}

func tokens(s journal.Spent) int {
	return int(s.Tokens.Input + s.Tokens.Output + s.Tokens.CacheRead + s.Tokens.CacheWrite)
}

// update applies the whole lines that were added since the last time, and reports whether the task changed.
func (t *Task) update(dir string, running bool) (changed bool) {
	before, was := t.read, t.Status
	path := filepath.Join(dir, t.ID+journal.Extension)
	if info, err := os.Stat(path); err == nil && info.Size() > t.read {
		t.readOn(path)
	}
	t.Status = cmp.Or(t.outcome, "crashed")
	if running { // it still is, until it has let go of its sessions
		t.Status = "running"
	}
	return t.read != before || t.Status != was
}

func (t *Task) readOn(path string) {
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	for lines := bufio.NewReader(io.NewSectionReader(file, t.read, 1<<62)); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		var r journal.Record
		t.read += int64(len(line))
		if json.Unmarshal(line, &r) == nil { // else a crash has torn it
			t.apply(r)
		}
	}
}

// apply leaves out a call's arguments, which hold typed text.
func (t *Task) apply(r journal.Record) {
	t.Updated = r.Time
	add := func(step Step) {
		step.ID, step.Time = fmt.Sprint(t.ID, "-", t.read), r.Time
		t.steps = append(t.steps, step)
	}
	switch {
	case r.Start != nil:
		t.Text = wire.Shorten(r.Start.Task, maxWords)
		t.Run = cmp.Or(r.Start.Run, t.ID)
	case r.Message != nil && r.Message.Role == chat.Assistant && r.Spent != nil:
		add(Step{
			Kind: "turn", Title: fmt.Sprint("Turn ", r.Spent.Turns), Words: wire.Shorten(r.Message.Text, maxWords),
			Tokens: tokens(*r.Spent) - tokens(t.spent), CostUSD: r.Spent.CostUSD - t.spent.CostUSD,
		})
	case r.End != nil:
		t.outcome, t.Reason = r.End.Outcome, r.End.Reason
		t.Message, t.Remedy = wire.Shorten(r.End.Message, maxWords), r.Remedy
		add(Step{
			Kind: "end", Title: "Task", State: t.outcome, Detail: strings.ReplaceAll(t.Reason, "_", " "),
			Words: t.Message, Remedy: t.Remedy, Evidence: wire.Shorten(strings.Join(r.End.Evidence, "\n"), maxEvidence),
		})
	case r.Resumed:
		t.outcome, t.Reason, t.Message, t.Remedy = "", "", "", ""
		title := "Resumed"
		if r.Answered {
			title = "Resumed with an answer"
		}
		add(Step{Kind: "person", Title: title})
	}
	if r.Spent != nil {
		t.spent = *r.Spent
	}
	for _, s := range r.Opened {
		t.noteSession(s.Surface, s.Session)
	}
	if r.Acted != nil {
		t.noteSession(r.Acted.Surface, r.Acted.Session)
	}
}

func (t *Task) noteSession(surface, session string) {
	if name := surface + ":" + session; session != "" && !slices.Contains(t.Sessions, name) {
		t.Sessions = append(t.Sessions, name)
	}
}

// journals is the folder of tasks, which is listed again only when it may have changed.
type journals struct {
	dir    string
	listed time.Time
}

// changed returns every journal, or none if the folder is as it was.
func (j *journals) changed() (entries []os.DirEntry, err error) {
	if j.dir, err = journal.Dir(); err != nil {
		return nil, err
	}
	const coarseness = 2 * time.Second // of a file system's clock
	if info, err := os.Stat(j.dir); err != nil || info.ModTime().Before(j.listed.Add(-coarseness)) {
		return nil, err
	}
	j.listed = time.Now()
	entries, err = os.ReadDir(j.dir)
	return slices.DeleteFunc(entries, func(e os.DirEntry) bool { return !strings.HasSuffix(e.Name(), journal.Extension) }), err
}

func idOf(e os.DirEntry) string { return strings.TrimSuffix(e.Name(), journal.Extension) }

// Tasks follows the latest tasks. The zero value is ready.
type Tasks struct {
	journals
	known map[string]*Task
	// ended says of each older journal that was looked at when it was written, and whether its task waits.
	ended map[string]lastLine
}

type lastLine struct {
	written time.Time
	waits   bool
}

// searched is how many journals are searched for tasks that wait.
const searched = 2000

func waits(outcome string) bool {
	return outcome == journal.Blocked || outcome == journal.Indeterminate
}

// endsWaiting reads no more than a journal's last line.
func endsWaiting(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	const longest = 32 << 10
	size, _ := file.Seek(0, io.SeekEnd)
	tail, _ := io.ReadAll(io.NewSectionReader(file, max(0, size-longest), longest))
	tail = bytes.TrimSpace(tail)
	var r journal.Record
	return json.Unmarshal(tail[bytes.LastIndexByte(tail, '\n')+1:], &r) == nil && r.End != nil && waits(r.End.Outcome)
}

// choose returns the newest journals, and as many of those behind them whose tasks wait.
func (ts *Tasks) choose(entries []os.DirEntry, limit int) (ids []string) {
	if len(entries) == 0 {
		return nil
	}
	before := ts.ended
	ts.ended = map[string]lastLine{}
	for i, info := range newest(entries, searched) {
		id := strings.TrimSuffix(info.Name(), journal.Extension)
		last := before[id]
		if i >= limit && !last.written.Equal(info.ModTime()) {
			last = lastLine{info.ModTime(), endsWaiting(filepath.Join(ts.dir, info.Name()))}
		}
		ts.ended[id] = last
		if i < limit || (last.waits && len(ids) < 2*limit) {
			ids = append(ids, id)
		}
	}
	return ids
}

// Latest returns the running tasks, up to limit others, and up to limit older ones that wait for a person, which
// a swarm's many tasks would push out of sight. The last updated is first.
func (ts *Tasks) Latest(limit int) ([]Task, error) {
	running, err := journal.Running()
	if err != nil {
		return nil, err
	}
	entries, err := ts.changed()
	if err != nil {
		return nil, err
	}
	wanted := ts.choose(entries, limit)
	for id := range running {
		wanted = append(wanted, id)
	}
	for id := range ts.known {
		wanted = append(wanted, id)
	}
	slices.Sort(wanted)
	var tasks []*Task
	for _, id := range slices.Compact(wanted) {
		t := cmp.Or(ts.known[id], &Task{ID: id, Sessions: []string{}})
		t.update(ts.dir, running[id])
		if t.Run != "" {
			tasks = append(tasks, t)
		}
	}
	slices.SortFunc(tasks, func(a, b *Task) int { return b.Updated.Compare(a.Updated) })
	latest := []Task{}
	ts.known = map[string]*Task{}
	for i, t := range tasks {
		if i < limit || running[t.ID] || (waits(t.Status) && len(latest) < 2*limit) {
			latest = append(latest, *t)
			ts.known[t.ID] = t
		}
	}
	return latest, nil
}

func newest(entries []os.DirEntry, limit int) (infos []os.FileInfo) {
	for _, e := range entries {
		if info, err := e.Info(); err == nil {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return infos[:min(limit, len(infos))]
}

// runOf reads no more than a journal's first line. It is "" until that is written.
func runOf(dir, id string) string {
	file, err := os.Open(filepath.Join(dir, id+journal.Extension))
	if err != nil {
		return ""
	}
	defer file.Close()
	var r journal.Record
	if json.NewDecoder(file).Decode(&r) != nil || r.Start == nil {
		return ""
	}
	return cmp.Or(r.Start.Run, id)
}
