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
	"github.com/syl-tools/syl/tools/internal/leftover"
)

const (
	maxFile = 256 << 20
	maxPath = 4000
	// chunk is how much of a file goes in one message. libvirt stalls on one that overfills its socket.
	chunk = 48 << 10
	// discardWait bounds the removal of a partial copy, as the agent may be gone.
	discardWait = 5 * time.Second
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

// script runs a line of syl's own in the guest's sh, and returns what it printed.
func (v *VM) script(ctx context.Context, line string, args ...string) (string, error) {
	end, err := v.spawn(ctx, append([]string{"/bin/sh", "-c", line, "push"}, args...))
	if err == nil && end.code() != 0 {
		err = wire.Errorf(wire.CodeRefused, "%.400s", strings.ToValidUTF8(string(bytes.TrimSpace(end.Stderr)), "?"))
	}
	return string(end.Stdout), err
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

// resolveScript prints the path that $1 leads to through any links, which need not exist yet.
const resolveScript = `file=$1 links=0
while [ -h "$file" ]; do
	[ $((links += 1)) -le 16 ] || { echo "$1 is a loop of links" >&2; exit 1; }
	to=$(readlink "$file" && echo .) || exit
	to=${to%?.}
	case $to in /*) file=$to;; *) file=${file%/*}/$to;; esac
done
[ -f "$file" ] || [ ! -e "$file" ] || { echo "$1 is no regular file; a folder needs / at its end" >&2; exit 1; }
printf %s "$file"`

// installScript renames the copy $1 to $2 if its checksum is $3. It gets the owner and mode of any old file, and else the mode $4.
const installScript = `case $(sha256sum <"$1") in "$3"*) ;; *) echo it arrived damaged >&2; exit 1;; esac
mode=$4
if [ -e "$2" ]; then
	old=$(stat -c '%u:%g %a' "$2" 2>/dev/null || stat -f '%u:%g %Mp%Lp' "$2") && chown "${old% *}" "$1" || exit
	mode=${old#* }
	chcon --reference="$2" "$1" 2>/dev/null
fi
chmod "$mode" "$1" && { ! command -v sync >/dev/null || sync "$1"; } && mv -f "$1" "$2"`

// Push writes beside the target, and renames the copy once its checksum is right, so that a broken transfer
// replaces nothing. Only a lost answer to that last step is in doubt.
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
	v.tidy(c)
	target, err := v.script(c, resolveScript, r.Remote)
	if err == nil {
		err = c.Dispatch()
	}
	if err != nil {
		return nil, err
	}
	c.Observe()
	folder, _ := path.Split(target) // not cleaned, as ".." after a link is the guest's to follow
	partial, sum := folder+".syl-"+rand.Text()[:10], sha256.New()
	note, err := v.leftovers(c).Begin(partial)
	if err != nil {
		return &guest.Transferred{}, tool.Proven(err)
	}
	// The copy is made by the shell, as the agent would let every user write it.
	if _, err = v.script(c, `umask 077; : >"$1"`, partial); err == nil {
		err = v.write(c, partial, io.TeeReader(file, sum))
	}
	err = tool.Proven(err) // the target has not been touched yet
	if err == nil {
		_, err = v.script(c, installScript, partial, target, fmt.Sprintf("%x", sum.Sum(nil)), fmt.Sprintf("%o", info.Mode().Perm()))
	}
	gone := err == nil || v.discard(c, partial)
	note.End(gone)
	if !gone {
		c.Cleanup(fmt.Errorf("%q may be left in the guest; the next push or reconcile removes it", partial))
	}
	if err != nil {
		return &guest.Transferred{}, fileError(err)
	}
	return &guest.Transferred{Effect: wire.EffectVerified, Path: r.Remote, Bytes: info.Size()}, nil
}

// leftovers lists the machine's partial copies. Those of a disposable one end with its session.
func (v *VM) leftovers(c *tool.Call) leftover.List {
	identity := v.identity.Load()
	if identity.Disposable {
		return leftover.Of(v.session.Dir(), identity.Resource)
	}
	return leftover.Of(c.StateRoot(), identity.Resource)
}

// discard removes a partial copy, even just after the request has ended, and reports whether it is gone.
func (v *VM) discard(c *tool.Call, name string) bool {
	limit, ctx := discardWait, context.Context(c)
	if c.Err() != nil {
		limit, ctx = time.Second, context.WithoutCancel(c) // a keeper must answer soon after the end
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := v.Greet(ctx)
	if err == nil {
		_, err = v.script(ctx, `rm -f "$1"`, name)
	}
	return err == nil
}

// tidy removes what broken transfers left, and gives up at the first that it cannot.
func (v *VM) tidy(c *tool.Call) {
	able := true
	v.leftovers(c).Sweep(func(name string) bool {
		able = able && v.discard(c, name)
		return able
	})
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
