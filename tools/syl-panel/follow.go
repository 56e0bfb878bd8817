package main

import (
	"html/template"
	"sync"

	"github.com/syl-tools/syl/tools/internal/agent/timeline"
)

// shownSteps is how many of a run's latest steps a page has.
const shownSteps = 500

// follower keeps a page's timeline up to date.
type follower struct {
	mu   sync.Mutex
	run  *timeline.Run
	sent map[string]template.HTML
}

// news is every part of a timeline in order, with HTML only where the page does not have it.
type news struct {
	Parts    []timeline.Part `json:"parts"`
	Sessions []string        `json:"sessions"`
}

// news is nil if nothing has changed.
func (f *follower) news(name string, afresh bool) (_ *news, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if afresh || f.run == nil || f.run.Name != name {
		f.close()
		if f.run, err = timeline.Open(name, shownSteps); err != nil {
			return nil, err
		}
	} else if changed, err := f.run.Update(); !changed {
		return nil, err
	}
	parts, err := f.run.Parts()
	had := f.sent
	f.sent = map[string]template.HTML{}
	for i, part := range parts {
		f.sent[part.ID] = part.HTML
		if had[part.ID] == part.HTML {
			parts[i].HTML = ""
		}
	}
	return &news{parts, f.run.Sessions()}, err
}

func (f *follower) close() {
	if f.run != nil {
		f.run.Close()
	}
	f.run, f.sent = nil, nil
}
