// Package tab follows the tabs of one Chromium through its events: which is current, and what each loads,
// asks, logs and downloads. All waiting for the browser is here.
package tab

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
	"github.com/syl-tools/syl/tools/syl-browse/network"
	"github.com/syl-tools/syl/tools/syl-browse/page"
	"github.com/syl-tools/syl/tools/syl-browse/secret"
)

// Options say what kind of browser a Set follows.
type Options struct {
	// Owned says that syl started the browser. In the user's, only the tabs that syl opens or switches to are touched.
	Owned bool
	// Headless says that the browser is owned and has no window, so no person uses it too.
	Headless    bool
	DownloadDir string
	Bounds      *network.Bounds
	Pages       *page.Registry
	Secrets     *secret.Set
	// LoadError words the error of a page that did not load, from its URL and Chromium's reason.
	LoadError func(address, reason string) error
}

// Set is the tabs of one browser. It and its tabs are safe for concurrent use.
type Set struct {
	options Options
	conn    *devtools.Conn

	// mu guards the rest, and the unexported fields of each Tab. Unexported methods expect it held, unless
	// they take a context.
	mu sync.Mutex
	// wake is closed and replaced after every event.
	wake chan struct{}
	// noDialog ends when a dialog opens, as a page answers nothing until that is closed.
	noDialog     context.Context
	dialogOpened context.CancelCauseFunc

	tabs      []*Tab
	current   *Tab
	lastID    int
	bySession map[target.SessionID]*Tab
	// scratch is the session of a tab whose requests are all answered with an empty page.
	scratch target.SessionID
	device  Device
	holds   network.Holds
	// trusted are the origins whose certificates are taken unchecked.
	trusted []string

	// changed is when the current page last changed in any way, and mutated when its DOM did.
	changed, mutated time.Time
	// lastEvent is when the browser last told of anything but script, such as a request or a socket's message.
	lastEvent time.Time
	// guardReport is the last thing that guard.js has told.
	guardReport string
	chooser     *FileChooser
	dragged     *input.DragData
	traffic     network.Recorder
	// doubted are the writes that had no answer when the last action in doubt ended.
	doubted   network.Traffic
	console   []message
	downloads []*Download
	// capturesFrames says that a file which loads in a frame is downloaded, as one that loads in a tab is.
	capturesFrames bool
}

// Connect takes over the transport to a browser, whose connection the caller must close. Call Attach next.
func Connect(transport chromedp.Transport, options Options) (*Set, *devtools.Conn) {
	s := &Set{options: options, wake: make(chan struct{}), bySession: map[target.SessionID]*Tab{}}
	s.noDialog, s.dialogOpened = context.WithCancelCause(context.Background())
	if options.Headless {
		s.device.Info = Desktop
	}
	s.locked(func() { s.conn = devtools.Connect(transport, s.handle) })
	return s, s.conn
}

// Attach attaches to every tab, and holds each new one until it has been set up. In an owned browser it
// waits for the first tab.
func (s *Set) Attach(ctx context.Context) error {
	attached := devtools.Send(s.conn.Browser(), target.SetAutoAttach, autoAttach("page"))
	if !s.options.Owned {
		return attached.Err(ctx)
	}
	if err := devtools.All(ctx, attached, s.acceptDownloads(true), judgeCertificates(s.conn.Browser())); err != nil {
		return err
	}
	return s.awaitForever(ctx, func() bool { return s.current != nil })
}

func autoAttach(kinds ...string) target.SetAutoAttachParams {
	params := target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true), Filter: make(target.Filter, len(kinds))}
	for i, kind := range kinds {
		params.Filter[i].Type = kind
	}
	return params
}

// Headless reports whether the browser has no window, so that no person uses it too.
func (s *Set) Headless() bool { return s.options.Headless }

// ErrNoTab is the error once the last tab has closed.
var ErrNoTab = &wire.Error{Code: wire.CodeNotFound, Message: "no tab is open", Hint: "open a URL"}

// Current returns the tab that ops work on, or ErrNoTab.
func (s *Set) Current() (*Tab, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil {
		return nil, ErrNoTab
	}
	return s.current, nil
}

// Count is the number of tabs.
func (s *Set) Count() (n int) {
	s.locked(func() { n = len(s.tabs) })
	return n
}

// Open opens a blank tab, and waits until it is the current one.
func (s *Set) Open(ctx context.Context) (t *Tab, err error) {
	created, err := devtools.Call(ctx, s.conn.Browser(), target.CreateTarget, target.CreateTargetParams{URL: "about:blank"})
	if err != nil {
		return nil, err
	}
	err = s.awaitForever(ctx, func() bool {
		t = s.byTarget(created.TargetID)
		if t != nil {
			t.own = true
			s.makeCurrent(t)
		}
		return t != nil
	})
	return t, err
}

// CloseOwn closes the tabs that syl opened, and those that they opened.
func (s *Set) CloseOwn(ctx context.Context) error {
	var closing []devtools.Ack
	s.locked(func() {
		for _, t := range s.tabs {
			if t.own {
				closing = append(closing, t.sendClose())
			}
		}
	})
	if err := devtools.All(ctx, closing...); !errors.Is(err, devtools.ErrLost) && !devtools.Refused(err) {
		return err
	}
	return nil
}

// Listed is a tab with its title and URL, which are not masked.
type Listed struct {
	Tab        *Tab
	Title, URL string
	Current    bool
}

// List returns the tabs, oldest first. Those of the user's that the caller's policy denies are left out.
func (s *Set) List(c *tool.Call) (listed []Listed, err error) {
	rules, err := c.OriginRules()
	if err != nil {
		return nil, err
	}
	targets, err := devtools.Call(c, s.conn.Browser(), target.GetTargets, target.GetTargetsParams{})
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.tabs {
		i := slices.IndexFunc(targets.TargetInfos, func(info *target.Info) bool { return info.TargetID == t.target })
		if i < 0 {
			continue
		}
		info := targets.TargetInfos[i]
		if !t.driven {
			t.origin = network.Origin(info.URL)
			if !network.IsWeb(info.URL) || (rules != nil && rules(t.origin) != nil) {
				continue
			}
		}
		listed = append(listed, Listed{t, info.Title, info.URL, t == s.current})
	}
	return listed, nil
}

func (s *Set) byTarget(id target.ID) *Tab {
	if i := slices.IndexFunc(s.tabs, func(t *Tab) bool { return t.target == id }); i >= 0 {
		return s.tabs[i]
	}
	return nil
}

func (s *Set) makeCurrent(t *Tab) {
	s.current = t
	s.drive(t)
}

// locked runs work under the lock, which the caller does not hold.
func (s *Set) locked(work func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	work()
}
