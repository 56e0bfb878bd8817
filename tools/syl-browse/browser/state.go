package browser

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

// state is saved logins, laid out as Playwright's storage state is, so that each reads the other's.
type state struct {
	V       int      `json:"v"`
	Cookies []Cookie `json:"cookies"`
	Origins []stored `json:"origins"`
}

type stored struct {
	Origin string `json:"origin"`
	Items  []struct {
		Name  string `json:"name"`
		Value string `json:"value"`
	} `json:"localStorage"`
}

// StateRequest names a file of saved state.
type StateRequest struct {
	Path string `json:"path" syl:"arg,required,path" help:"A JSON file"`
	onPage
}

// SaveState writes every cookie, and the local storage of the pages that are open.
func (b *Browser) SaveState(c *tool.Call, r *StateRequest) (*Shown, error) {
	if b.launch.ShareFrom != "" {
		return nil, errBorrowed
	}
	ctx, stop := b.unblocked(c)
	defer stop()
	if _, err := b.look(ctx); err != nil {
		return nil, err
	}
	saved := state{V: wire.Version, Origins: []stored{}}
	var documents []*document
	b.locked(func() { documents = slices.Collect(maps.Values(b.documents)) })
	for _, d := range documents {
		var s stored
		if err := d.send("storage").into(ctx, &s); err != nil && !errors.Is(err, errGone) {
			return nil, err
		}
		if len(s.Items) > 0 && strings.HasPrefix(s.Origin, "http") && !slices.ContainsFunc(saved.Origins, func(o stored) bool { return o.Origin == s.Origin }) {
			saved.Origins = append(saved.Origins, s)
		}
	}
	var err error
	if saved.Cookies, err = getCookies(ctx, b.conn.Browser()); err != nil {
		return nil, err
	}
	data, err := json.MarshalIndent(saved, "", " ")
	if err != nil {
		return nil, err
	}
	return save(c, r.Path, append(data, '\n'))
}

var sameSites = map[string]network.CookieSameSite{
	"": "", "strict": network.CookieSameSiteStrict, "lax": network.CookieSameSiteLax, "none": network.CookieSameSiteNone,
}

func readState(path string) (saved state, err error) {
	if _, err := os.Stat(path); err != nil {
		return saved, wire.Errorf(wire.CodeNotFound, "there is no file %s", path)
	}
	text, err := tool.ReadText(path)
	if err == nil {
		err = wire.CheckFormat(path, []byte(text))
	}
	if err != nil {
		return saved, err
	}
	// The parser's own words may quote the file, which holds logins.
	err = json.Unmarshal([]byte(text), &saved)
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		return saved, wire.Errorf(wire.CodeInvalid, "%s:%d: not JSON", path, 1+strings.Count(text[:bad.Offset], "\n"))
	}
	if bad, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && bad.Field != "" {
		return saved, wire.Errorf(wire.CodeInvalid, "%s:%d: %s is not of type %s", path, 1+strings.Count(text[:bad.Offset], "\n"), bad.Field, bad.Type.Kind())
	}
	for i, c := range saved.Cookies { // the browser would drop a value that it does not know, and say nothing
		site, known := sameSites[strings.ToLower(strings.TrimSpace(string(c.SameSite)))]
		if saved.Cookies[i].SameSite = site; !known {
			before, _, _ := strings.Cut(text, `"`+string(c.SameSite)+`"`)
			return saved, wire.Errorf(wire.CodeInvalid, "%s:%d: sameSite is not Strict, Lax or None", path, 1+strings.Count(before, "\n"))
		}
	}
	if err != nil || (saved.Cookies == nil && saved.Origins == nil) || slices.ContainsFunc(saved.Origins, func(s stored) bool { return !strings.HasPrefix(originOf(s.Origin), "http") }) {
		return saved, wire.Errorf(wire.CodeInvalid, "%s is not saved state, with cookies and origins", path)
	}
	return saved, nil
}

// LoadState adds saved cookies and local storage to the session. Pages see them when they next load.
func (b *Browser) LoadState(c *tool.Call, r *StateRequest) (*Shown, error) {
	saved, err := readState(r.Path)
	if err != nil {
		return nil, err
	}
	if err := c.Dispatch(); err != nil {
		return nil, err
	}
	if err := b.setCookies(c, saved.Cookies); devtools.Refused(err) {
		return nil, tool.Proven(wire.Errorf(wire.CodeInvalid, "%s has a cookie that the browser does not take", r.Path))
	} else if err != nil {
		return nil, err
	}
	if len(saved.Origins) > 0 {
		if err := b.store(c, saved.Origins); err != nil {
			return nil, err
		}
	}
	return &Shown{Effect: wire.EffectChanged}, nil
}

// store fills local storage through a scratch tab, whose pages are made up here: no server is asked.
func (b *Browser) store(ctx context.Context, origins []stored) error {
	var previous, scratch *tab
	b.locked(func() { previous = b.current })
	if err := b.newTab(ctx); err != nil {
		return err
	}
	b.locked(func() { scratch, b.scratch = b.current, b.current.session.ID })
	defer func() {
		devtools.Send(b.conn.Browser(), target.CloseTarget, target.CloseTargetParams{TargetID: scratch.target})
		_, _ = b.await(ctx, closeWait, func() bool { return !slices.Contains(b.tabs, scratch) }) // it goes with the session at the latest
		b.locked(func() { b.current = previous })
	}()
	devtools.Send(scratch.session, network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: true})
	if err := devtools.Send(scratch.session, fetch.Enable, fetch.EnableParams{}).Err(ctx); err != nil {
		return err
	}
	if err := scratch.setUp.Err(ctx); err != nil {
		return err
	}
	for _, s := range origins {
		went, err := devtools.Call(ctx, scratch.session, page.Navigate, page.NavigateParams{URL: originOf(s.Origin) + "/"})
		if err != nil {
			return err
		}
		if went.ErrorText != "" {
			return tool.Proven(b.unreachable(s.Origin, went.ErrorText))
		}
		if _, err := b.await(ctx, forever, func() bool { return scratch.origin == originOf(s.Origin) }); err != nil {
			return err
		}
		if err := b.inMain(ctx, func(d *document) error { return d.send("store", s.Items).into(ctx, nil) }); err != nil {
			return err
		}
	}
	return nil
}
