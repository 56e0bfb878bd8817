package browser

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/syl-tools/syl/tools/syl-browse/devtools"
	"github.com/syl-tools/syl/tools/syl-browse/inpage"
)

// tab is one page. Its fields are guarded by the browser's lock.
type tab struct {
	id      int
	target  target.ID
	session devtools.Session
	opener  *tab
	opened  time.Time
	// own tabs go with the session. The user's tabs are left alone, unless one is switched to and so driven.
	own, driven bool
	// looking lets one walk run at a time.
	looking chan struct{}
	// setUp is the last command of drive. A renderer that navigates before it has answered may crash.
	setUp devtools.Ack

	url, origin string
	status      int
	// unreachable is why the tab shows the browser's error page.
	unreachable string
	// loading is when a navigation began that has not yet given a parsed document, and moves counts
	// those that have come to something or to nothing.
	loading time.Time
	moves   int
	crashed bool
	// posted says that the page is the answer to a form, which loading it again would send again.
	posted bool
	// hasWorkers says that the page has started a worker, whose work cannot be seen.
	hasWorkers bool
	// frameLoads has the latest load of each frame inside the page.
	frameLoads map[cdp.FrameID]load
	dialog     *page.EventJavascriptDialogOpening
	documents  map[cdp.FrameID]*document
	// shown is what the caller last saw, which diffs are against.
	shown *view
}

// load has no end while it goes on, or if a frame's new process ended it before we were attached.
type load struct{ began, ended time.Time }

func (t *tab) mainFrame() cdp.FrameID { return cdp.FrameID(t.target) }

// handle follows the browser's events.
func (b *Browser) handle(e devtools.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	t := b.bySession[e.Session.ID]
	domain, _, _ := strings.Cut(e.Method, ".")
	if domain != "Runtime" {
		b.stirred = time.Now()
	}
	switch {
	case domain == "Target":
		b.onTarget(t, e)
	case domain == "Fetch":
		b.onPaused(e)
	case domain == "Browser":
		b.onDownload(e)
	case t == nil:
		return
	case domain == "Network":
		b.onNetwork(t, e)
	case domain == "Page":
		b.onNavigation(t, e)
		b.onPrompt(t, e)
	default:
		b.onScript(t, e)
	}
	close(b.wake)
	b.wake = make(chan struct{})
}

func (b *Browser) onTarget(parent *tab, e devtools.Event) {
	if gone, ok := devtools.As(e, target.DetachedFromTarget); ok {
		b.detach(gone.SessionID)
	}
	came, ok := devtools.As(e, target.AttachedToTarget)
	if !ok {
		return
	}
	s := e.Session.Attached(came.SessionID)
	switch info := came.TargetInfo; {
	case info.Type == "iframe" && parent != nil:
		b.bySession[s.ID], b.remote[cdp.FrameID(info.TargetID)] = parent, s
		b.forget(parent, cdp.FrameID(info.TargetID))
		b.instrument(s)
	case info.Type == "page" && info.Subtype == "":
		b.addTab(s, info)
	case parent != nil:
		parent.hasWorkers = true
	}
	devtools.Send(s, runtime.RunIfWaitingForDebugger, cdp.Empty{})
}

func (b *Browser) addTab(s devtools.Session, info *target.Info) {
	b.lastTab++
	t := &tab{
		id: b.lastTab, target: info.TargetID, session: s, opened: time.Now(), url: info.URL, origin: originOf(info.URL),
		looking: make(chan struct{}, 1), documents: map[cdp.FrameID]*document{}, frameLoads: map[cdp.FrameID]load{},
	}
	if i := slices.IndexFunc(b.tabs, func(other *tab) bool { return other.target == info.OpenerID }); i >= 0 {
		t.opener = b.tabs[i]
	}
	b.tabs, b.bySession[s.ID] = append(b.tabs, t), t
	if t.own = b.process != nil || (t.opener != nil && t.opener.driven); t.own {
		b.drive(t)
		if b.active = time.Now(); b.current == nil {
			b.current = t
		}
	}
}

// drive sets a tab up. Nothing is waited for: a session runs its commands in order.
func (b *Browser) drive(t *tab) {
	if t.driven {
		return
	}
	t.driven = true
	b.instrument(t.session)
	if b.device != (emulated{}) {
		b.device.apply(t.session)
	}
	t.setUp = devtools.Send(t.session, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
}

func (b *Browser) instrument(s devtools.Session) {
	devtools.Send(s, page.Enable, page.EnableParams{})
	devtools.Send(s, runtime.Enable, cdp.Empty{})
	devtools.Send(s, runtime.AddBinding, runtime.AddBindingParams{Name: inpage.Binding, ExecutionContextName: world})
	devtools.Send(s, log.Enable, cdp.Empty{})
	// No body is ever asked for, so none is kept.
	devtools.Send(s, network.Enable, network.EnableParams{MaxTotalBufferSize: new(int64(1)), MaxResourceBufferSize: new(int64(1)), MaxPostDataSize: new(int64(1))})
	// A worker waits for the debugger even if it is filtered out, so it must be attached to be let go.
	devtools.Send(s, target.SetAutoAttach, autoAttach("iframe", "worker", "worklet"))
	if b.headless() {
		devtools.Send(s, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: true})
	}
	if b.process == nil && b.bounds.pattern != "" {
		b.bounds.intercept(s)
	}
}

// headless reports whether no person could answer a file chooser.
func (b *Browser) headless() bool { return b.process != nil && !b.launch.Headed }

func (b *Browser) detach(id target.SessionID) {
	t := b.bySession[id]
	if t == nil {
		return
	}
	delete(b.bySession, id)
	b.active = time.Now()
	for frame, s := range b.remote {
		if s.ID == id {
			delete(b.remote, frame)
			b.forget(t, frame)
		}
	}
	if t.session.ID != id {
		return
	}
	b.forget(t, t.mainFrame())
	b.traffic.abandon(t, "")
	b.tabs = slices.DeleteFunc(b.tabs, func(other *tab) bool { return other == t })
	if b.setDialog(t, nil); b.current != t {
		return
	}
	b.current = nil
	for _, other := range b.tabs {
		if other.driven && (b.current == nil || b.current != t.opener) {
			b.current = other
		}
	}
}

func (b *Browser) onNavigation(t *tab, e devtools.Event) {
	now := time.Now()
	if started, ok := devtools.As(e, page.FrameStartedLoading); ok && started.FrameID == t.mainFrame() {
		t.loading, b.active = now, now
	} else if ok {
		t.frameLoads[started.FrameID] = load{began: now}
	}
	if stopped, ok := devtools.As(e, page.FrameStoppedLoading); ok && stopped.FrameID == t.mainFrame() {
		t.loading = time.Time{}
		t.moves++
	} else if ok {
		t.frameLoads[stopped.FrameID] = load{t.frameLoads[stopped.FrameID].began, now}
	}
	if e.Method == page.DomContentEventFired.Method && e.Session.ID == t.session.ID {
		t.loading, b.active = time.Time{}, now
	}
	if e.Method == page.FrameRequestedNavigation.Method || e.Method == page.WindowOpen.Method {
		b.active = now
	}
	if moved, ok := devtools.As(e, page.NavigatedWithinDocument); ok && moved.FrameID == t.mainFrame() {
		t.url, b.active = moved.URL, now
		t.moves++
	}
	if gone, ok := devtools.As(e, page.FrameDetached); ok && gone.Reason != page.FrameDetachedReasonSwap {
		b.forget(t, gone.FrameID)
		delete(t.frameLoads, gone.FrameID)
	}
	if navigated, ok := devtools.As(e, page.FrameNavigated); ok {
		b.active = now
		if b.forget(t, navigated.Frame.ID); navigated.Frame.ID == t.mainFrame() {
			b.commit(t, navigated.Frame)
		}
	}
}

func (b *Browser) commit(t *tab, frame *cdp.Frame) {
	t.url, t.crashed, t.hasWorkers, t.status, t.unreachable = frame.URL+frame.URLFragment, false, false, 0, ""
	t.moves++
	clear(t.frameLoads)
	b.traffic.abandon(t, frame.LoaderID)
	request := b.traffic.find(network.RequestID(frame.LoaderID))
	if t.posted = request != nil && request.Method != http.MethodGet; request != nil {
		t.status = request.Status
	}
	if frame.UnreachableURL != "" {
		if t.url = frame.UnreachableURL; t.status < 400 {
			t.unreachable = "the browser shows its error page"
		}
	}
	t.origin = originOf(t.url)
}

func (b *Browser) onPrompt(t *tab, e devtools.Event) {
	if dialog, ok := devtools.As(e, page.JavascriptDialogOpening); ok {
		b.setDialog(t, dialog)
	}
	if e.Method == page.JavascriptDialogClosed.Method {
		b.setDialog(t, nil)
	}
	if chooser, ok := devtools.As(e, page.FileChooserOpened); ok {
		b.chooser, b.active = &fileChooser{e.Session, chooser}, time.Now()
	}
}

func (b *Browser) setDialog(t *tab, dialog *page.EventJavascriptDialogOpening) {
	t.dialog, b.active = dialog, time.Now()
	if b.asking() != nil {
		b.disturb(errDialog)
	} else if b.calm.Err() != nil {
		b.calm, b.disturb = context.WithCancelCause(context.Background())
	}
}

// asking returns a tab that has a dialog open. Tabs can share a process, so one dialog may block them all.
func (b *Browser) asking() *tab {
	if i := slices.IndexFunc(b.tabs, func(t *tab) bool { return t.dialog != nil }); i >= 0 {
		return b.tabs[i]
	}
	return nil
}

func (b *Browser) onScript(t *tab, e devtools.Event) {
	if told, ok := devtools.As(e, runtime.BindingCalled); ok {
		if told.Payload != "changed" {
			b.landed = told.Payload
		} else if t == b.current {
			b.active = time.Now()
			b.mutated = b.active
		}
	} else if drag, ok := devtools.As(e, input.DragIntercepted); ok {
		b.dragged = drag.Data
	} else if e.Method == inspector.TargetCrashed.Method {
		b.onCrash(t, e.Session)
	} else {
		b.onConsole(t, e)
	}
}

func (b *Browser) onCrash(t *tab, s devtools.Session) {
	if s.ID == t.session.ID {
		t.crashed, t.loading = true, time.Time{}
	}
	for frame, d := range t.documents {
		if d.session.ID == s.ID {
			b.forget(t, frame)
		}
	}
	for frame, remote := range b.remote {
		if remote.ID == s.ID {
			delete(b.remote, frame)
		}
	}
}
