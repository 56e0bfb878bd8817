package tool

import (
	"cmp"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/syl-tools/syl/lib/internal/keeper"
	"github.com/syl-tools/syl/lib/sys/lock"
	"github.com/syl-tools/syl/lib/wire"
)

// Ask lets a Local op or an Assess method run a Kept op in the keeper of the request's session, which
// may be another tool's, and decodes its result. The request's obs, the mark of dispatch and the new obs
// pass through. Only an action that has passed its guards can ask for an action.
func (c *Call) Ask(op Spec, request, result any) error {
	forward := c.forward
	if op.Constant {
		forward = c.forwardOnce
	}
	fields, err := forward(c.request.key(), op, request)
	if len(fields) > 0 {
		return cmp.Or(err, json.Unmarshal(fields, result))
	}
	return err
}

func (c *Call) forwardOnce(key keeper.Key, op Spec, request any) ([]byte, error) {
	l, err := c.attach(key, op)
	if err != nil {
		return nil, err
	}
	if known, ok := l.constants.Load(op.Name); ok {
		return known.([]byte), nil
	}
	fields, err := c.forward(key, op, request)
	if err == nil {
		l.constants.Store(op.Name, fields)
	}
	return fields, err
}

func (c *Call) attach(key keeper.Key, op Spec) (*link, error) {
	mode := sameOnly
	if op.Opens && c.tool.Driver != nil {
		mode = orNew
	} else if c.spec.Kind == wire.Read || c.knowsSuccessor(key) {
		mode = orSuccessor
	}
	turn := &attaching[uint64(lock.Named(key.String()))%uint64(len(attaching))]
	turn.Lock()
	defer turn.Unlock()
	l, err := c.front.links.attach(c, key, mode)
	if err == nil && l.Owner && !l.admitted {
		err = c.admit(l.Record)
		l.admitted = err == nil
	}
	return l, err
}

// knowsSuccessor reports whether the caller means the session that now has the name, although this process last
// used an earlier one: the request's obs is from the new one, or the model's run has opened it by another tool.
func (c *Call) knowsSuccessor(key keeper.Key) bool {
	if old := c.front.links.get(key); old == nil || !old.Gone() {
		return false
	}
	now, open := keeper.Lookup(key)
	return open && (now.Minted(c.request.Obs) || (c.FromModel() && exists(admission(now, c.caller.Run))))
}

// attaching keeps a child request and a stream's own from opening one session at once, where the second
// link would replace the first, which owns the session.
var attaching [64]sync.Mutex

// sessionDir is the folder of the session that an action is about to reach, opened if need be.
func (c *Call) sessionDir() (string, error) {
	l, err := c.attach(c.request.key(), c.spec)
	if err != nil {
		return "", err
	}
	return l.Dir(), nil
}

func (c *Call) forward(key keeper.Key, op Spec, request any) ([]byte, error) {
	fields, err := wire.Marshal(request)
	if err != nil {
		return nil, err
	}
	req := keeper.Request{
		Op: op.Name, Fields: fields, Caller: c.caller, AfterActions: c.tainted,
		Guarded: c.guarded, Acts: c.acts && op.Kind == wire.Action,
		Opens: op.Opens, Keep: c.request.Keep || c.front.oneShot, Passive: c.Watching(),
	}
	// An obs is checked until the request's own first action has spent it.
	if !c.spent {
		req.Obs, c.spent = c.request.Obs, req.Acts
	}
	reply, err := c.exchangeWith(key, op, req)
	if err != nil {
		return nil, err
	}
	if reply.Reopen && !c.Dispatched() {
		return nil, errReopened
	}
	c.obs = cmp.Or(reply.Obs, c.obs)
	c.partial = c.partial || reply.Partial
	c.deeds.repeat = cmp.Or(reply.Repeat, c.deeds.repeat)
	c.deeds.resolved = c.deeds.resolved || reply.Resolved
	c.deeds.undone = c.deeds.undone || reply.Undone
	if reply.Cleanup != nil {
		c.Cleanup(reply.Cleanup)
	}
	switch {
	case reply.Error == nil:
		return reply.Fields, nil
	case reply.Proven:
		return reply.Fields, Proven(reply.Error)
	}
	return reply.Fields, reply.Error
}

var errReopened = &wire.Error{Code: wire.CodeBusy, Message: "the session keeps ending while it is opened"}

func (c *Call) exchangeWith(key keeper.Key, op Spec, req keeper.Request) (keeper.Reply, error) {
	l, err := c.attach(key, op)
	if err != nil {
		return keeper.Reply{}, err
	}
	l.busy.Lock()
	defer l.busy.Unlock()
	reply, err := l.Do(c, req, func(early keeper.Reply) {
		if early.Dispatch {
			c.dispatched.Store(true)
		} else {
			c.front.out.event(c.request, early.Event)
		}
	})
	switch {
	case err != nil:
		c.Cleanup(keeper.Sweep())
	case reply.Ended:
		c.Cleanup(l.End())
		if l.Owner || reply.Reopen {
			c.front.links.set(key, nil)
		}
	case l.Owner && op.Opens:
		l.kept = l.kept || req.Keep
	}
	return reply, err
}

// Closed is the result of ending a session.
type Closed struct {
	// Closed is false if there was no such session.
	Closed bool `json:"closed"`
}

// Close is the function of the control op that ends a session. It ends one whose keeper is stuck or out of reach too.
func Close[Req any](c *Call, _ *Req) (*Closed, error) {
	key := c.request.key()
	l, err := c.attach(key, c.spec)
	switch {
	case wire.HasCode(err, wire.CodeNotFound):
		c.front.links.set(key, nil)
		found, err := keeper.StopAbandoned(key)
		return &Closed{found}, err
	case wire.HasCode(err, wire.CodeUnavailable):
		c.front.links.set(key, nil)
		found, err := keeper.Stop(c, key)
		if err != nil {
			return nil, err
		}
		return &Closed{found}, nil
	case err != nil:
		return nil, err
	}
	defer c.front.links.set(key, nil)
	if err := l.End(); err != nil {
		return nil, err
	}
	return &Closed{true}, nil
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
		if record.Surface != c.tool.Surface {
			continue
		}
		listed := Listed[T]{Session: record.Name, Opened: record.Opened, Keeper: record.Keeper.PID}
		if problem := c.peek(record.Key, status, &listed.Status); problem != nil {
			if now, still := keeper.Lookup(record.Key); !still || now.Nonce != record.Nonce {
				continue
			}
			listed.Problem = redactError(problem).Message
		}
		sessions = append(sessions, listed)
	}
	return sessions, err
}

func (c *Call) peek(key keeper.Key, op Spec, result any) error {
	conn, err := keeper.Dial(key)
	if wire.HasCode(err, wire.CodeNotFound) {
		return errors.New("its keeper is gone, and its cleanup is not finished")
	} else if err != nil {
		return err
	}
	defer conn.Drop()
	ctx, cancel := keeper.WithTimeout(c, time.Second)
	defer cancel()
	reply, err := conn.Do(ctx, keeper.Request{Op: op.Name, Fields: []byte("{}"), Caller: c.caller, Passive: true}, func(keeper.Reply) {})
	if err != nil {
		return err
	}
	if reply.Error != nil {
		return reply.Error
	}
	return json.Unmarshal(reply.Fields, result)
}
