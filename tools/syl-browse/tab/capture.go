package tab

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/fetch"
	cdppage "github.com/chromedp/cdproto/page"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
	"github.com/syl-tools/syl/tools/syl-browse/network"
	"github.com/syl-tools/syl/tools/syl-browse/page"
	"github.com/syl-tools/syl/tools/syl-browse/pageworld"
)

// CaptureFiles makes the browser download the files that it would show, such as a PDF, until ReleaseFiles. It
// also sends the downloads of the user's browser to the session's folder, where those of an owned one always go.
func (s *Set) CaptureFiles(ctx context.Context) error {
	if !s.options.Owned {
		if err := s.acceptDownloads(true).Err(ctx); err != nil {
			return err
		}
	}
	return s.hold(ctx, func(h *network.Holds) {
		h.Documents = true
		s.capturesFrames = true
	})
}

// ReleaseFiles undoes CaptureFiles.
func (s *Set) ReleaseFiles() {
	if !s.options.Owned {
		s.acceptDownloads(false)
	}
	s.locked(func() { s.setHolds(func(h *network.Holds) { h.Documents = false }) })
}

// onHeldDocument lets the answer to a navigation go on, as a download if it is a file. Top says that it is a tab's.
func (s *Set) onHeldDocument(session devtools.Session, held *fetch.EventRequestPaused, top bool) {
	headers := network.AsAttachment(held)
	if headers == nil || !s.holds.Documents || (!top && !s.capturesFrames) {
		devtools.Send(session, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: held.RequestID})
		return
	}
	devtools.Send(session, fetch.ContinueResponse, fetch.ContinueResponseParams{
		RequestID: held.RequestID, ResponseCode: held.ResponseStatusCode, ResponseHeaders: headers,
	})
}

// shownFile returns the current tab if it has gone to a file, and else nil.
func (w *Watch) shownFile() *Tab {
	if t := w.set.current; t != nil && t.showsFile() && t.committed.After(w.Began) {
		return t
	}
	return nil
}

func (t *Tab) showsFile() bool { return t.file != "" && t.status < 400 }

func (t *Tab) fileNote() string {
	kind := fmt.Sprintf("a file of type %q", wire.Shorten(t.file, 60))
	if t.file == "application/pdf" {
		kind = "a PDF"
	}
	how := "download with no ref saves it"
	if err := t.whyNoFile(); err != nil {
		how = withHint(err)
	}
	return "this is " + kind + ", not a page: " + how
}

// CheckShownFile returns an error unless DownloadShown can get a file from the tab.
func (t *Tab) CheckShownFile() (err error) {
	t.set.locked(func() { err = t.whyNoFile() })
	return err
}

func (t *Tab) whyNoFile() error {
	switch {
	case !t.showsFile():
		return wire.Errorf(wire.CodeNotFound, "no download is waiting to be saved, and the tab shows no file")
	case strings.HasPrefix(t.address, "file:"):
		return wire.Errorf(wire.CodeInvalid, "the file is on this machine already, at the path in the tab's URL")
	case t.posted:
		return wire.Errorf(wire.CodeDenied, "the file is the answer to a form, and only sending that again would get it").
			WithHint("if it may be sent twice, go back and use download on its button")
	}
	return nil
}

// DownloadShown starts a download of the file that the tab shows. The browser does not hand out what it shows,
// so it loads the file again. Call it after CaptureFiles.
func (t *Tab) DownloadShown(ctx context.Context) error {
	var address string
	t.set.locked(func() { address = t.address })
	if strings.HasPrefix(address, "http") {
		return devtools.Send(t.Session, cdppage.Reload, cdppage.ReloadParams{}).Err(ctx)
	}
	return t.set.InMain(ctx, func(d *page.Document) error {
		_, err := d.Install(ctx, pageworld.Save)
		return err
	})
}

// AwaitDownload waits for a download to begin. A file that no server sent, such as a blob, is shown in spite
// of CaptureFiles, and is downloaded from there. An error page or a file chooser is proof enough that no file
// is coming.
func (w *Watch) AwaitDownload(ctx context.Context) (d *Download, err error) {
	var shown, fetched *Tab
	for {
		var instead error
		err = w.set.awaitForever(ctx, func() bool {
			w.followPopup()
			d, shown, instead = w.set.downloadSince(w.Began), w.shownFile(), w.insteadOfFile()
			return d != nil || instead != nil || (shown != nil && fetched == nil)
		})
		if d != nil {
			return d, nil
		}
		if err = cmp.Or(err, instead); err != nil {
			return nil, err
		}
		fetched = shown
		if err := shown.CheckShownFile(); err != nil {
			return nil, tool.Proven(err)
		}
		if err := shown.DownloadShown(ctx); err != nil {
			return nil, err
		}
	}
}

// ChooserError is the error of a wait for a download, when a file chooser opens instead.
type ChooserError struct{ *FileChooser }

func (ChooserError) Error() string { return "a file chooser opened instead of a download" }

func (w *Watch) insteadOfFile() error {
	if err := w.navigationError(); err != nil {
		return err
	}
	if login := w.pageLogin(); login != nil {
		return tool.Proven(login)
	}
	if t := w.set.current; t != nil && t.committed.After(w.Began) && t.status >= 400 {
		return tool.Proven(wire.Errorf(wire.CodeNotFound, "the server answered %d instead of a file", t.status))
	}
	if chooser := w.set.chooser; chooser != nil {
		w.set.chooser = nil
		return tool.Proven(ChooserError{chooser})
	}
	return nil
}
