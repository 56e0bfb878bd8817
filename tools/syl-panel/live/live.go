// Package live shows sessions to a person, and carries that person's input to one that is taken over.
// It knows a surface only by the ops that its tools describe.
package live

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/syl-tools/syl/lib/client"
	"github.com/syl-tools/syl/lib/wire"
)

// The ways in which a session is shown.
const (
	Picture  = "picture"
	Terminal = "terminal"
)

// Tools are those that are installed.
type Tools struct {
	all []*client.Tool
	env []string

	mu       sync.Mutex
	watchers map[string]*watcher
}

// Open finds the tools. They get the gates of this process.
func Open(ctx context.Context) (*Tools, error) {
	var gates []string
	for _, gate := range []string{"SYL_ALLOW_REAL", "SYL_ALLOW_VM"} {
		gates = append(gates, gate+"="+os.Getenv(gate))
	}
	c, err := client.Open(ctx, client.Options{Caller: "panel", Env: gates})
	if err != nil {
		return nil, err
	}
	return &Tools{all: c.Tools, env: c.Env, watchers: map[string]*watcher{}}, nil
}

// find returns a surface's first op of a kind that has one of the names, or nil.
func (t *Tools) find(surface string, kind wire.Kind, names ...string) *client.Op {
	for _, name := range names {
		for _, tool := range t.all {
			for _, op := range tool.Ops {
				if tool.Surface == surface && op.Name == name && op.Kind == kind && op.Schema != nil {
					return &client.Op{OpDescription: op, Tool: tool}
				}
			}
		}
	}
	return nil
}

func takes(op *client.Op, field string) bool { return op != nil && op.Schema.Properties[field] != nil }

// viewer returns the op that shows a surface, and how.
func (t *Tools) viewer(surface string) (op *client.Op, view string) {
	if op = t.find(surface, wire.Read, "shot", "screenshot"); op != nil {
		return op, Picture
	}
	if op = t.find(surface, wire.Read, "capture"); takes(op, "format") && slices.Contains(op.Schema.Properties["format"].Enum, "ansi") {
		return op, Terminal
	}
	return nil, ""
}

// View says how the sessions of a surface are shown, or is empty if they have no screen.
func (t *Tools) View(surface string) string {
	_, view := t.viewer(surface)
	return view
}

// Read runs one read of a tool, such as "doctor", for a person.
func (t *Tools) Read(ctx context.Context, name, op string) wire.Result {
	for _, tool := range t.all {
		if tool.Tool == name {
			r := runner{env: t.env}
			defer r.close()
			return r.do(ctx, &client.Op{OpDescription: wire.OpDescription{Name: op, Kind: wire.Read}, Tool: tool}, request{})
		}
	}
	return client.Refusal(wire.Errorf(wire.CodeUnavailable, "syl-%s is not installed beside syl-panel", name))
}

// request has the fields of every op that is used here. Each op is given only its own.
type request struct {
	Op      string `json:"op"`
	Session string `json:"session,omitempty"`
	Timeout string `json:"timeout,omitempty"`
	Obs     string `json:"obs,omitempty"`
	Settle  string `json:"settle,omitempty"`

	Format  string `json:"format,omitempty"`
	MaxText int    `json:"max_text,omitempty"`
	Fit     bool   `json:"fit,omitempty"`

	X         *int    `json:"x,omitempty"`
	Y         *int    `json:"y,omitempty"`
	ToX       *int    `json:"to_x,omitempty"`
	ToY       *int    `json:"to_y,omitempty"`
	Button    string  `json:"button,omitempty"`
	Count     int     `json:"count,omitempty"`
	DY        int     `json:"dy,omitempty"`
	Direction string  `json:"direction,omitempty"`
	Screens   float64 `json:"screens,omitempty"`

	Text   string   `json:"text,omitempty"`
	Key    string   `json:"key,omitempty"`
	Keys   []string `json:"keys,omitempty"`
	Atoms  []atom   `json:"atoms,omitempty"`
	Gap    string   `json:"gap,omitempty"`
	Answer string   `json:"answer,omitempty"`
}

type atom struct {
	Paste string `json:"paste"`
}

// runner keeps a process for each tool that it has used. It serves one goroutine at a time.
type runner struct {
	env       []string
	processes map[*client.Tool]*client.Process
}

func (r *runner) do(ctx context.Context, op *client.Op, req request) wire.Result {
	p := r.processes[op.Tool]
	if p != nil && !p.Alive() {
		r.close()
		p = nil
	}
	if p == nil {
		var err error
		if p, err = client.Start(op.Tool.Path, []string{"--caller", "panel"}, slices.Clone(r.env)); err != nil {
			return client.Refusal(err)
		}
		if r.processes == nil {
			r.processes = map[*client.Tool]*client.Process{}
		}
		r.processes[op.Tool] = p
	}
	req.Op = op.Name
	return p.Do(ctx, op.Kind, req, nil)
}

func (r *runner) close() {
	for _, p := range r.processes {
		_ = p.Close() // what it cannot end stays recorded for a sweep
	}
	r.processes = nil
}

func split(session string) (surface, name string) {
	surface, name, _ = strings.Cut(session, ":")
	return surface, name
}
