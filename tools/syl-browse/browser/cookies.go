package browser

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

// shareLife is how long a borrowed login lasts, if its session does.
const shareLife = time.Hour

// Cookie is a cookie as saved state has it. Expires is in Unix seconds, or -1 for the browser's session.
type Cookie struct {
	Name      string                      `json:"name"`
	Value     string                      `json:"value,omitempty"`
	Domain    string                      `json:"domain"`
	Path      string                      `json:"path"`
	Expires   float64                     `json:"expires"`
	HTTPOnly  bool                        `json:"httpOnly"`
	Secure    bool                        `json:"secure"`
	SameSite  network.CookieSameSite      `json:"sameSite,omitempty"`
	Partition *network.CookiePartitionKey `json:"partition,omitempty"`
}

func getCookies(ctx context.Context, browser devtools.Session) ([]Cookie, error) {
	got, err := devtools.Call(ctx, browser, storage.GetCookies, storage.GetCookiesParams{})
	cookies := make([]Cookie, len(got.Cookies))
	for i, c := range got.Cookies {
		cookies[i] = Cookie{c.Name, c.Value, c.Domain, c.Path, c.Expires, c.HTTPOnly, c.Secure, c.SameSite, c.PartitionKey}
	}
	return cookies, err
}

func (b *Browser) setCookies(ctx context.Context, cookies []Cookie) error {
	params := storage.SetCookiesParams{Cookies: []*network.CookieParam{}}
	for _, c := range cookies {
		params.Cookies = append(params.Cookies, &network.CookieParam{
			Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Expires: cdp.TimeSinceEpoch(max(0, c.Expires)),
			HTTPOnly: c.HTTPOnly, Secure: c.Secure, SameSite: c.SameSite, PartitionKey: c.Partition,
		})
	}
	return devtools.Send(b.conn.Browser(), storage.SetCookies, params).Err(ctx)
}

func (c Cookie) reaches(host string) bool {
	return c.Domain == host || (strings.HasPrefix(c.Domain, ".") && strings.HasSuffix("."+host, c.Domain))
}

func sharedHosts(origins []string) ([]string, error) {
	hosts := make([]string, len(origins))
	for i, origin := range origins {
		parsed, err := url.Parse(originOf(origin))
		if err != nil || parsed.Hostname() == "" || strings.Contains(origin, "*") {
			return nil, wire.Errorf(wire.CodeInvalid, "%.100q is not an origin such as https://example.com", origin)
		}
		hosts[i] = parsed.Hostname()
	}
	return hosts, nil
}

// borrowLogins copies the cookies of the shared origins from the user's browser, which it leaves as it was.
func (b *Browser) borrowLogins(ctx context.Context) error {
	hosts, err := sharedHosts(b.launch.Share)
	if err != nil || len(hosts) == 0 {
		return err
	}
	transport, err := devtools.Attach(ctx, b.launch.ShareFrom)
	if err != nil {
		return err
	}
	source := devtools.Connect(transport, func(devtools.Event) {})
	defer source.Close()
	theirs, err := getCookies(ctx, source.Browser())
	if err != nil {
		return err
	}
	var borrowed []Cookie
	ends := float64(time.Now().Add(shareLife).Unix())
	for _, host := range hosts {
		for _, c := range theirs {
			if !c.reaches(host) {
				continue
			}
			// A cookie of a whole domain is narrowed to the host that was named.
			if c.Domain = host; c.Expires <= 0 || c.Expires > ends {
				c.Expires = ends
			}
			borrowed = append(borrowed, c)
		}
	}
	if len(borrowed) == 0 {
		return wire.Errorf(wire.CodeNotFound, "that browser has no cookies for those origins").WithHint("log in there first")
	}
	return b.setCookies(ctx, borrowed)
}

// CookiesRequest lists cookies.
type CookiesRequest struct {
	Values bool `json:"values" syl:"operator" help:"Show their values too"`
	onPage
}

// CookieList is the cookies of the current page's host.
type CookieList struct {
	Cookies []Cookie `json:"cookies"`
}

var errBorrowed = &wire.Error{Code: wire.CodeDenied, Message: "borrowed logins cannot leave their session"}

// Cookies lists the cookies that go to the current page's host.
func (b *Browser) Cookies(c *tool.Call, r *CookiesRequest) (*CookieList, error) {
	if r.Values && b.launch.ShareFrom != "" {
		return nil, errBorrowed
	}
	host, err := b.currentHost(c)
	if err != nil {
		return nil, err
	}
	cookies, err := getCookies(c, b.conn.Browser())
	cookies = slices.DeleteFunc(cookies, func(cookie Cookie) bool { return !cookie.reaches(host) })
	for i := range cookies {
		cookies[i].Name, cookies[i].Path = b.secrets.mask(cookies[i].Name), b.secrets.mask(cookies[i].Path)
		if cookies[i].Value = b.secrets.mask(cookies[i].Value); !r.Values {
			cookies[i].Value = ""
		}
	}
	return &CookieList{cookies}, err
}

func (b *Browser) currentHost(ctx context.Context) (string, error) {
	t, err := b.front(ctx)
	if err != nil {
		return "", err
	}
	var origin string
	b.locked(func() { origin = t.origin })
	hosts, err := sharedHosts([]string{origin})
	if err != nil {
		return "", wire.Errorf(wire.CodeInvalid, "this page has no host, and so no cookies")
	}
	return hosts[0], nil
}

// SetCookieRequest sets or removes a cookie of the current page's host.
type SetCookieRequest struct {
	Name  string `json:"name" syl:"arg,required,log" help:"The cookie's name"`
	Value string `json:"value" syl:"arg" help:"Without it, the cookie is removed"`
	onPage
}

// Validate refuses what a header could not carry.
func (r *SetCookieRequest) Validate() error {
	if r.Name == "" || strings.ContainsAny(r.Name, "=; \t\r\n") || strings.ContainsAny(r.Value, ";\r\n") {
		return errors.New("a cookie's name has no space, = or ;, and its value no ; or line break")
	}
	return nil
}

// SetCookie changes one cookie, and reads it back.
func (b *Browser) SetCookie(c *tool.Call, r *SetCookieRequest) (*Shown, error) {
	host, err := b.currentHost(c)
	if err != nil {
		return nil, err
	}
	others := func(cookie Cookie) bool { return cookie.Name != r.Name || !cookie.reaches(host) }
	changes, err := getCookies(c, b.conn.Browser())
	if err != nil {
		return nil, err
	}
	changes = slices.DeleteFunc(changes, others)
	for i := range changes {
		if changes[i].Value = r.Value; r.Value == "" {
			changes[i].Expires = 1
		}
	}
	if len(changes) == 0 && r.Value != "" {
		changes = []Cookie{{Name: r.Name, Value: r.Value, Domain: host, Path: "/", Secure: strings.HasPrefix(r.Name, "__")}}
	}
	if err := c.Dispatch(); err != nil {
		return nil, err
	}
	if err := b.setCookies(c, changes); err != nil && !devtools.Refused(err) {
		return nil, err
	}
	now, err := getCookies(c, b.conn.Browser())
	if err != nil {
		return nil, err
	}
	if now = slices.DeleteFunc(now, others); (len(now) == 0) != (r.Value == "") || (len(now) > 0 && now[0].Value != r.Value) {
		return nil, tool.Proven(wire.Errorf(ui.CodeMismatch, "the browser did not take the cookie"))
	}
	return &Shown{Effect: wire.EffectVerified}, nil
}
