package interact

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/action"
	"github.com/syl-tools/syl/tools/syl-browse/browser"
	"github.com/syl-tools/syl/tools/syl-browse/locate"
	"github.com/syl-tools/syl/tools/syl-browse/tab"
)

// Download clicks its element as click does, or without one checks that a download is waiting to be saved. It
// waits for the file to arrive whole, and saves it.
var Download = browser.Op(tool.Spec{
	Name: "download", Kind: wire.Action,
	Summary: "Save the download of a click on ref, or else the last.", Example: "syl-browse download e9 report.csv",
}, download)

type downloadRequest struct {
	locate.Target
	Path string `json:"path" syl:"arg,path"`
	action.Waiting
}

// Assess gives the origin of the element's own frame.
func (r *downloadRequest) Assess(c *tool.Call) (tool.Risk, error) {
	return locate.Assess(c, locate.ToAct, &r.Target)
}

func download(b *browser.Browser, c *tool.Call, r *downloadRequest) (*browser.Shown, error) {
	var path string
	shown, err := action.Run(b, c, r.Settling, func(a *action.Action) error {
		defer b.Tabs.ReleaseDownloads()
		d, err := startDownload(a, r)
		if err == nil {
			err = d.Wait(c)
		}
		if err != nil {
			return err
		}
		err = d.Save(func(data []byte) (err error) {
			if path, err = downloadPath(c, cmp.Or(r.Path, c.Dir()), d.Name); err != nil {
				return err
			}
			return c.WriteFile(path, data)
		})
		if err == nil {
			a.Expect.Effect = wire.EffectVerified
		}
		return tool.Proven(err)
	})
	if shown != nil && err == nil {
		shown.Path = path
	}
	return shown, err
}

func startDownload(a *action.Action, r *downloadRequest) (*tab.Download, error) {
	tabs := a.Browser.Tabs
	if !r.Given() {
		d := tabs.UnsavedDownload()
		if d == nil {
			return nil, wire.Errorf(wire.CodeNotFound, "no download is waiting to be saved")
		}
		return d, a.Dispatch()
	}
	e, err := a.Find(r.Target, locate.ToAct, r.Patience)
	if err == nil {
		err = tabs.CaptureDownloads(a.Ctx)
	}
	if err == nil {
		err = a.ClickAsStep(e, r.Patience)
	}
	if err != nil {
		return nil, err
	}
	d, err := a.Watch.AwaitDownload(a.Ctx, a.Tab, e.Doc)
	if errors.Is(err, tab.ErrDialog) {
		err = tool.Proven(err)
	}
	return d, err
}

// downloadPath is the path that was given, or if that is a folder, the suggested name in it. The server chose
// that name, so it may neither hide a file nor replace one.
func downloadPath(c *tool.Call, given, suggested string) (string, error) {
	if info, err := os.Stat(given); err != nil || !info.IsDir() {
		return given, nil //nolint:nilerr // writing it will say what is wrong
	}
	name := cmp.Or(strings.TrimLeft(filepath.Base(suggested), "."), "download")
	path, err := c.Path(filepath.Join(given, name))
	if err != nil {
		return "", err
	}
	if _, err := os.Lstat(path); err == nil {
		return "", wire.Errorf(wire.CodeDenied, "%s exists already", path).WithHint("call download again with a path and no ref")
	}
	return path, nil
}
