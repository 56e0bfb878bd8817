package client

import (
	"context"
	"slices"
	"time"

	"github.com/syl-tools/syl/lib/sys/proc"
)

// Kept is a session that a Client opened with Keep. Its keeper's identity tells it from a successor. An external
// session has no keeper.
type Kept struct {
	Surface string  `json:"surface"`
	Session string  `json:"session"`
	Keeper  proc.ID `json:"keeper,omitzero"`
}

func (s Kept) external() bool { return s.Keeper == proc.ID{} }

func (c *Client) noteOpened(s Kept) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.opened = append(c.opened, s)
}

// TakeOpened returns the sessions that were opened with Keep since it was last called.
func (c *Client) TakeOpened() []Kept {
	c.mu.Lock()
	defer c.mu.Unlock()
	opened := c.opened
	c.opened = nil
	return opened
}

// StillOpen returns those of some sessions that have not ended.
func StillOpen(sessions []Kept) []Kept {
	return append(withLiveKeepers(sessions), visitExternal(sessions, false)...)
}

// End tells the sessions to end, and returns those that have not. It waits for their keepers at most wait.
func End(sessions []Kept, wait time.Duration) []Kept {
	for _, s := range withLiveKeepers(sessions) {
		_ = s.Keeper.Terminate() // it may have ended already
	}
	deadline := time.Now().Add(wait)
	external := visitExternal(sessions, true)
	for len(withLiveKeepers(sessions)) > 0 && time.Now().Before(deadline) {
		time.Sleep(2 * time.Millisecond)
	}
	return append(withLiveKeepers(sessions), external...)
}

func withLiveKeepers(sessions []Kept) []Kept {
	return slices.DeleteFunc(slices.Clone(sessions), func(s Kept) bool { return s.external() || !s.Keeper.Alive() })
}

// visitExternal is externalLeft for sessions of any kind, with the tools that are installed now.
func visitExternal(sessions []Kept, end bool) []Kept {
	var external []Kept
	for _, s := range sessions {
		if s.external() && !slices.Contains(external, s) {
			external = append(external, s)
		}
	}
	if external == nil {
		return nil
	}
	tools, _ := Discover(context.Background()) // without their tools, the sessions are reported as open
	return externalLeft(tools, nil, external, end)
}
