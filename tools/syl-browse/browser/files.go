package browser

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

const (
	// maxDownload and maxDownloads bound what waits in the runtime folder, which is usually memory.
	maxDownload  = 256 << 20
	maxDownloads = 8
	// chooserWait is how long a click gets to ask for a file.
	chooserWait = 3 * time.Second
)

// UploadRequest gives files to a page.
type UploadRequest struct {
	Target
	Files []string `json:"files" syl:"arg,required,log"`
	folders
	patient
}

// Assess refuses files that are missing or not allowed.
func (r *UploadRequest) Assess(c *tool.Call) (tool.Risk, error) {
	r.inherit()
	for i, given := range r.Files {
		path, err := c.Confine(r.Folders)(given)
		if err != nil {
			return tool.Risk{}, err
		}
		info, err := os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) {
			return tool.Risk{}, wire.Errorf(wire.CodeNotFound, "there is no file %s", given)
		}
		if err != nil || !info.Mode().IsRegular() {
			return tool.Risk{}, wire.Errorf(wire.CodeInvalid, "%s is not a plain file", given)
		}
		file, err := os.Open(path)
		if err != nil {
			return tool.Risk{}, wire.Errorf(wire.CodeDenied, "%s cannot be read", given)
		}
		r.Files[i], _ = path, file.Close()
	}
	return assess(c, r.Ref)
}

// Upload gives files to a file input, or to the chooser that clicking an element opens.
func (b *Browser) Upload(c *tool.Call, r *UploadRequest) (*Shown, error) {
	for i := 0; c.FromModel() && i < len(r.Files); i++ {
		var err error
		if r.Files[i], err = b.pin(r.Files[i]); err != nil {
			return nil, err
		}
	}
	return b.act(c, r.afterwards, func(a *action) error {
		f, err := a.fieldOf(r.Ref)
		switch {
		case err != nil:
			return err
		case f.Kind != "file":
			return a.uploadByChooser(f.element, r)
		case f.Disabled:
			return wire.Errorf(ui.CodeDisabled, "%s is disabled", f.ref)
		case len(r.Files) > 1 && !f.Multiple:
			return wire.Errorf(wire.CodeInvalid, "%s takes one file", f.ref)
		}
		object, release, err := f.doc.handle(a.ctx, f.id)
		if err != nil {
			return err
		}
		defer release()
		if err := a.baseline(); err != nil {
			return err
		}
		if err := a.dispatch(); err != nil {
			return err
		}
		if err := devtools.Send(f.doc.session, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: r.Files, ObjectID: object}).Err(a.ctx); err != nil {
			return delivered(err)
		}
		names := make([]string, len(r.Files))
		for i, path := range r.Files {
			names[i] = filepath.Base(path)
		}
		return a.readBack(f.element, "hasFiles", names)
	})
}

func (a *action) uploadByChooser(e element, r *UploadRequest) error {
	if !a.headless() {
		devtools.Send(e.doc.session, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: true})
		defer devtools.Send(e.doc.session, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{})
	}
	if err := a.click(e, r.Patience); err != nil {
		return err
	}
	var chooser *fileChooser
	asked, err := a.await(a.ctx, chooserWait, func() bool {
		chooser, a.chooser = a.chooser, nil
		return chooser != nil
	})
	switch {
	case err != nil && !errors.Is(err, errDialog):
		return err
	case !asked:
		return tool.Proven(wire.Errorf(wire.CodeInvalid, "%s was clicked, but asked for no file", e.ref))
	case len(r.Files) > 1 && chooser.Mode != page.FileChooserOpenedModeSelectMultiple:
		return tool.Proven(wire.Errorf(wire.CodeInvalid, "%s takes one file", e.ref))
	}
	a.certain = wire.EffectUnknown
	return delivered(devtools.Send(chooser.session, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: r.Files, BackendNodeID: chooser.BackendNodeID}).Err(a.ctx))
}

// download is a file that the browser keeps in the session's folder, under its id, until it is saved.
type download struct {
	id, name      string
	began         time.Time
	state         cdpbrowser.DownloadProgressState
	tooBig, saved bool
}

func (b *Browser) downloadDir() string { return filepath.Join(b.session.Dir(), "downloads") }

func (b *Browser) acceptDownloads(accept bool) devtools.Ack {
	params := cdpbrowser.SetDownloadBehaviorParams{Behavior: cdpbrowser.SetDownloadBehaviorBehaviorDefault}
	if accept {
		params = cdpbrowser.SetDownloadBehaviorParams{Behavior: cdpbrowser.SetDownloadBehaviorBehaviorAllowAndName, DownloadPath: b.downloadDir(), EventsEnabled: new(true)}
	}
	return devtools.Send(b.conn.Browser(), cdpbrowser.SetDownloadBehavior, params)
}

func (b *Browser) onDownload(e devtools.Event) {
	cancel := func(d *download) {
		devtools.Send(e.Session, cdpbrowser.CancelDownload, cdpbrowser.CancelDownloadParams{GUID: d.id})
	}
	if begun, ok := devtools.As(e, cdpbrowser.DownloadWillBegin); ok {
		if len(b.downloads) == maxDownloads {
			cancel(b.downloads[0])
			_ = os.Remove(filepath.Join(b.downloadDir(), b.downloads[0].id)) // it is not there if it was saved
			b.downloads = b.downloads[1:]
		}
		b.active = time.Now()
		b.downloads = append(b.downloads, &download{id: begun.GUID, name: begun.SuggestedFilename, began: b.active})
	}
	if progress, ok := devtools.As(e, cdpbrowser.DownloadProgress); ok {
		if i := slices.IndexFunc(b.downloads, func(d *download) bool { return d.id == progress.GUID }); i >= 0 {
			d := b.downloads[i]
			if d.state, d.tooBig = progress.State, d.tooBig || max(progress.TotalBytes, progress.ReceivedBytes) > maxDownload; d.tooBig {
				cancel(d)
			}
		}
	}
}

// downloadSince returns the latest download, if it began after t.
func (b *Browser) downloadSince(t time.Time) *download {
	if n := len(b.downloads); n > 0 && b.downloads[n-1].began.After(t) {
		return b.downloads[n-1]
	}
	return nil
}

// DownloadRequest saves a file.
type DownloadRequest struct {
	Ref  string `json:"ref" syl:"arg,log" help:"To click; omit for the last one"`
	Path string `json:"path" syl:"arg,path"`
	patient
}

// Assess gives the origin of the element's own frame.
func (r *DownloadRequest) Assess(c *tool.Call) (tool.Risk, error) { return assess(c, r.Ref) }

// Download waits for a download to finish, and saves it.
func (b *Browser) Download(c *tool.Call, r *DownloadRequest) (*Shown, error) {
	var path string
	s, err := b.act(c, r.afterwards, func(a *action) error {
		d, err := a.startDownload(r)
		if a.process == nil {
			defer a.acceptDownloads(false)
		}
		if err != nil {
			return err
		}
		if _, err := a.await(c, forever, func() bool {
			return d.state == cdpbrowser.DownloadProgressStateCompleted || d.state == cdpbrowser.DownloadProgressStateCanceled
		}); err != nil {
			return err
		}
		if path, err = a.saveDownload(d, cmp.Or(r.Path, c.Dir())); err == nil {
			a.certain = wire.EffectVerified
		}
		return tool.Proven(err)
	})
	if s != nil && err == nil {
		s.Path = path
	}
	return s, err
}

func (a *action) startDownload(r *DownloadRequest) (d *download, err error) {
	if r.Ref == "" {
		if a.locked(func() { d = a.downloadSince(time.Time{}) }); d == nil || d.saved {
			return nil, wire.Errorf(wire.CodeNotFound, "no download is waiting to be saved")
		}
		return d, a.dispatch()
	}
	e, err := a.resolve(r.Ref)
	if err == nil && a.process == nil {
		err = a.acceptDownloads(true).Err(a.ctx)
	}
	if err == nil {
		err = a.click(e, r.Patience)
	}
	if err != nil {
		return nil, err
	}
	// A page that loads instead, such as an error's, is proof enough that no file is coming.
	var instead error
	_, err = a.await(a.ctx, forever, func() bool {
		if d, instead = a.downloadSince(a.began), a.navigationError(); a.documents[e.doc.top().id] == nil && a.tab.status >= 400 {
			instead = tool.Proven(wire.Errorf(wire.CodeNotFound, "the server answered %d instead of a file", a.tab.status))
		}
		return d != nil || instead != nil
	})
	if errors.Is(err, errDialog) {
		err = tool.Proven(err)
	}
	return d, cmp.Or(err, instead)
}

func (a *action) saveDownload(d *download, path string) (string, error) {
	if d.tooBig {
		return "", wire.Errorf(wire.CodeTooLarge, "the download is over %d MiB", maxDownload>>20)
	}
	kept := filepath.Join(a.downloadDir(), d.id)
	data, err := os.ReadFile(kept)
	if err != nil || d.state != cdpbrowser.DownloadProgressStateCompleted {
		return "", wire.Errorf("unreachable", "the download failed")
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		// The server chose this name, so it may neither hide a file nor replace one.
		if path, err = a.call.Path(filepath.Join(path, cmp.Or(strings.TrimLeft(filepath.Base(d.name), "."), "download"))); err != nil {
			return "", err
		}
		if _, err := os.Lstat(path); err == nil {
			return "", wire.Errorf(wire.CodeDenied, "%s exists already", path).WithHint("call download again with a path and no ref")
		}
	}
	if err := a.call.WriteFile(path, data); err != nil {
		return "", err
	}
	a.locked(func() { d.saved = true })
	return path, os.Remove(kept)
}
