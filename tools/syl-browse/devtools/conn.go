// Package devtools starts or finds a Chromium, and speaks its protocol on chromedp's transports.
//
// chromedp's own sessions wait for each answer and deliver each kind of event on its own channel. A
// driver needs commands sent back to back, so that a click is one round trip, and events in their order.
package devtools

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/syl-tools/syl/lib/wire"
)

// The ways in which an answer can fail to come.
var (
	ErrLost     = &wire.Error{Code: wire.CodeUnavailable, Message: "the browser is gone", Hint: "open the page again"}
	ErrCrashed  = &wire.Error{Code: "crashed", Message: "the page has crashed", Hint: "reload it"}
	ErrDetached = errors.New("the tab or frame was closed")
)

// Event is something that the browser said unasked.
type Event struct {
	Session Session
	Method  string
	Params  jsonv2.Value
}

// Conn is a connection to one browser.
type Conn struct {
	transport chromedp.Transport
	lost      chan struct{}
	wake      chan struct{}

	mu      sync.Mutex
	lastID  int64
	outbox  []*cdproto.Message
	waiting map[int64]*answer
}

type answer struct {
	session target.SessionID
	done    chan struct{}
	result  jsonv2.Value
	err     error
}

// Connect takes over a transport. Events are handled one at a time, each before any later answer is
// delivered, so handle may Send but never Wait.
func Connect(transport chromedp.Transport, handle func(Event)) *Conn {
	c := &Conn{transport: transport, lost: make(chan struct{}), wake: make(chan struct{}, 1), waiting: map[int64]*answer{}}
	go c.read(handle)
	go c.write()
	return c
}

// Lost is closed when the connection ends.
func (c *Conn) Lost() <-chan struct{} { return c.lost }

// Close ends the connection.
func (c *Conn) Close() { _ = c.transport.Close() }

// Browser is the session of the browser itself.
func (c *Conn) Browser() Session { return Session{conn: c} }

func (c *Conn) read(handle func(Event)) {
	defer close(c.lost)
	for {
		var msg cdproto.Message
		if c.transport.Read(context.Background(), &msg) != nil {
			return
		}
		if msg.Method == "" {
			c.deliver(&msg)
			continue
		}
		e := Event{Session{c, msg.SessionID}, string(msg.Method), msg.Params}
		handle(e)
		if detached, ok := As(e, target.DetachedFromTarget); ok {
			c.abandon(detached.SessionID, ErrDetached)
		} else if e.Method == inspector.TargetCrashed.Method {
			c.abandon(msg.SessionID, ErrCrashed)
		}
	}
}

func (c *Conn) deliver(msg *cdproto.Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if a := c.waiting[msg.ID]; a != nil {
		a.result = msg.Result
		if msg.Error != nil {
			a.err = msg.Error
		}
		delete(c.waiting, msg.ID)
		close(a.done)
	}
}

// abandon fails the commands of a session that will never answer them.
func (c *Conn) abandon(session target.SessionID, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, a := range c.waiting {
		if a.session == session {
			a.err = err
			delete(c.waiting, id)
			close(a.done)
		}
	}
}

// write has a goroutine of its own, so that a browser that has stopped reading holds up no deadline.
func (c *Conn) write() {
	for {
		select {
		case <-c.lost:
			return
		case <-c.wake:
		}
		c.mu.Lock()
		batch := c.outbox
		c.outbox = nil
		c.mu.Unlock()
		for _, msg := range batch {
			if c.transport.Write(context.Background(), msg) != nil {
				c.Close()
				return
			}
		}
	}
}

// Session is the browser, or one tab or out-of-process frame.
type Session struct {
	conn *Conn
	ID   target.SessionID
}

// Attached returns another session of the same connection.
func (s Session) Attached(id target.SessionID) Session { return Session{s.conn, id} }

// Pending is a command that has been sent.
type Pending[R any] struct {
	conn   *Conn
	method string
	answer *answer
}

// Send sends a command after those sent before it, without waiting.
func Send[P, R any](s Session, command cdp.Command[P, R], params P) Pending[R] {
	c, a := s.conn, &answer{session: s.ID, done: make(chan struct{})}
	encoded, err := jsonv2.Marshal(params, chromedp.DefaultMarshalOptions)
	if err != nil {
		a.err = err
		close(a.done)
		return Pending[R]{c, command.Method, a}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastID++
	c.waiting[c.lastID] = a
	c.outbox = append(c.outbox, &cdproto.Message{ID: c.lastID, SessionID: s.ID, Method: cdproto.MethodType(command.Method), Params: encoded})
	select {
	case c.wake <- struct{}{}:
	default:
	}
	return Pending[R]{c, command.Method, a}
}

// Wait returns the answer, or the cause of ctx's end.
func (p Pending[R]) Wait(ctx context.Context) (result R, err error) {
	select {
	case <-p.answer.done:
	case <-p.conn.lost:
		return result, ErrLost
	case <-ctx.Done():
		return result, context.Cause(ctx)
	}
	if Refused(p.answer.err) {
		return result, fmt.Errorf("%s: %w", p.method, p.answer.err)
	}
	if p.answer.err != nil || len(p.answer.result) == 0 {
		return result, p.answer.err
	}
	return result, Decode(p.answer.result, &result)
}

// Err is Wait for a command whose result says nothing.
func (p Pending[R]) Err(ctx context.Context) error {
	_, err := p.Wait(ctx)
	return err
}

// Ack is any pending command.
type Ack interface{ Err(context.Context) error }

// All waits for commands in turn, and returns the first error.
func All(ctx context.Context, acks ...Ack) error {
	for _, ack := range acks {
		if err := ack.Err(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Call is Send and Wait.
func Call[P, R any](ctx context.Context, s Session, command cdp.Command[P, R], params P) (R, error) {
	return Send(s, command, params).Wait(ctx)
}

// Refused reports whether err is the browser's own answer.
func Refused(err error) bool {
	_, ok := errors.AsType[*cdproto.Error](err)
	return ok
}

// Closed reports whether a command went unanswered because its page was closed or navigated away.
func Closed(err error) bool {
	const noSuchSession = -32001
	if refusal, ok := errors.AsType[*cdproto.Error](err); ok {
		return refusal.Code == noSuchSession || strings.Contains(refusal.Message, "closed")
	}
	return errors.Is(err, ErrDetached)
}

// Decode reads the browser's JSON, in which a page's text may be broken Unicode.
func Decode(data []byte, into any) error {
	return jsonv2.Unmarshal(data, into, chromedp.DefaultUnmarshalOptions)
}

// As decodes an event, if it is of a kind.
func As[E any](e Event, kind cdp.Event[E]) (*E, bool) {
	if e.Method != kind.Method {
		return nil, false
	}
	params := new(E)
	return params, Decode(e.Params, params) == nil
}
