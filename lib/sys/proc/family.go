package proc

import (
	"crypto/rand"
	"time"
)

// Family is a command and all that it starts, for a parent that starts and reaps the command by itself.
// Nothing is recorded on disk.
type Family struct {
	leader ID
	mark   string
}

// NewFamily returns a family without a leader, and the variable to give its leader.
func NewFamily() (f *Family, variable string) {
	f = &Family{mark: rand.Text()}
	return f, markVar + "=" + f.mark
}

// Lead names the command, which leads a session of its own and has not been reaped.
func (f *Family) Lead(pid int) { f.leader = identify(pid) }

// Members are those that are alive.
func (f *Family) Members() []Info { return family(f.leader, f.mark, Self().Start) }

// End is [Child.Stop] for a family.
func (f *Family) End(grace time.Duration) error { return end(grace, f.Members) }
