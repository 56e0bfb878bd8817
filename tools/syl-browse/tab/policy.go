package tab

import (
	"context"

	"github.com/chromedp/cdproto/fetch"
	cdpnetwork "github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/target"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
	"github.com/syl-tools/syl/tools/syl-browse/network"
)

// AdoptPolicy holds pages to the caller's origin rules from now on.
func (s *Set) AdoptPolicy(c *tool.Call) error {
	rules, err := c.OriginRules()
	if err != nil {
		return err
	}
	s.options.Bounds.SetOrigins(rules)
	return s.hold(c, s.options.Bounds.Widen)
}

// hold changes which requests the browser holds for onHeldRequest.
func (s *Set) hold(ctx context.Context, change func(*network.Holds)) error {
	var acks []devtools.Ack
	s.locked(func() { acks = s.setHolds(change) })
	return devtools.All(ctx, acks...)
}

func (s *Set) setHolds(change func(*network.Holds)) (acks []devtools.Ack) {
	old := s.holds
	change(&s.holds)
	inTabs := s.holds
	if s.options.Owned && s.holds != old {
		acks = append(acks, s.holds.Apply(s.conn.Browser()))
		old.Documents, inTabs.Documents = false, false // the browser's session sees every navigation
	}
	if inTabs == old {
		return acks
	}
	// The browser's session does not reach documents that are loaded already, and in the user's
	// browser it would reach tabs that are not ours.
	for id, t := range s.bySession {
		if t.driven && (!s.options.Owned || t.origin != "") {
			inTabs.Apply(t.Session.Attached(id))
		}
	}
	return acks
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
	if held.ResponseStatusCode != 0 || held.ResponseErrorReason != "" {
		s.onHeldDocument(e.Session, held, top)
		return
	}
	allowed := s.options.Bounds.Answer(e.Session, held, top)
	if !allowed && top {
		t.closeIfBlankPopup()
	}
}

// closeIfBlankPopup closes a tab whose navigation was refused, if it is a popup that would stay blank.
func (t *Tab) closeIfBlankPopup() {
	if t.opener != nil && t.navigations == 0 {
		t.sendClose()
	}
}
