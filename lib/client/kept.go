package client

import (
	"slices"
	"time"

	"github.com/syl-tools/syl/lib/internal/keeper"
	"github.com/syl-tools/syl/lib/sys/proc"
)

// Kept is a session that a Client opened with Keep. Its keeper's identity tells it from a successor.
type Kept struct {
	Surface string  `json:"surface"`
	Session string  `json:"session"`
	Keeper  proc.ID `json:"keeper"`
}

// noteOpened passes over a session that was there before the request: it is someone else's.
func (c *Client) noteOpened(key keeper.Key, began time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if record, ok := keeper.Lookup(key); ok && !record.Opened.Before(began) {
		c.opened = append(c.opened, Kept{key.Surface, key.Name, record.Keeper})
	}
}

// TakeOpened returns the sessions that were opened with Keep since it was last called.
func (c *Client) TakeOpened() []Kept {
	c.mu.Lock()
	defer c.mu.Unlock()
	opened := c.opened
	c.opened = nil
	return opened
}

// End tells the sessions to end, and returns those that have not yet done so within wait.
func End(sessions []Kept, wait time.Duration) []Kept {
	for _, s := range sessions {
		_ = s.Keeper.Terminate() // it may have ended already
	}
	left := slices.Clone(sessions)
	for deadline := time.Now().Add(wait); ; time.Sleep(2 * time.Millisecond) {
		if left = slices.DeleteFunc(left, func(s Kept) bool { return !s.Keeper.Alive() }); len(left) == 0 || time.Now().After(deadline) {
			return left
		}
	}
}
