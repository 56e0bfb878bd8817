package tab

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

// These bound what waits in the runtime folder, which is usually memory.
const (
	maxDownload  = 256 << 20
	maxDownloads = 8
)

// Download is a file that the browser keeps in the session's folder, under its id, until it is saved.
type Download struct {
	// Name is the one that the server suggests.
	Name string

	set           *Set
	id            string
	began         time.Time
	state         cdpbrowser.DownloadProgressState
	tooBig, saved bool
}

func (d *Download) path() string { return filepath.Join(d.set.options.DownloadDir, d.id) }

// Wait returns once the download has ended, well or not.
func (d *Download) Wait(ctx context.Context) error {
	return d.set.awaitForever(ctx, func() bool {
		return d.state == cdpbrowser.DownloadProgressStateCompleted || d.state == cdpbrowser.DownloadProgressStateCanceled
	})
}

// Save passes a download that has ended to write, and drops the browser's copy if that succeeds.
func (d *Download) Save(write func(data []byte) error) error {
	var ended Download
	d.set.locked(func() { ended = *d })
	if ended.tooBig {
		return wire.Errorf(wire.CodeTooLarge, "the download is over %d MiB", maxDownload>>20)
	}
	data, err := os.ReadFile(d.path())
	if err != nil || ended.state != cdpbrowser.DownloadProgressStateCompleted {
		return wire.Errorf("unreachable", "the download failed")
	}
	if err := write(data); err != nil {
		return err
	}
	d.set.locked(func() { d.saved = true })
	return os.Remove(d.path())
}

// UnsavedDownload returns the latest download, or nil if there is none, it has been saved, or the current tab
// has gone to a file since.
func (s *Set) UnsavedDownload() *Download {
	s.mu.Lock()
	defer s.mu.Unlock()
	var since time.Time
	if t := s.current; t != nil && t.file != "" {
		since = t.committed
	}
	if d := s.downloadSince(since); d != nil && !d.saved {
		return d
	}
	return nil
}

func (s *Set) acceptDownloads(accept bool) devtools.Ack {
	params := cdpbrowser.SetDownloadBehaviorParams{Behavior: cdpbrowser.SetDownloadBehaviorBehaviorDefault}
	if accept {
		params = cdpbrowser.SetDownloadBehaviorParams{Behavior: cdpbrowser.SetDownloadBehaviorBehaviorAllowAndName, DownloadPath: s.options.DownloadDir, EventsEnabled: new(true)}
	}
	return devtools.Send(s.conn.Browser(), cdpbrowser.SetDownloadBehavior, params)
}

func (s *Set) onDownload(e devtools.Event) {
	cancel := func(d *Download) {
		devtools.Send(e.Session, cdpbrowser.CancelDownload, cdpbrowser.CancelDownloadParams{GUID: d.id})
	}
	if begun, ok := devtools.As(e, cdpbrowser.DownloadWillBegin); ok {
		if len(s.downloads) == maxDownloads {
			cancel(s.downloads[0])
			_ = os.Remove(s.downloads[0].path()) // it is not there if it was saved
			s.downloads = s.downloads[1:]
		}
		s.changed = time.Now()
		s.downloads = append(s.downloads, &Download{Name: begun.SuggestedFilename, set: s, id: begun.GUID, began: s.changed})
	}
	if progress, ok := devtools.As(e, cdpbrowser.DownloadProgress); ok {
		if i := slices.IndexFunc(s.downloads, func(d *Download) bool { return d.id == progress.GUID }); i >= 0 {
			d := s.downloads[i]
			d.state = progress.State
			d.tooBig = d.tooBig || max(progress.TotalBytes, progress.ReceivedBytes) > maxDownload
			if d.tooBig {
				cancel(d)
			}
		}
	}
}

// downloadSince returns the latest download, if it began after t.
func (s *Set) downloadSince(t time.Time) *Download {
	if n := len(s.downloads); n > 0 && s.downloads[n-1].began.After(t) {
		return s.downloads[n-1]
	}
	return nil
}
