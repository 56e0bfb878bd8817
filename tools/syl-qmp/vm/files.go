package vm

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/guest"
	"github.com/syl-tools/syl/tools/internal/hostcmd"
)

const (
	maxFile = 256 << 20
	maxPath = 4000
	// chunk is how much of a file goes in one message. libvirt stalls on one that overfills its socket.
	chunk = 48 << 10
)

var errTooLarge = wire.Errorf(wire.CodeTooLarge, "a file has at most %d MiB", maxFile>>20)

// fileError gives the shared code to the refusals that have one.
func fileError(err error) error {
	switch {
	case !wire.HasCode(err, wire.CodeRefused):
		return err
	case strings.Contains(err.Error(), "No such file") || strings.Contains(err.Error(), "nonexistent directory"):
		return tool.Proven(wire.Errorf(wire.CodeNotFound, "%v", err))
	}
	return tool.Proven(err)
}

// access is a request about an open file.
type access struct {
	Handle int    `json:"handle"`
	Count  int    `json:"count,omitempty"`
	Data   []byte `json:"buf-b64,omitempty"`
}

// withFile uses a file in the guest, and closes it even after a cancel: the agent would keep it open for good.
func (v *VM) withFile(c *tool.Call, name, mode string, use func(handle int) error) error {
	var handle int
	if err := v.Agent(c, "guest-file-open", struct {
		Path string `json:"path"`
		Mode string `json:"mode"`
	}{name, mode}, &handle); err != nil {
		return err
	}
	if err := use(handle); err != nil {
		briefly, cancel := context.WithTimeout(context.WithoutCancel(c), time.Second/2)
		defer cancel()
		_ = v.Agent(briefly, "guest-file-close", access{Handle: handle}, nil) // the first error is the one that counts
		return err
	}
	return v.Agent(c, "guest-file-close", access{Handle: handle}, nil)
}

// PushRequest copies a file to the guest.
type PushRequest struct {
	Local  string `json:"local" syl:"arg,required,path" help:"The file here"`
	Remote string `json:"remote" syl:"arg,required,log" help:"The file in the guest, or a folder with / at its end"`
}

// Validate names the file in a folder.
func (r *PushRequest) Validate() error {
	if strings.HasSuffix(r.Remote, "/") {
		r.Remote += filepath.Base(r.Local)
	}
	if !path.IsAbs(r.Remote) || len(r.Remote) > maxPath || strings.ContainsRune(r.Remote, 0) {
		return fmt.Errorf("remote must be an absolute path of a Unix guest, of at most %d bytes", maxPath)
	}
	return nil
}

// Assess tells policy what a copy would be as a command.
func (r *PushRequest) Assess(c *tool.Call) (tool.Risk, error) {
	risk, err := OnVM{}.Assess(c)
	risk = (&guest.Command{Line: hostcmd.Line(nil, []string{"tee", r.Remote})}).Classify(risk)
	risk.ReadOnly = false
	return risk, err
}

// script runs a line of syl's own in the guest's sh.
func (v *VM) script(c *tool.Call, line string, args ...string) error {
	end, err := v.execute(c, append([]string{"/bin/sh", "-c", line, "push"}, args...)...)
	if err == nil && end.code() != 0 {
		return wire.Errorf(wire.CodeRefused, "%.400s", strings.ToValidUTF8(string(bytes.TrimSpace(end.Stderr)), "?"))
	}
	return err
}

func (v *VM) write(c *tool.Call, name string, content io.Reader) error {
	return v.withFile(c, name, "wb", func(handle int) error {
		for data := make([]byte, chunk); ; {
			n, err := content.Read(data)
			if errors.Is(err, io.EOF) {
				return nil
			} else if err == nil {
				err = v.Agent(c, "guest-file-write", access{Handle: handle, Data: data[:n]}, nil)
			}
			if err != nil {
				return err
			}
		}
	})
}

// Push writes beside the target, and renames the copy once its checksum is right, so that a broken transfer
// replaces nothing. The copy is made by the shell, as the agent would let every user write it.
func (v *VM) Push(c *tool.Call, r *PushRequest) (*guest.Transferred, error) {
	file, info, err := guest.Open(c, r.Local)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info.Size() > maxFile {
		return nil, errTooLarge
	}
	if err := v.reachAgent(c); err != nil {
		return nil, err
	}
	c.Observe()
	partial, sum := path.Join(path.Dir(r.Remote), ".syl-"+rand.Text()[:10]), sha256.New()
	const prepare = `[ -f "$2" ] || [ ! -e "$2" ] || { echo "$2 is no regular file; a folder needs / at its end" >&2; exit 1; }; umask 077; : >"$1"`
	if err := v.script(c, prepare, partial, r.Remote); err != nil {
		return &guest.Transferred{}, fileError(err)
	}
	if err = v.write(c, partial, io.TeeReader(file, sum)); err == nil {
		const install = `case $(sha256sum <"$1") in "$3"*) chmod "$4" "$1" && mv -f "$1" "$2";; *) echo it arrived damaged >&2; exit 1;; esac`
		err = v.script(c, install, partial, r.Remote, fmt.Sprintf("%x", sum.Sum(nil)), fmt.Sprintf("%o", info.Mode().Perm()))
	}
	if wire.HasCode(err, wire.CodeRefused) {
		c.Cleanup(v.script(c, `rm -f "$1"`, partial))
	}
	if err != nil {
		return &guest.Transferred{}, fileError(err)
	}
	return &guest.Transferred{Effect: wire.EffectVerified, Path: r.Remote, Bytes: info.Size()}, nil
}

// PullRequest copies a file from the guest.
type PullRequest struct {
	Remote string `json:"remote" syl:"arg,required,log" help:"The file in the guest"`
	Local  string `json:"local" syl:"arg,required,path" help:"The file to write here"`
}

// Validate checks the remote path.
func (r *PullRequest) Validate() error {
	if r.Remote == "" || len(r.Remote) > maxPath || strings.ContainsRune(r.Remote, 0) {
		return fmt.Errorf("remote must be a path of at most %d bytes", maxPath)
	}
	return nil
}

// Assess tells policy what a copy would be as a command.
func (r *PullRequest) Assess(c *tool.Call) (tool.Risk, error) {
	risk, err := OnVM{}.Assess(c)
	risk = (&guest.Command{Line: hostcmd.Line(nil, []string{"cat", "--", r.Remote})}).Classify(risk)
	risk.ReadOnly = true
	return risk, err
}

// Pull copies a file from the guest.
func (v *VM) Pull(c *tool.Call, r *PullRequest) (*guest.Transferred, error) {
	if err := v.reachAgent(c); err != nil {
		return nil, err
	}
	var content []byte
	err := v.withFile(c, r.Remote, "rb", func(handle int) error {
		for len(content) <= maxFile {
			var part struct {
				access
				EOF bool
			}
			err := v.Agent(c, "guest-file-read", access{Handle: handle, Count: chunk}, &part)
			if content = append(content, part.Data...); err != nil || part.EOF {
				return err
			} else if len(part.Data) == 0 {
				return wire.Errorf(wire.CodeInvalid, "%s is not a regular file", r.Remote)
			}
		}
		return errTooLarge
	})
	if err != nil {
		return nil, fileError(err)
	}
	return guest.Keep(c, r.Local, content)
}
