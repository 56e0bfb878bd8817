package backend

import "sync"

// Damage hands out the channel that Screen.Grab returns.
type Damage struct {
	mu   sync.Mutex
	next chan struct{}
}

// Next returns a channel that the next Report closes. Take it before the pixels.
func (d *Damage) Next() <-chan struct{} {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.next == nil {
		d.next = make(chan struct{})
	}
	return d.next
}

// Report says that the pixels may have changed.
func (d *Damage) Report() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.next != nil {
		close(d.next)
		d.next = nil
	}
}
