package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"

	"github.com/pkg/sftp"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

// shellFiles reaches the files of a host without SFTP, with programs that even a router's BusyBox has.
type shellFiles struct {
	ctx  context.Context
	conn *Conn
}

// hostError is what a program on the host said as it failed.
type hostError struct {
	code int
	said string
}

func (e hostError) Error() string { return cmp.Or(e.said, fmt.Sprint("exit status ", e.code)) }

func (e hostError) Is(target error) bool {
	ends := func(cause string) bool { return strings.HasSuffix(e.said, cause) }
	return target == fs.ErrNotExist && (ends("No such file or directory") || ends("Not a directory") || ends("No such file")) ||
		target == fs.ErrPermission && (ends("Permission denied") || ends("Operation not permitted"))
}

// script returns code in which $1 and so on are the paths. None of them can pass for an option.
func script(code string, paths ...string) string {
	line := "export LC_ALL=C; unalias -a; unset -f ls cat mv rm; set --"
	for _, name := range paths {
		if !path.IsAbs(name) {
			name = "./" + name
		}
		line += " " + Quote(name)
	}
	return line + "; " + code
}

func (f shellFiles) stream(cmd Command, stdout io.Writer) error {
	const signalled = 128
	stderr := tool.NewOutput(512)
	exit, err := f.conn.Run(f.ctx, cmd, stdout, stderr, func() error { return nil })
	switch {
	case err != nil && f.ctx.Err() != nil:
		return context.Cause(f.ctx) // that the command has ended does not say whether it took effect
	case err != nil:
		return err
	case *exit.Code >= signalled || exit.Unfinished:
		return errors.New("the command was cut short")
	case *exit.Code != 0:
		said, _ := stderr.Text(512)
		return hostError{*exit.Code, strings.TrimSpace(said)}
	}
	return nil
}

// output is a bounded buffer, which a command that was given up may still write to.
type output struct {
	mu   sync.Mutex
	data bytes.Buffer
}

const maxOutput = 32 << 20

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.data.Len() > maxOutput {
		return 0, io.ErrShortWrite
	}
	return o.data.Write(p)
}

func (f shellFiles) run(code string, paths ...string) (string, error) {
	var out output
	if err := f.stream(Command{Line: script(code, paths...)}, &out); err != nil {
		return "", err
	}
	if out.data.Len() > maxOutput {
		return "", wire.Errorf(wire.CodeTooLarge, "the host's answer is over 32 MiB")
	}
	return out.data.String(), nil
}

func (f shellFiles) do(code string, paths ...string) error {
	_, err := f.run(code, paths...)
	return err
}

func (f shellFiles) line(code, name string) (string, error) {
	out, err := f.run(code, name)
	return strings.TrimSuffix(out, "\n"), err
}

func (f shellFiles) Release()                          {}
func (f shellFiles) Mkdir(name string) error           { return f.do(`mkdir "$1"`, name) }
func (f shellFiles) RemoveDirectory(name string) error { return f.do(`rmdir "$1"`, name) }

func (f shellFiles) ReadLink(name string) (string, error) { return f.line(`readlink "$1"`, name) }

func (f shellFiles) RealPath(folder string) (string, error) {
	return f.line(`cd -P "$1" && pwd -P`, folder)
}

// Remove still runs just after the request has ended, to take an upload's temporary file away.
func (f shellFiles) Remove(name string) error {
	if f.ctx.Err() != nil {
		var cancel context.CancelFunc
		f.ctx, cancel = context.WithTimeout(context.WithoutCancel(f.ctx), grace)
		defer cancel()
	}
	return f.do(`rm -f "$1"`, name)
}

// moveScript renames. It refuses what mv would do in another way: enter a folder, or copy between file systems.
const moveScript = `set -- "${1%/}" "${2%/}"
mounted() { df -P "${1%/*}/" 2>/dev/null | sed -n '$s/.*% //p'; }
if [ -d "$2" ]; then echo it is a folder >&2; exit 1; fi
if [ "${1%/*}" != "${2%/*}" ] && [ -d "${2%/*}/" ] && [ "$(mounted "$1")" != "$(mounted "$2")" ]; then echo it is on another file system >&2; exit 1; fi
mv -f "$1" "$2"`

func (f shellFiles) Rename(from, to string) error {
	return f.do(`if [ -e "$2" ] || [ -h "$2" ]; then echo it exists >&2; exit 1; fi; `+moveScript, from, to)
}

func (f shellFiles) replace(from, to string) error { return f.do(moveScript, from, to) }

func (f shellFiles) readAt(name string, offset int64, length int) ([]byte, error) {
	data, err := f.run(fmt.Sprintf(`exec <"$1" && tail -c +%d | head -c %d`, offset+1, length), name)
	return []byte(data), err
}

// The exit codes of uploadScript, apart from those of its programs.
const (
	exitShort = 90 + iota
	exitOwner
)

// uploadScript takes the size, any owner, and the mode, which may depend on $mask. What arrives in part removes itself.
const uploadScript = `file=$1 mask=$(umask) owner=%[2]s; umask 077; set -C; true >"$file" || exit
trap 'rm -f "$file"' EXIT; trap 'exit 129' HUP TERM PIPE
cat >>"$file" || exit
set -f; set -- $(ls -ldn "$file")
[ "$5" = %[1]d ] || exit %[4]d
[ "${owner:-$3:$4}" = "$3:$4" ] || chown $owner "$file" || exit %[5]d
chmod $(printf %%o $((%[3]s))) "$file" || exit
! command -v sync >/dev/null || sync "$file" || exit
trap - EXIT`

func (f shellFiles) upload(t *Transfer, source *os.File, info, old fs.FileInfo, temporary string) error {
	owner, mode := "", fmt.Sprintf("%d & ~$mask", info.Mode().Perm())
	var was *sftp.FileStat
	if old != nil {
		was = old.Sys().(*sftp.FileStat)
		owner, mode = fmt.Sprint(was.UID, ":", was.GID), fmt.Sprint(was.Mode&0o7777)
	}
	sent := &meter{to: io.Discard, total: t.Bytes, progress: t.Progress}
	err := f.stream(Command{
		Line:  script(fmt.Sprintf(uploadScript, t.Bytes, owner, mode, exitShort, exitOwner), temporary),
		input: io.TeeReader(io.NewSectionReader(source, 0, t.Bytes), sent),
	}, io.Discard)
	failure, _ := errors.AsType[hostError](err)
	switch failure.code {
	case exitShort:
		err = t.errNotKept()
	case exitOwner:
		err = errOwner(was)
	}
	return cmp.Or(unchanged(source, info), err)
}

func (f shellFiles) download(t *Transfer, file *os.File, size int64) error {
	// A file in /sys claims a page, whatever it holds.
	const page = 64 << 10
	var fail context.CancelCauseFunc
	f.ctx, fail = context.WithCancelCause(f.ctx)
	defer fail(nil)
	got := &meter{to: file, total: size, progress: t.Progress, fail: fail}
	// A log may grow without end, so a large file is taken at the size that it had.
	code := `cat "$1"`
	if size > page {
		code = fmt.Sprintf(`head -c %d "$1"`, size)
	}
	if err := f.stream(Command{Line: script(code, t.Remote)}, got); err != nil || f.ctx.Err() != nil {
		return cmp.Or(context.Cause(f.ctx), err)
	}
	if t.Bytes = got.done; size > page && t.Bytes < size {
		return t.errShrank()
	}
	return nil
}

// meter reports the progress of what is written through it.
type meter struct {
	to          io.Writer
	done, total int64
	progress    func(done, total int64)
	fail        func(error)
}

func (m *meter) Write(p []byte) (int, error) {
	n, err := m.to.Write(p)
	if err != nil {
		m.fail(local(err))
	}
	m.done += int64(n)
	m.progress(m.done, m.total)
	return n, err
}
