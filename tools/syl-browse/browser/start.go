package browser

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chromedp/chromedp"

	"github.com/syl-tools/syl/lib/sandbox"
	"github.com/syl-tools/syl/lib/sys/proc"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/tunnel"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
	"github.com/syl-tools/syl/tools/syl-browse/gate"
	"github.com/syl-tools/syl/tools/syl-browse/network"
	"github.com/syl-tools/syl/tools/syl-browse/tab"
)

// Ensure starts the session's browser, unless it has one. It lets its pages reach l's private addresses, and
// trusts l's origins.
func (b *Browser) Ensure(c *tool.Call, l Launch) (err error) {
	select {
	case <-b.started:
		err = b.checkSame(l)
	default:
		err = b.start(c, l)
	}
	if err != nil {
		return err
	}
	if b.gate != nil {
		b.gate.Allow(l.Private)
	}
	b.Tabs.Trust(l.Trust)
	return nil
}

// checkSame refuses a request for another kind of browser than the one that is running.
func (b *Browser) checkSame(l Launch) error {
	select {
	case <-b.conn.Lost():
		return tool.ErrReopen
	default:
	}
	same := l.Profile == b.launch.Profile && l.CDP == b.launch.CDP && l.ShareFrom == b.launch.ShareFrom && slices.Equal(l.Share, b.launch.Share)
	if (l.isReal() && !same) || (l.Headed && !b.launch.Headed) {
		return wire.Errorf(wire.CodeBusy, "session %s has another kind of browser", b.Session.Name()).WithHint("close it first, or give another session name")
	}
	return nil
}

func (b *Browser) start(c *tool.Call, l Launch) error {
	if b.conn != nil {
		return tool.ErrReopen // an earlier start has failed
	}
	b.launch = l
	transport, err := b.connect(c)
	if err != nil {
		return err
	}
	owned := b.process != nil
	b.Tabs, b.conn = tab.Connect(transport, tab.Options{
		Owned: owned, Headless: owned && !l.Headed, DownloadDir: filepath.Join(b.Session.Dir(), "downloads"),
		Bounds: &b.Bounds, Pages: b.Pages, Secrets: &b.Secrets, LoadError: b.LoadError,
	})
	err = b.Tabs.Attach(c)
	if err == nil {
		err = b.borrowLogins(c)
	}
	if errors.Is(err, devtools.ErrLost) && owned {
		return b.process.Failure()
	}
	if err != nil {
		return err
	}
	close(b.started)
	go func() {
		<-b.conn.Lost()
		b.Session.End()
	}()
	return nil
}

func (b *Browser) connect(c *tool.Call) (chromedp.Transport, error) {
	if b.launch.CDP != "" {
		return devtools.Attach(c, b.launch.CDP)
	}
	options := devtools.Options{Scratch: b.Session.Dir(), Profile: filepath.Join(b.Session.Dir(), "profile"), Headed: b.launch.Headed}
	if b.launch.Profile != "" {
		// A keeper's environment always spells out the state folder.
		options.Profile = filepath.Join(os.Getenv("SYL_STATE_DIR"), "browser", b.launch.Profile)
		if err := devtools.CheckFree(options.Profile); err != nil {
			return nil, err
		}
	}
	var err error
	if options.Flags, err = b.proxyFlags(c); err != nil {
		return nil, err
	}
	if b.process, err = devtools.Launch(options); err != nil {
		return nil, err
	}
	return b.process.Transport, nil
}

// proxyFlags opens the proxies that a new browser needs, and returns the flags that make it use them.
func (b *Browser) proxyFlags(c *tool.Call) ([]string, error) {
	rules, err := c.OriginRules()
	if err != nil || (rules == nil && !c.Sandboxed() && !tunnel.ProxyHasPassword()) {
		return nil, err
	}
	var task *sandbox.Spec
	if c.Sandboxed() {
		task = new(c.SandboxSpec())
	}
	if b.gate, err = gate.Open(task, func(err error) { b.Bounds.NoteRefusal(err, false) }); err != nil {
		return nil, err
	}
	server := b.gate.URL()
	if task == nil && len(proc.ProxyVariables()) == 0 {
		server = "direct://"
	}
	if rules != nil {
		if b.sockets, err = b.gate.OpenSockets(b.Bounds.AdmitSocket); err != nil {
			return nil, err
		}
		// The proxy for "everything else" is the first that WebSockets try.
		server = "http=" + server + ";https=" + server + ";socks=" + b.sockets.URL()
	}
	return []string{"--proxy-server=" + server, "--proxy-bypass-list=<-loopback>", "--webrtc-ip-handling-policy=disable_non_proxied_udp"}, nil
}

// LoadError is the error for a page that did not load, with the gate's reason if it failed there.
func (b *Browser) LoadError(address, reason string) error {
	if b.gate != nil && strings.Contains(reason, "ERR_SOCKS_") {
		failure := b.gate.Failure(network.HostPort(address))
		if wire.HasCode(failure, wire.CodeDenied) {
			return failure
		}
		if failure != nil {
			reason = gate.Reason(failure)
		}
	}
	return wire.Errorf("unreachable", "%s could not be loaded: %s", cmp.Or(network.Origin(address), "the page"), reason)
}
