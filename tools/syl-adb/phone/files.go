package phone

import (
	"context"
	"crypto/rand"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/guest"
	"github.com/syl-tools/syl/tools/syl-adb/adb"
)

// maxPull bounds a file that is pulled.
const maxPull = 512 << 20

func checkRemote(name string) error {
	if !path.IsAbs(name) || len(name) > adb.MaxPath || strings.ContainsRune(name, 0) {
		return fmt.Errorf("remote must be an absolute path of at most %d bytes, such as /sdcard/Download/a.txt", adb.MaxPath)
	}
	return nil
}

// PushRequest copies a file to the device.
type PushRequest struct {
	OnDevice
	Local  string `json:"local" syl:"arg,required,path" help:"The file here"`
	Remote string `json:"remote" syl:"arg,required,log" help:"The file on the device, or a folder with / at its end"`
}

// Validate names the file in a folder.
func (r *PushRequest) Validate() error {
	if strings.HasSuffix(r.Remote, "/") {
		r.Remote += filepath.Base(r.Local)
	}
	return checkRemote(r.Remote)
}

// Push copies a file to the device.
func (p *Phone) Push(c *tool.Call, r *PushRequest) (*guest.Transferred, error) {
	file, info, err := guest.Open(c, r.Local)
	if err == nil {
		defer file.Close()
		err = p.push(c, file, info.Mode(), r.Remote)
	}
	if c.Observe(); err != nil {
		return &guest.Transferred{}, err
	}
	return &guest.Transferred{Effect: wire.EffectVerified, Path: r.Remote, Bytes: info.Size()}, nil
}

// push writes beside the target and then renames, as the file service deletes a file before it replaces it.
func (p *Phone) push(c *tool.Call, content io.Reader, mode fs.FileMode, remote string) error {
	if out, err := p.read(c, words("test", "-d", remote)); err != nil {
		return err
	} else if out.code == 0 {
		return wire.Errorf(wire.CodeInvalid, "%s is a folder", remote).WithHint("end it with / to put the file inside")
	}
	partial, sum := path.Join(path.Dir(remote), "syl-"+rand.Text()[:10]+"-"+path.Base(remote)), sha1.New()
	if err := p.device().Send(c, io.TeeReader(content, sum), partial, mode, c.Dispatch); err != nil {
		if _, refused := errors.AsType[adb.Refusal](err); refused {
			return tool.Proven(err)
		}
		return err
	}
	out, err := p.change(c, fmt.Sprintf(`case $(sha1sum <%[1]s) in %[3]x*) mv -f %[1]s %[2]s && exit;; *) echo it arrived damaged;; esac; rm -f %[1]s; exit 1`,
		words(partial), words(remote), sum.Sum(nil)))
	if err == nil && out.code != 0 {
		return tool.Proven(out.refusal("push"))
	}
	return err
}

// PullRequest copies a file from the device.
type PullRequest struct {
	OnDevice
	Remote string `json:"remote" syl:"arg,required,log" help:"The file on the device"`
	Local  string `json:"local" syl:"arg,required,path" help:"The file to write here"`
}

// Validate checks the remote path.
func (r *PullRequest) Validate() error { return checkRemote(r.Remote) }

// Assess says that the device stays as it is.
func (r *PullRequest) Assess(c *tool.Call) (tool.Risk, error) {
	risk, err := r.OnDevice.Assess(c)
	risk.ReadOnly = true
	return risk, err
}

func (p *Phone) pull(ctx context.Context, remote string) ([]byte, error) {
	var content bounded
	err := retrying(ctx, func() error {
		content = bounded{limit: maxPull}
		return p.device().Receive(ctx, remote, &content)
	})
	return content.data, err
}

// Pull copies a file from the device.
func (p *Phone) Pull(c *tool.Call, r *PullRequest) (*guest.Transferred, error) {
	content, err := p.pull(c, r.Remote)
	if err != nil {
		return nil, err
	}
	return guest.Keep(c, r.Local, content)
}
