package browser

import (
	"net"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/target"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/weburl"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

const (
	gateReal    = "SYL_ALLOW_REAL"
	maxRefusals = 50
)

// originOf writes the origin of a URL as policy patterns expect it, or "" if it has none.
func originOf(address string) string {
	scheme, rest, ok := strings.Cut(strings.TrimPrefix(address, "blob:"), "://")
	switch scheme = strings.ToLower(scheme); {
	case ok && scheme == "file":
		return "file://"
	case !ok || (scheme != "http" && scheme != "https"):
		return ""
	}
	if end := strings.IndexAny(rest, `/\?#`); end >= 0 {
		rest = rest[:end]
	}
	host := strings.ToLower(rest[strings.LastIndexByte(rest, '@')+1:])
	name, port, err := net.SplitHostPort(host)
	if err != nil {
		name, port = strings.Trim(host, "[]"), ""
	}
	if name = strings.TrimSuffix(name, "."); name == "" {
		return ""
	}
	if port == weburl.DefaultPort(scheme) {
		port = ""
	}
	return scheme + "://" + strings.TrimSuffix(net.JoinHostPort(name, port), ":")
}

func isLocal(address string) bool {
	parsed, err := url.Parse(originOf(address))
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(parsed.Hostname())
	return ip.IsLoopback() || strings.HasSuffix("."+parsed.Hostname(), ".localhost")
}

// folders is embedded in a request that shows a page local files.
type folders struct {
	Folders []string `json:"folders" syl:"operator,path" help:"Allow files under this folder too"`
}

// inherit runs in the caller's process, so that a keeper lends nobody the folders of its opener.
func (f *folders) inherit() {
	f.Folders = append(f.Folders, settingList("SYL_BROWSER_FOLDERS", os.PathListSeparator)...)
}

func settingList(name string, separator rune) (items []string) {
	for item := range strings.SplitSeq(tool.Setting(name), string(separator)) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func checkFileURL(address string, confine func(string) (string, error)) error {
	parsed, err := url.Parse(address)
	if err != nil || confine == nil || !strings.HasPrefix(parsed.Path, "/") || (parsed.Host != "" && parsed.Host != "localhost") {
		return wire.Errorf(wire.CodeDenied, "that file URL is not of an allowed folder")
	}
	_, err = confine(parsed.Path)
	return err
}

// bounds are what a page may reach: those of the last caller to act.
type bounds struct {
	origins func(origin string) error
	files   func(path string) (string, error)
	// racing is true if a sandboxed command could change a file's path between its check and its reading.
	racing bool
	// pattern is that of the requests which the browser holds for a verdict.
	pattern  string
	refusals []refusal
}

type refusal struct {
	at  time.Time
	err error
	// top marks the navigation of a tab, rather than a frame or a resource.
	top bool
}

func (bs *bounds) intercept(s devtools.Session) devtools.Ack {
	if bs.pattern == "*" && s.ID != "" {
		// Only the browser's own session sees what a service worker fetches.
		devtools.Send(s, network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: true})
	}
	return devtools.Send(s, fetch.Enable, fetch.EnableParams{Patterns: []*fetch.RequestPattern{{URLPattern: bs.pattern}}})
}

func (bs *bounds) check(address string) error {
	if strings.HasPrefix(address, "file:") {
		if err := checkFileURL(address, bs.files); err != nil {
			return err
		}
	}
	if origin := originOf(address); origin != "" && bs.origins != nil {
		return bs.origins(origin)
	}
	return nil
}

func (bs *bounds) refuse(err error, top bool) {
	bs.refusals = append(bs.refusals[max(0, len(bs.refusals)-maxRefusals):], refusal{time.Now(), err, top})
}

// adoptPolicy holds pages to the caller's origin rules from now on. Without rules or files, no request waits on us.
func (b *Browser) adoptPolicy(c *tool.Call) error {
	rules, err := c.OriginRules()
	if err != nil {
		return err
	}
	var acks []devtools.Ack
	b.locked(func() {
		bs, old := &b.bounds, b.bounds.pattern
		if bs.origins = rules; rules != nil {
			bs.pattern = "*"
		} else if bs.files != nil && old == "" {
			bs.pattern = "file://*"
		}
		if bs.pattern == old {
			return
		}
		if b.process != nil {
			acks = append(acks, bs.intercept(b.conn.Browser()))
		}
		// The browser's session does not reach documents that are loaded already, and in the user's
		// browser it would reach tabs that are not ours.
		for id, t := range b.bySession {
			if t.driven && (b.process == nil || t.origin != "") {
				bs.intercept(t.session.Attached(id))
			}
		}
	})
	return devtools.All(c, acks...)
}

func (b *Browser) onPaused(e devtools.Event) {
	paused, ok := devtools.As(e, fetch.RequestPaused)
	if !ok {
		return
	}
	if b.scratch != "" && e.Session.ID == b.scratch {
		devtools.Send(e.Session, fetch.FulfillRequest, fetch.FulfillRequestParams{
			RequestID: paused.RequestID, ResponseCode: 200, Body: []byte("<html>"), ResponseHeaders: []*fetch.HeaderEntry{{Name: "Content-Type", Value: "text/html"}},
		})
		return
	}
	err := b.bounds.check(paused.Request.URL)
	if err == nil && b.bounds.racing && strings.HasPrefix(paused.Request.URL, "file:") {
		go b.answerWithFile(e.Session, paused, b.bounds.files)
		return
	}
	if err == nil {
		devtools.Send(e.Session, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: paused.RequestID})
		return
	}
	reason := network.ErrorReasonBlockedByClient
	i := slices.IndexFunc(b.tabs, func(t *tab) bool { return t.mainFrame() == paused.FrameID })
	top := i >= 0 && paused.ResourceType == network.ResourceTypeDocument
	if top {
		reason = network.ErrorReasonAborted // which leaves the tab where it was
	}
	devtools.Send(e.Session, fetch.FailRequest, fetch.FailRequestParams{RequestID: paused.RequestID, ErrorReason: reason})
	if b.bounds.refuse(err, top); top && b.tabs[i].opener != nil && b.tabs[i].moves == 0 {
		devtools.Send(b.conn.Browser(), target.CloseTarget, target.CloseTargetParams{TargetID: b.tabs[i].target})
	}
}

func (b *Browser) answerWithFile(s devtools.Session, paused *fetch.EventRequestPaused, confine func(string) (string, error)) {
	var answer fetch.FulfillRequestParams
	address, _ := url.Parse(paused.Request.URL) // it has been checked
	path, err := confine(address.Path)
	if err == nil {
		answer, err = serveFile(path, paused.RequestID)
	}
	if err == nil {
		devtools.Send(s, fetch.FulfillRequest, answer)
		return
	}
	err = wire.Errorf("unreachable", "%s could not be loaded: %s", address.Path, wire.AsError(err).Message)
	b.locked(func() {
		top := paused.ResourceType == network.ResourceTypeDocument && slices.ContainsFunc(b.tabs, func(t *tab) bool { return t.mainFrame() == paused.FrameID })
		b.bounds.refuse(err, top)
	})
	devtools.Send(s, fetch.FailRequest, fetch.FailRequestParams{RequestID: paused.RequestID, ErrorReason: network.ErrorReasonAborted})
}

// admitSocket judges a WebSocket as the origin that it belongs to.
func (b *Browser) admitSocket(origin string) (err error) {
	b.locked(func() {
		if err = b.bounds.check(origin); err != nil {
			b.bounds.refuse(err, false)
		}
	})
	return err
}
