package browser

import (
	"context"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	cdpnetwork "github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
	"github.com/syl-tools/syl/tools/syl-browse/network"
)

// shareLife is how long a borrowed login lasts, if its session does.
const shareLife = time.Hour

// Cookie is a cookie as saved state has it. Expires is in Unix seconds, or -1 for the browser's session.
type Cookie struct {
	Name      string                         `json:"name"`
	Value     string                         `json:"value,omitempty"`
	Domain    string                         `json:"domain"`
	Path      string                         `json:"path"`
	Expires   float64                        `json:"expires"`
	HTTPOnly  bool                           `json:"httpOnly"`
	Secure    bool                           `json:"secure"`
	SameSite  cdpnetwork.CookieSameSite      `json:"sameSite,omitempty"`
	Partition *cdpnetwork.CookiePartitionKey `json:"partition,omitempty"`
}

// Reaches reports whether the cookie is sent to a host.
func (c Cookie) Reaches(host string) bool {
	return c.Domain == host || (strings.HasPrefix(c.Domain, ".") && strings.HasSuffix("."+host, c.Domain))
}

// Cookies returns all of the browser's cookies.
func (b *Browser) Cookies(ctx context.Context) ([]Cookie, error) {
	return getCookies(ctx, b.conn.Browser())
}

func getCookies(ctx context.Context, browser devtools.Session) ([]Cookie, error) {
	got, err := devtools.Call(ctx, browser, storage.GetCookies, storage.GetCookiesParams{})
	cookies := make([]Cookie, len(got.Cookies))
	for i, c := range got.Cookies {
		cookies[i] = Cookie{c.Name, c.Value, c.Domain, c.Path, c.Expires, c.HTTPOnly, c.Secure, c.SameSite, c.PartitionKey}
	}
	return cookies, err
}

// SetCookies adds or replaces cookies. One that has expired is removed.
func (b *Browser) SetCookies(ctx context.Context, cookies []Cookie) error {
	params := storage.SetCookiesParams{Cookies: []*cdpnetwork.CookieParam{}}
	for _, c := range cookies {
		params.Cookies = append(params.Cookies, &cdpnetwork.CookieParam{
			Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Expires: cdp.TimeSinceEpoch(max(0, c.Expires)),
			HTTPOnly: c.HTTPOnly, Secure: c.Secure, SameSite: c.SameSite, PartitionKey: c.Partition,
		})
	}
	return devtools.Send(b.conn.Browser(), storage.SetCookies, params).Err(ctx)
}

// CheckExport refuses to let the values of cookies out of a session whose logins are borrowed.
func (b *Browser) CheckExport() error {
	if b.launch.ShareFrom != "" {
		return wire.Errorf(wire.CodeDenied, "borrowed logins cannot leave their session")
	}
	return nil
}

func sharedHosts(origins []string) ([]string, error) {
	hosts := make([]string, len(origins))
	for i, origin := range origins {
		hosts[i] = network.Host(origin)
		if hosts[i] == "" || strings.Contains(origin, "*") {
			return nil, wire.Errorf(wire.CodeInvalid, "%.100q is not an origin such as https://example.com", origin)
		}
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
			if !c.Reaches(host) {
				continue
			}
			// A cookie of a whole domain is narrowed to the host that was named.
			c.Domain = host
			if c.Expires <= 0 || c.Expires > ends {
				c.Expires = ends
			}
			borrowed = append(borrowed, c)
		}
	}
	if len(borrowed) == 0 {
		return wire.Errorf(wire.CodeNotFound, "that browser has no cookies for those origins").WithHint("log in there first")
	}
	return b.SetCookies(ctx, borrowed)
}
