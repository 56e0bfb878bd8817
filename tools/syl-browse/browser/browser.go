// Package browser is a syl-browse session: it starts and ends one Chromium, tells the guards what a request
// would touch, and words what a result shows of the page. The ops are built on it.
package browser

import (
	"context"
	"os"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
	"github.com/syl-tools/syl/tools/syl-browse/gate"
	"github.com/syl-tools/syl/tools/syl-browse/network"
	"github.com/syl-tools/syl/tools/syl-browse/page"
	"github.com/syl-tools/syl/tools/syl-browse/secret"
	"github.com/syl-tools/syl/tools/syl-browse/tab"
)

// closeWait is how long a browser gets to save a profile, or to close the tabs that were ours.
const closeWait = 5 * time.Second

// Browser is a browser session. Its exported fields are for ops, which run only once it has started.
type Browser struct {
	Session *tool.Session
	Secrets secret.Set
	Bounds  network.Bounds
	Pages   *page.Registry
	Tabs    *tab.Set

	// started is closed once Ensure has set Tabs and the fields below, which then never change.
	started chan struct{}
	launch  Launch
	process *devtools.Process // nil if the browser is the user's
	conn    *devtools.Conn
	gate    *gate.Gate
	sockets *gate.Sockets

	// uploads stay open for the session's life. Only actions use them, and those run one at a time.
	uploads []*os.File
}

// New returns the driver of a session that is not open yet.
func New(session *tool.Session) tool.Driver {
	b := &Browser{Session: session, started: make(chan struct{})}
	b.Pages = page.NewRegistry(&b.Secrets)
	return b
}

// Element makes the browser a tool.Namer.
func (b *Browser) Element(ref string) (wire.Element, bool) { return b.Pages.Element(ref) }

// StartNaming implements tool.Namer.
func (b *Browser) StartNaming() { b.Pages.StartNaming() }

// Op defines an op of the keeper. Unless it opens the session, it first waits for the browser to have
// started. No error leaves it with a value that was filled in.
func Op[Req, Res any](spec tool.Spec, run func(*Browser, *tool.Call, *Req) (*Res, error)) tool.Op {
	return tool.Kept(spec, func(b *Browser, c *tool.Call, r *Req) (*Res, error) {
		if !spec.Opens {
			if err := b.awaitStart(c); err != nil {
				return nil, err
			}
		}
		result, err := run(b, c, r)
		return result, b.Secrets.MaskError(err)
	})
}

func (b *Browser) awaitStart(ctx context.Context) error {
	select {
	case <-b.started:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// PinUpload returns a path that leads to the file now at path while the session lasts.
func (b *Browser) PinUpload(path string) (string, error) {
	pinned, file, err := network.PinFile(path, b.Session.Dir())
	if err == nil {
		b.uploads = append(b.uploads, file)
	}
	return pinned, err
}

// Close ends a browser that is ours, and closes only our own tabs in one that is not.
func (b *Browser) Close() error {
	if b.sockets != nil {
		b.sockets.Close()
	}
	if b.gate != nil {
		b.gate.Close()
	}
	if b.conn == nil {
		return nil
	}
	defer b.conn.Close()
	ctx, cancel := context.WithTimeout(context.Background(), closeWait)
	defer cancel()
	if b.process == nil {
		return b.Tabs.CloseOwn(ctx)
	}
	if b.launch.Profile != "" {
		devtools.Send(b.conn.Browser(), cdpbrowser.Close, cdp.Empty{})
		_, _ = b.process.Wait(ctx) // one that takes too long is killed below
	}
	return b.process.Stop(0)
}
