package tab

import (
	"context"
	"net/http"
	"time"

	"github.com/chromedp/cdproto/fetch"
	cdpnetwork "github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
	"github.com/syl-tools/syl/tools/syl-browse/page"
)

// scratchCloseWait bounds the wait for a scratch tab to close. It goes with the session at the latest.
const scratchCloseWait = 5 * time.Second

// VisitOffline runs work in an empty document of each origin in turn, with the origin's index. The
// documents are made up in a scratch tab: no server is asked.
func (s *Set) VisitOffline(ctx context.Context, origins []string, work func(int, *page.Document) error) error {
	previous, _ := s.Current()
	t, err := s.Open(ctx)
	if err != nil {
		return err
	}
	s.locked(func() { s.scratch = t.Session.ID })
	defer func() {
		t.sendClose()
		_, _ = s.await(ctx, scratchCloseWait, t.closed)
		s.locked(func() { s.current = previous })
	}()
	devtools.Send(t.Session, cdpnetwork.SetBypassServiceWorker, cdpnetwork.SetBypassServiceWorkerParams{Bypass: true})
	if err := devtools.All(ctx, devtools.Send(t.Session, fetch.Enable, fetch.EnableParams{}), t.setUp); err != nil {
		return err
	}
	for i, origin := range origins {
		went, err := devtools.Call(ctx, t.Session, cdppage.Navigate, cdppage.NavigateParams{URL: origin + "/"})
		if err != nil {
			return err
		}
		if went.ErrorText != "" {
			return tool.Proven(s.options.LoadError(origin, went.ErrorText))
		}
		if err := s.awaitForever(ctx, func() bool { return t.origin == origin }); err != nil {
			return err
		}
		if err := s.InMain(ctx, func(d *page.Document) error { return work(i, d) }); err != nil {
			return err
		}
	}
	return nil
}

func answerEmpty(s devtools.Session, id fetch.RequestID) {
	devtools.Send(s, fetch.FulfillRequest, fetch.FulfillRequestParams{
		RequestID: id, ResponseCode: http.StatusOK, Body: []byte("<html>"), ResponseHeaders: []*fetch.HeaderEntry{{Name: "Content-Type", Value: "text/html"}},
	})
}
