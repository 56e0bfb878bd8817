package tab

import (
	"github.com/chromedp/cdproto/fetch"
	cdpnetwork "github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/target"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

// AdoptPolicy holds pages to the caller's origin rules from now on.
func (s *Set) AdoptPolicy(c *tool.Call) error {
	rules, err := c.OriginRules()
	if err != nil {
		return err
	}
	bounds := s.options.Bounds
	var acks []devtools.Ack
	s.locked(func() {
		if !bounds.SetOrigins(rules) {
			return
		}
		if s.options.Owned {
			acks = bounds.Intercept(s.conn.Browser())
		}
		// The browser's session does not reach documents that are loaded already, and in the user's
		// browser it would reach tabs that are not ours.
		for id, t := range s.bySession {
			if t.driven && (!s.options.Owned || t.origin != "") {
				bounds.Intercept(t.Session.Attached(id))
			}
		}
	})
	return devtools.All(c, acks...)
}

func (s *Set) onHeldRequest(e devtools.Event) {
	held, ok := devtools.As(e, fetch.RequestPaused)
	if !ok {
		return
	}
	if s.scratch != "" && e.Session.ID == s.scratch {
		answerEmpty(e.Session, held.RequestID)
		return
	}
	t := s.byTarget(target.ID(held.FrameID))
	top := t != nil && held.ResourceType == cdpnetwork.ResourceTypeDocument
	allowed := s.options.Bounds.Answer(e.Session, held, top)
	if !allowed && top && t.opener != nil && t.navigations == 0 {
		t.sendClose() // a popup that would stay blank
	}
}
