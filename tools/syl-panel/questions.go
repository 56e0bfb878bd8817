package main

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/syl-tools/syl/lib/control"
	"github.com/syl-tools/syl/lib/wire"
)

// How long a question waits for the first page to open, and for one that closed to come back, as on a reload.
const (
	firstPageWait = 30 * time.Second
	reloadWait    = 2 * time.Second
)

// question is an approval as a page shows it. Nothing in it can hide or reorder what is beside it.
type question struct {
	ID       string   `json:"id"`
	Run      string   `json:"run"`
	Title    string   `json:"title"`
	Command  string   `json:"command"`
	Class    string   `json:"class"`
	Reasons  []string `json:"reasons"`
	Rollback string   `json:"rollback"`
	// Details are the other lines of what a terminal would show.
	Details [][2]string `json:"details"`
	// Lasts offers to allow it for the task or only once.
	Lasts bool `json:"lasts"`

	answer chan wire.Answer
}

func present(q control.Question) *question {
	lines := strings.Split(q.Text, "\n")
	shown := &question{
		ID: rand.Text(), Run: q.Run, Title: wire.Printable(lines[0]), Class: wire.Printable(q.Class), Rollback: wire.Printable(q.Rollback),
		Reasons: []string{}, Details: [][2]string{}, Lasts: q.Lasts, answer: make(chan wire.Answer, 1),
	}
	// On one line, as a terminal has it, so that blank lines cannot push part of it out of sight.
	shown.Command = wire.Printable(q.Command)
	for _, reason := range q.Reasons {
		shown.Reasons = append(shown.Reasons, wire.Printable(reason))
	}
	for _, line := range lines[1:] {
		label, value, _ := strings.Cut(wire.Printable(strings.TrimSpace(line)), ":")
		value = strings.TrimSpace(value)
		if !slices.Contains(append([]string{shown.Command, shown.Class, shown.Rollback}, shown.Reasons...), value) {
			shown.Details = append(shown.Details, [2]string{label, value})
		}
	}
	return shown
}

// questions are the open approvals, and the pages that could answer them.
type questions struct {
	mu    sync.Mutex
	open  []*question
	pages int
	// until is how long a page is still waited for, when there is none.
	until time.Time
}

func (qs *questions) expectPage() { qs.until = time.Now().Add(firstPageWait) }

func (qs *questions) join() (leave func()) {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	qs.pages++
	return func() {
		qs.mu.Lock()
		defer qs.mu.Unlock()
		qs.pages, qs.until = qs.pages-1, time.Now().Add(reloadWait)
	}
}

// watched reports whether a page is open.
func (qs *questions) watched() bool {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	return qs.pages > 0
}

// attended reports whether a page is open, or is about to be.
func (qs *questions) attended() bool {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	return qs.pages > 0 || time.Now().Before(qs.until)
}

func (qs *questions) list() []*question {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	return append([]*question{}, qs.open...)
}

// take removes a question, and returns it if it was still open.
func (qs *questions) take(id string) *question {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	i := slices.IndexFunc(qs.open, func(q *question) bool { return q.ID == id })
	if i < 0 {
		return nil
	}
	q := qs.open[i]
	qs.open = slices.Delete(qs.open, i, i+1)
	return q
}

// decide denies what the last page was closed on. What no page ever had is left to the terminal.
func (qs *questions) decide(ctx context.Context, asked control.Question) (wire.Answer, error) {
	q := present(asked)
	qs.mu.Lock()
	qs.open = append(qs.open, q)
	qs.mu.Unlock()
	defer qs.take(q.ID)
	shown := false
	for qs.attended() {
		shown = shown || qs.watched()
		select {
		case given := <-q.answer:
			return given, nil
		case <-ctx.Done():
			return wire.No, ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
	if !shown {
		return wire.No, errors.New("no page is open")
	}
	return wire.No, nil
}

func (qs *questions) answer(id string, given wire.Answer) error {
	q := qs.take(id)
	if q == nil {
		return wire.Errorf(wire.CodeNotFound, "that question was answered elsewhere, or withdrawn")
	}
	q.answer <- given
	return nil
}
