package adb

import (
	"context"
	"sync"
	"time"
)

const (
	// waitingLine makes a shell wait for a command that ends in a NUL. It runs none that was cut short.
	waitingLine = `IFS= read -r -d '' syl_line || exit; eval "unset syl_line; exec </dev/null; $syl_line"`
	// maxAhead bounds such a command, as the shell reads it a byte at a time.
	maxAhead = 2 << 10
	// answerTime lets the last command's result reach its caller before one shell's end and the next's
	// start take the processors.
	answerTime = 500 * time.Microsecond
)

// Shells runs commands as Device.Run does. After each it starts the next one's shell, which is most of what
// a short command costs. No shell runs two. Its zero value is ready.
type Shells struct {
	mu     sync.Mutex
	next   *waiting
	closed bool
}

// waiting is a shell that has no command yet.
type waiting struct {
	conn *conn
	end  context.CancelCauseFunc
	// opened is closed once conn is set, if it ever is. Spoke is closed at the shell's first byte, or at its end.
	opened, spoke chan struct{}
}

func (d Device) startAhead() *waiting {
	ctx, end := context.WithCancelCause(context.Background())
	w := &waiting{end: end, opened: make(chan struct{}), spoke: make(chan struct{})}
	go func() {
		defer close(w.spoke)
		time.Sleep(answerTime)
		w.conn, _ = d.open(ctx, shellService+waitingLine, nil) // a command that finds none starts its own, and learns why
		if close(w.opened); w.conn != nil {
			_, _ = w.conn.in.Peek(1)
		}
	}()
	return w
}

func (w *waiting) alive() bool {
	<-w.opened
	select {
	case <-w.spoke:
		return false
	default:
		return w.conn != nil
	}
}

// Run runs a command that has a Before and no input.
func (s *Shells) Run(ctx context.Context, d Device, cmd Command) (int, error) {
	if len(cmd.Line) > maxAhead {
		return d.Run(ctx, cmd)
	}
	s.mu.Lock()
	w := s.next
	s.next = nil
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.next == nil && !s.closed {
			s.next = d.startAhead()
		}
	}()
	if w == nil {
		return d.Run(ctx, cmd)
	}
	defer func() { time.AfterFunc(answerTime, func() { w.end(nil) }) }()
	defer context.AfterFunc(ctx, func() { w.end(context.Cause(ctx)) })()
	if !w.alive() {
		return d.Run(ctx, cmd)
	}
	if err := cmd.Before(); err != nil {
		return 0, err
	}
	if err := w.conn.write(packet(stdin, []byte(cmd.Line+"\x00"))); err != nil {
		return 0, err
	}
	<-w.spoke
	return w.conn.collect(cmd)
}

// Close ends the waiting shell.
func (s *Shells) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	if s.next != nil {
		s.next.end(nil)
	}
}
