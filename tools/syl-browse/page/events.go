package page

import (
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"

	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

// FrameAttached notes that a frame has moved to a process of its own, with a session.
func (p *Page) FrameAttached(frame cdp.FrameID, s devtools.Session) {
	p.registry.locked(func() {
		p.remote[frame] = s
		p.forget(frame)
	})
}

// FrameStarted notes that a frame inside the page has begun to load.
func (p *Page) FrameStarted(frame cdp.FrameID) {
	p.registry.locked(func() { p.loads[frame] = load{began: time.Now()} })
}

// FrameStopped notes that a frame inside the page has finished loading.
func (p *Page) FrameStopped(frame cdp.FrameID) {
	p.registry.locked(func() { p.loads[frame] = load{p.loads[frame].began, time.Now()} })
}

// FrameNavigated notes that a frame has a new document.
func (p *Page) FrameNavigated(frame cdp.FrameID, address string) {
	p.registry.locked(func() {
		p.forget(frame)
		if frame == p.main {
			p.address = address
			p.crashed = false
			clear(p.loads)
		}
	})
}

// FrameRemoved notes that a frame has left the page.
func (p *Page) FrameRemoved(frame cdp.FrameID) {
	p.registry.locked(func() {
		p.forget(frame)
		delete(p.loads, frame)
	})
}

// SessionEnded drops the documents of a session that has been closed, or whose process has crashed.
func (p *Page) SessionEnded(id target.SessionID, crashed bool) {
	p.registry.locked(func() {
		if crashed && id == p.session.ID {
			p.crashed = true
		}
		for frame, d := range p.documents {
			if d.Session.ID == id {
				p.forget(frame)
			}
		}
		for frame, s := range p.remote {
			if s.ID == id {
				delete(p.remote, frame)
				p.forget(frame)
			}
		}
	})
}

// forget drops the document of a frame and those inside it, which makes their refs stale. The caller holds the lock.
func (p *Page) forget(frame cdp.FrameID) {
	d := p.documents[frame]
	if d == nil {
		return
	}
	r := p.registry
	delete(p.documents, frame)
	delete(r.documents, d.ID)
	r.refs = slices.DeleteFunc(r.refs, func(given ref) bool { return given.node.Doc == d.ID })
	for _, child := range p.documents {
		if child.parent == d {
			p.forget(child.frame)
		}
	}
}
