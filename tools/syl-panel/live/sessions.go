package live

import (
	"context"
	"errors"

	"github.com/syl-tools/syl/lib/client"
	"github.com/syl-tools/syl/lib/control"
)

// listing is what a tool last said of the sessions that it holds itself. The lock of Tools guards it.
type listing struct {
	op     *client.Op
	names  []string
	err    error
	asking bool
}

// Sessions lists the open sessions as SURFACE:NAME. Tools that hold their own are asked in the background, so that a
// slow one holds up no page: their answers are in the next call's list. A tool that fails is a problem, not an error.
func (t *Tools) Sessions() (names []string, problem, err error) {
	names, err = control.Sessions()
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, l := range t.external {
		for _, name := range l.names {
			names = append(names, l.op.Tool.Surface+":"+name)
		}
		problem = errors.Join(problem, l.err)
		if !l.asking {
			l.asking = true
			go t.refresh(l)
		}
	}
	return names, problem, err
}

func (t *Tools) refresh(l *listing) {
	names, err := t.list(l.op)
	t.mu.Lock()
	defer t.mu.Unlock()
	l.asking, l.err = false, err
	if err == nil {
		l.names = names
	}
}

func (t *Tools) list(op *client.Op) ([]string, error) {
	w, done := t.watch(op.Tool.Surface + ":") // no session has an empty name
	defer done()
	w.mu.Lock()
	defer w.mu.Unlock()
	p, err := w.process(op.Tool)
	if err != nil {
		return nil, err
	}
	return p.Sessions(context.Background(), op)
}
