package browser

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

const maxURL = 1 << 20

// OpenRequest goes to a URL.
type OpenRequest struct {
	URL    string `json:"url" syl:"arg,required,log"`
	NewTab bool   `json:"new_tab" syl:"rare" help:"Keep the current page, and open another tab"`
	Launch
	folders
	afterwards
}

// Assess completes the URL, and names its origin.
func (r *OpenRequest) Assess(c *tool.Call) (risk tool.Risk, err error) {
	r.folders.inherit()
	if r.URL, err = completeURL(r.URL, c.Confine(r.Folders)); err != nil {
		return risk, err
	}
	return r.assessOpening(c, r.URL)
}

func (l *Launch) assessOpening(c *tool.Call, address string) (tool.Risk, error) {
	l.inherit()
	if err := l.check(); err != nil {
		return tool.Risk{}, err
	}
	risk, facts, err := assessWithFacts(c)
	if e, ok := errors.AsType[*wire.Error](err); ok && (e.Code == wire.CodeNotFound || e.Code == wire.CodeUnavailable) {
		err = nil // there is no session yet, or no longer
	}
	if risk.Origin = originOf(address); l.isReal() {
		risk.Gates = []string{gateReal}
	}
	l.assessPrivate(c, address, facts, &risk)
	return risk, err
}

// completeURL reads an address as a browser's bar would, and refuses those that run script or reach the
// browser's own pages.
func completeURL(given string, confine func(string) (string, error)) (string, error) {
	given = strings.TrimSpace(given)
	if len(given) > maxURL {
		return "", wire.Errorf(wire.CodeTooLarge, "a URL is up to 1 MiB")
	}
	scheme, rest, _ := strings.Cut(given, ":")
	switch {
	case given == "about:blank":
		return given, nil
	case filepath.IsAbs(given) || strings.HasPrefix(given, "./") || strings.HasPrefix(given, "../"):
		path, err := confine(given)
		return (&url.URL{Scheme: "file", Path: path}).String(), err
	case rest == "" || strings.ContainsAny(scheme, "/?#[") || (rest[0] >= '0' && rest[0] <= '9'):
		if given = "https://" + given; isLocal(given) {
			given = "http" + given[len("https"):]
		}
	}
	parsed, err := url.Parse(strings.NewReplacer(" ", "%20").Replace(given))
	switch {
	case err != nil && originOf(given) != "" && !strings.EqualFold(scheme, "file"):
		return given, nil // browsers take a stray % that Go does not
	case err != nil:
		return "", wire.Errorf(wire.CodeInvalid, "that is not a URL")
	case parsed.Scheme == "file":
		return parsed.String(), checkFileURL(parsed.String(), confine)
	case parsed.Scheme != "http" && parsed.Scheme != "https":
		return "", wire.Errorf(wire.CodeDenied, "only http, https and file URLs can be opened")
	case originOf(given) == "":
		return "", wire.Errorf(wire.CodeInvalid, "the URL has no host")
	}
	return given, nil
}

// Open goes to a URL, in a new browser if the session has none, and returns the first snapshot.
func (b *Browser) Open(c *tool.Call, r *OpenRequest) (*Shown, error) {
	if err := b.ensure(c, r.Launch); err != nil {
		return nil, err
	}
	if b.gate != nil {
		b.gate.Allow(r.Private)
	}
	if strings.HasPrefix(r.URL, "file:") {
		b.locked(func() { b.bounds.files, b.bounds.racing = c.Confine(r.Folders), c.Sandboxed() })
	}
	if _, err := b.front(c); r.NewTab || errors.Is(err, errNoTab) {
		if err := b.newTab(c); err != nil {
			return nil, err
		}
	}
	return b.act(c, r.afterwards, func(a *action) error {
		a.afresh = true
		if err := a.tab.setUp.Err(a.ctx); err != nil {
			return err
		}
		if err := a.dispatch(); err != nil {
			return err
		}
		went, err := devtools.Call(a.ctx, a.tab.session, page.Navigate, page.NavigateParams{URL: r.URL})
		switch {
		case devtools.Refused(err):
			return tool.Proven(wire.Errorf(wire.CodeInvalid, "the browser does not take that URL"))
		case err != nil:
			return delivered(err)
		case went.ErrorText == "" || went.IsDownload || went.ErrorText == "net::ERR_HTTP_RESPONSE_CODE_FAILURE" || went.ErrorText == "net::ERR_INVALID_AUTH_CREDENTIALS":
			return nil
		}
		return cmp.Or(a.failedNavigation(), tool.Proven(b.unreachable(r.URL, went.ErrorText)))
	})
}

func (b *Browser) newTab(ctx context.Context) error {
	created, err := devtools.Call(ctx, b.conn.Browser(), target.CreateTarget, target.CreateTargetParams{URL: "about:blank"})
	if err != nil {
		return err
	}
	_, err = b.await(ctx, forever, func() bool {
		i := slices.IndexFunc(b.tabs, func(t *tab) bool { return t.target == created.TargetID })
		if i >= 0 {
			b.current, b.tabs[i].own = b.tabs[i], true
			b.drive(b.current)
		}
		return i >= 0
	})
	return err
}

// MoveRequest moves in the tab's history.
type MoveRequest struct {
	onPage
	afterwards
}

// Back goes to the page before.
func (b *Browser) Back(c *tool.Call, r *MoveRequest) (*Shown, error) {
	return b.step(c, r, -1, "before")
}

// Forward goes to the page after.
func (b *Browser) Forward(c *tool.Call, r *MoveRequest) (*Shown, error) {
	return b.step(c, r, 1, "after")
}

func (b *Browser) step(c *tool.Call, r *MoveRequest, by int64, word string) (*Shown, error) {
	return b.act(c, r.afterwards, func(a *action) error {
		history, err := devtools.Call(a.ctx, a.tab.session, page.GetNavigationHistory, cdp.Empty{})
		if err != nil {
			return err
		}
		// Every tab starts blank, which is no page that the caller was on.
		to := history.CurrentIndex + by
		if to < 0 || to >= int64(len(history.Entries)) || (to == 0 && history.Entries[0].URL == "about:blank") {
			return wire.Errorf(wire.CodeNotFound, "there is no page %s this one", word)
		}
		return a.move(func() devtools.Ack {
			return devtools.Send(a.tab.session, page.NavigateToHistoryEntry, page.NavigateToHistoryEntryParams{EntryID: history.Entries[to].ID})
		})
	})
}

var errResend = &wire.Error{
	Code: wire.CodeDenied, Message: "this page is the answer to a form, which a reload would send again", Hint: "open its URL, or go back and submit the form if it is to be sent twice",
}

// Reload loads the page again. Under a debugger Chromium does not ask before it repeats a POST.
func (b *Browser) Reload(c *tool.Call, r *MoveRequest) (*Shown, error) {
	return b.act(c, r.afterwards, func(a *action) error {
		var posted bool
		if a.locked(func() { posted = a.tab.posted }); posted {
			return errResend
		}
		return a.move(func() devtools.Ack { return devtools.Send(a.tab.session, page.Reload, page.ReloadParams{}) })
	})
}

// move sends a command that only starts a navigation, and waits for that to come to something.
func (a *action) move(command func() devtools.Ack) error {
	var moves int
	a.locked(func() { moves = a.tab.moves })
	if err := a.dispatch(); err != nil {
		return err
	}
	if err := delivered(command().Err(a.ctx)); err != nil {
		return err
	}
	// The entry may be a frame's, and the tab itself then does not move.
	_, err := a.await(a.ctx, restless, func() bool { return a.tab.moves > moves })
	if err == nil {
		_, err = a.await(a.ctx, forever, func() bool { return a.tab.moves > moves || a.tab.loading.IsZero() })
	}
	return delivered(err)
}
