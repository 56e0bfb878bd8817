package tool

import (
	"cmp"
	"encoding/json"
	"errors"
	"time"

	"github.com/syl-tools/syl/lib/internal/keeper"
	"github.com/syl-tools/syl/lib/internal/ops"
	"github.com/syl-tools/syl/lib/wire"
)

// Ask lets a Local op or an Assess method run a Kept op in the keeper of the request's session, which
// may be another tool's, and decodes its result. The request's obs, the mark of dispatch and the new obs
// pass through. Only an action that has passed its guards can ask for an action.
func (c *Call) Ask(op Spec, request, result any) error {
	fields, err := c.call.Ask(op, request)
	if len(fields) > 0 {
		return cmp.Or(err, json.Unmarshal(fields, result))
	}
	return err
}

// Closed is the result of ending a session.
type Closed struct {
	// Closed is false if there was no such session.
	Closed bool `json:"closed"`
}

// Close is the function of the control op that ends a session. It ends one whose keeper is stuck or out of reach too.
func Close[Req any](c *Call, _ *Req) (*Closed, error) {
	found, err := c.call.CloseSession()
	if found == nil {
		return nil, err
	}
	return &Closed{*found}, err
}

// Listed is one session in a list.
type Listed[T any] struct {
	Session string    `json:"session"`
	Opened  time.Time `json:"opened"`
	Keeper  int       `json:"keeper_pid"`
	// Status is nil, and Problem says why, if the keeper is stuck or left something to clean up.
	Status  *T     `json:"status,omitempty"`
	Problem string `json:"problem,omitempty"`
}

// Sessions lists the sessions of the tool's surface, each with the result of a Kept read that has no
// fields. Being listed does not keep an idle session open.
func Sessions[T any](c *Call, status Spec) ([]Listed[T], error) {
	records, err := keeper.List()
	sessions := []Listed[T]{}
	for _, record := range records {
		if record.Surface != c.call.Tool.Surface {
			continue
		}
		listed := Listed[T]{Session: record.Name, Opened: record.Opened, Keeper: record.Keeper.PID}
		if problem := c.peek(record.Key, status, &listed.Status); problem != nil {
			if now, still := keeper.Lookup(record.Key); !still || now.Nonce != record.Nonce {
				continue
			}
			listed.Problem = ops.RedactError(problem).Message
		}
		sessions = append(sessions, listed)
	}
	return sessions, err
}

func (c *Call) peek(key keeper.Key, op Spec, result any) error {
	reply, err := keeper.Peek(c, key, time.Second, keeper.Request{Op: op.Name, Fields: []byte("{}"), Caller: c.call.Caller})
	if wire.HasCode(err, wire.CodeNotFound) {
		return errors.New("its keeper is gone, and its cleanup is not finished")
	} else if err != nil {
		return err
	}
	if reply.Error != nil {
		return reply.Error
	}
	return json.Unmarshal(reply.Fields, result)
}
