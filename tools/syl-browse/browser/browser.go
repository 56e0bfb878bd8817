// Package browser is syl-browse's driver: the tabs of one Chromium, and every op on them.
package browser

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
	"github.com/syl-tools/syl/tools/syl-browse/gate"
)

// closeWait is how long a browser gets to save a profile, or to close the tabs that were ours.
const closeWait = 5 * time.Second

// Browser is a browser session.
type Browser struct {
	session *tool.Session
	secrets secrets

	// started is closed once open has set the fields below it, which then never change.
	started chan struct{}
	launch  Launch
	process *devtools.Process // nil if the browser is the user's
	conn    *devtools.Conn
	gate    *gate.Gate
	sockets *socketGate

	mu sync.Mutex
	// wake is closed and replaced at every change of what mu guards.
	wake chan struct{}
	// calm ends when a dialog opens, as a page answers nothing until it is closed.
	calm    context.Context
	disturb context.CancelCauseFunc

	tabs      []*tab
	current   *tab
	lastTab   int
	bySession map[target.SessionID]*tab
	// remote holds the sessions of frames that have a process of their own.
	remote    map[cdp.FrameID]devtools.Session
	documents map[int]*document
	lastDoc   int
	refs      []named
	lastRef   int

	// active is when a page last changed, mutated when its DOM did, and stirred when the browser last
	// told of anything but script, such as a request or a socket's message.
	active, mutated, stirred time.Time
	landed                   string
	chooser                  *fileChooser
	dragged                  *input.DragData
	traffic                  traffic
	// doubted are the writes that had no answer when the last action in doubt ended.
	doubted   traffic
	console   []Message
	downloads []*download
	uploads   []*os.File
	bounds    bounds
	device    emulated
	// scratch is the session of a tab whose requests are all answered with an empty page.
	scratch target.SessionID
}

type fileChooser struct {
	session devtools.Session
	*page.EventFileChooserOpened
}

// New returns the driver of a session that is not open yet.
func New(session *tool.Session) tool.Driver {
	b := &Browser{
		session: session, started: make(chan struct{}), wake: make(chan struct{}),
		bySession: map[target.SessionID]*tab{}, remote: map[cdp.FrameID]devtools.Session{}, documents: map[int]*document{},
	}
	b.calm, b.disturb = context.WithCancelCause(context.Background())
	return b
}

// Close ends a browser that is ours, and closes only our own tabs in one that is not.
func (b *Browser) Close() error {
	if b.sockets != nil {
		b.sockets.close()
	}
	if b.gate != nil {
		b.gate.Close()
	}
	if b.conn == nil {
		return nil
	}
	defer b.conn.Close()
	ctx, cancel := context.WithTimeout(context.Background(), closeWait)
	defer cancel()
	if b.process == nil {
		return b.closeOwnTabs(ctx)
	}
	if b.launch.Profile != "" {
		devtools.Send(b.conn.Browser(), cdpbrowser.Close, cdp.Empty{})
		_, _ = b.process.Wait(ctx) // one that takes too long is killed below
	}
	return b.process.Stop(0)
}

func (b *Browser) closeOwnTabs(ctx context.Context) error {
	var closing []devtools.Ack
	b.locked(func() {
		for _, t := range b.tabs {
			if t.own {
				closing = append(closing, devtools.Send(b.conn.Browser(), target.CloseTarget, target.CloseTargetParams{TargetID: t.target}))
			}
		}
	})
	if err := devtools.All(ctx, closing...); !errors.Is(err, devtools.ErrLost) && !devtools.Refused(err) {
		return err
	}
	return nil
}

func (b *Browser) locked(work func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	work()
}

func (b *Browser) isStarted() bool {
	select {
	case <-b.started:
		return true
	default:
		return false
	}
}

// forever is a limit of await that never comes.
const forever = time.Duration(1 << 62)

// await waits until done, which runs under the lock, is true, and reports whether it was within limit.
func (b *Browser) await(ctx context.Context, limit time.Duration, done func() bool) (bool, error) {
	timer := time.NewTimer(limit)
	defer timer.Stop()
	for {
		b.mu.Lock()
		wake, ok := b.wake, done()
		b.mu.Unlock()
		if ok {
			return true, nil
		}
		select {
		case <-wake:
		case <-timer.C:
			return false, nil
		case <-b.conn.Lost():
			return false, devtools.ErrLost
		case <-ctx.Done():
			return false, context.Cause(ctx)
		}
	}
}

// pollEvery catches what no event announces, such as a value that a script has set.
const pollEvery = 100 * time.Millisecond

// awaitChange waits for a change after a look that began at since. It first rests for as long as that
// look took, so that watching a large page leaves the page time to run.
func (b *Browser) awaitChange(ctx context.Context, since time.Time) error {
	took := time.Since(since)
	if took > pollEvery/10 {
		if _, err := b.await(ctx, min(took, pollEvery), func() bool { return false }); err != nil {
			return err
		}
	}
	_, err := b.await(ctx, pollEvery, func() bool { return b.active.After(since) })
	return err
}

var (
	errDialog = &wire.Error{Code: ui.CodeDialog, Message: "a dialog is open", Hint: "answer it with the dialog op"}
	errNoTab  = &wire.Error{Code: wire.CodeNotFound, Message: "no tab is open", Hint: "open a URL"}
)

// unblocked returns a context that also ends, with errDialog, if a dialog is or comes to be open.
func (b *Browser) unblocked(parent context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(parent)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.calm.Err() != nil {
		cancel(errDialog)
	}
	stop := context.AfterFunc(b.calm, func() { cancel(errDialog) })
	return ctx, func() { stop(); cancel(nil) }
}

// front returns the tab that ops work on.
func (b *Browser) front(ctx context.Context) (*tab, error) {
	select {
	case <-b.started:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.current == nil {
		return nil, errNoTab
	}
	return b.current, nil
}

// Op defines an op of the keeper. No error leaves it with a value that was filled in, and no text with a password.
func Op[Req, Res any](spec tool.Spec, run func(*Browser, *tool.Call, *Req) (*Res, error)) tool.Op {
	return tool.Kept(spec, func(b *Browser, c *tool.Call, r *Req) (*Res, error) {
		if !spec.Opens {
			select {
			case <-b.started:
			case <-c.Done():
				return nil, context.Cause(c)
			}
		}
		result, err := run(b, c, r)
		return result, b.secrets.scrubError(err)
	})
}
