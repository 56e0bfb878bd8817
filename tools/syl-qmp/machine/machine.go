// Package machine reaches one QEMU guest: by its sockets, or through libvirt.
package machine

import (
	"context"
	"encoding/json"
	"errors"
	"image"
	"io"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/wire"
)

// Status is how a guest is. Besides these there are QEMU's own words, such as io-error.
type Status string

// The usual statuses.
const (
	Running   Status = "running"
	Paused    Status = "paused"
	Suspended Status = "suspended"
	Off       Status = "off"
)

// Change is something done to a guest's power.
type Change int

// The changes. PressPower asks the guest to shut down, and CutPower does not ask.
const (
	Start Change = iota
	Pause
	Resume
	Wake
	Reset
	PressPower
	CutPower
)

// Snapshot is a saved state. One without Memory is of the disks alone.
type Snapshot struct {
	Name   string    `json:"name"`
	Time   time.Time `json:"time"`
	Memory bool      `json:"memory"`
}

// Machine is a guest. Nothing is sent twice, and nothing once its context has ended.
type Machine interface {
	Status(context.Context) (Status, error)
	Change(context.Context, Change) error
	Screen(context.Context) (*image.RGBA, error)

	// Monitor runs a QMP command, and Agent one of the guest agent. Args and result may be nil.
	Monitor(ctx context.Context, command string, args, result any) error
	Agent(ctx context.Context, command string, args, result any) error
	// Greet returns once the guest agent answers. It comes before a series of calls of Agent.
	Greet(context.Context) error

	// A snapshot's name must hold no double quote, backslash or line end.
	Snapshots(context.Context) ([]Snapshot, error)
	Save(ctx context.Context, name string) error
	Load(context.Context, Snapshot) error
	Delete(ctx context.Context, name string) error

	// Serial opens the first serial port.
	Serial(context.Context) (io.ReadWriteCloser, error)
	// Close lets the guest go, and leaves it as it is.
	Close()
}

func lost(whom string) error {
	return wire.Errorf(wire.CodeConnectionLost, "the connection to %s was lost", whom)
}

// Human runs a command of QEMU's human monitor, and returns what it printed. It fails only by what it prints.
func Human(ctx context.Context, m Machine, line string) (printed string, err error) {
	err = m.Monitor(ctx, "human-monitor-command", struct {
		Line string `json:"command-line"`
	}{line}, &printed)
	return strings.TrimSpace(printed), err
}

// request and reply are the messages of both QMP and the guest agent.
type request struct {
	Execute string `json:"execute"`
	Args    any    `json:"arguments,omitempty"`
	ID      string `json:"id,omitempty"`
}

type reply struct {
	Return json.RawMessage
	Error  *struct{ Desc string }
	ID     string
}

func (r request) line() []byte {
	line, _ := json.Marshal(r) // of this program's own structs
	return append(line, '\n')
}

func decode(whom string, line []byte, result any) error {
	var r reply
	switch err := json.Unmarshal(line, &r); {
	case err == nil && r.Error != nil:
		return wire.Errorf(wire.CodeRefused, "%s: %.400s", whom, r.Error.Desc)
	case err != nil || r.Return == nil || (result != nil && json.Unmarshal(r.Return, result) != nil):
		return wire.Errorf(wire.CodeUnavailable, "the answer of %s is not in its protocol", whom)
	}
	return nil
}

// turn lets one call at a time use a connection whose library takes no context. A call that is given up
// keeps the turn until its answer comes. So no answer is ever taken for another's, and whatever is learnt
// later is from after the call in doubt.
type turn chan struct{}

func newTurn() turn { return make(turn, 1) }

func inTurn[T any](ctx context.Context, t turn, call func() (T, error)) (none T, err error) {
	select {
	case t <- struct{}{}:
	case <-ctx.Done():
		return none, silence(ctx)
	}
	if ctx.Err() != nil {
		<-t
		return none, context.Cause(ctx)
	}
	type answer struct {
		value T
		err   error
	}
	answered := make(chan answer, 1)
	go func() {
		value, err := call()
		<-t
		answered <- answer{value, err}
	}()
	select {
	case a := <-answered:
		return a.value, a.err
	case <-ctx.Done():
		return none, silence(ctx)
	}
}

func silence(ctx context.Context) error {
	if cause := context.Cause(ctx); !wire.HasCode(cause, wire.CodeTimeout) {
		return cause
	}
	return wire.Errorf(wire.CodeTimeout, "QEMU had not answered at the timeout: it is stopped, busy, or serving another client")
}

// noAgent explains a Greet that ran out of time.
func noAgent(err error) error {
	if !wire.HasCode(err, wire.CodeTimeout) {
		return err
	}
	return wire.Errorf(wire.CodeTimeout, "the guest agent had not answered at the timeout").WithHint("the guest must have booted, and run qemu-guest-agent")
}

var errClosed = errors.New("the session was closed")
