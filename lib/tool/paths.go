package tool

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"

	"github.com/syl-tools/syl/lib/internal/field"
	"github.com/syl-tools/syl/lib/internal/keeper"
	"github.com/syl-tools/syl/lib/sys/atomicfile"
	"github.com/syl-tools/syl/lib/sys/dirs"
	"github.com/syl-tools/syl/lib/wire"
)

// resolvePaths rewrites every path field of the request, so that no driver sees one that was not checked.
func (g *guard) resolvePaths() (err error) {
	if g.request.Out != "" {
		if g.request.Out, err = g.resolve(g.request.Out, false); err != nil {
			return err
		}
	}
	return g.resolveIn(g.request.value, field.Field{})
}

func (g *guard) resolveIn(value reflect.Value, f field.Field) error {
	switch value = reflect.Indirect(value); {
	case value.Kind() == reflect.String && f.Path && value.String() != "":
		path, err := g.resolve(value.String(), f.Frame)
		value.SetString(path)
		return err
	case value.Kind() == reflect.Struct:
		for _, member := range field.Of(value.Type()) {
			if err := g.resolveIn(value.FieldByIndex(member.Index), member); err != nil {
				return err
			}
		}
	case value.Kind() == reflect.Slice && (f.Path || value.Type().Elem().Kind() == reflect.Struct):
		for i := range value.Len() {
			if err := g.resolveIn(value.Index(i), f); err != nil {
				return err
			}
		}
	}
	return nil
}

// Path treats a path as a field tagged path is treated. It is for one that a driver puts together
// itself, such as a download's.
func (c *Call) Path(path string) (string, error) { return c.resolve(path, false) }

// WriteFile saves what an op made at a path that came from a path field, whole or not at all. A model may
// create a file this way, but not replace one: nobody was asked about that.
func (c *Call) WriteFile(path string, data []byte) error {
	// In a keeper these would be its own streams, and a pipe would block for ever.
	info, err := os.Stat(path)
	if (err == nil && !info.Mode().IsRegular()) || strings.HasPrefix(path, "/proc/") || strings.HasPrefix(path, "/dev/std") || strings.HasPrefix(path, "/dev/fd/") {
		return wire.Errorf(wire.CodeInvalid, "%s is not a regular file", path).WithHint("name a file")
	}
	done, err := c.BeginWrite(path)
	if err != nil {
		return err
	}
	defer done()
	root, name, err := c.Root(path)
	if err != nil {
		return err
	}
	defer root.Close()
	f, err := atomicfile.New(root, name, 0o600)
	if err == nil {
		finish := f.Replace
		if c.FromModel() {
			finish = f.Create
		}
		err = f.WriteAll(data, finish)
	}
	errno, system := errors.AsType[syscall.Errno](err)
	switch {
	case errors.Is(err, fs.ErrExist):
		return wire.Errorf(wire.CodeDenied, "%s exists already", path).WithHint("choose another name")
	case errors.Is(err, fs.ErrNotExist):
		return wire.Errorf(wire.CodeNotFound, "there is no folder %s", filepath.Dir(path))
	case system:
		return fmt.Errorf("%s was not written: %w", path, errno)
	}
	return err
}

// Root returns a path that came from a path field as a name below a root, which for a model is its
// workspace. A link that a sandboxed command has put in the path since it was checked then leads nowhere.
func (c *Call) Root(path string) (root *os.Root, name string, err error) {
	var top string
	if c.FromModel() {
		top, err = realPath(c.caller.Workspace)
	} else if path, err = realPath(path); err == nil {
		for top = filepath.Dir(path); !exists(top); {
			top = filepath.Dir(top)
		}
	}
	if err == nil {
		name, err = filepath.Rel(top, path)
	}
	if err == nil {
		root, err = os.OpenRoot(top)
	}
	return root, name, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

func (c *Call) resolve(given string, frame bool) (string, error) {
	if strings.ContainsRune(given, 0) {
		return "", wire.Errorf(wire.CodeInvalid, "a path cannot hold a NUL")
	}
	path := absolute(c.caller.Dir, given)
	if !c.FromModel() {
		return path, nil
	}
	path, err := realPath(filepath.Clean(path))
	if err != nil {
		return "", wire.Errorf(wire.CodeDenied, "%s cannot be followed to a place in the workspace", given)
	}
	if frame && inside(path, dirs.Runtime()) && filepath.Base(filepath.Dir(path)) == framesDir {
		return path, nil
	}
	if err := refuseOwn(c.caller, path, given); err != nil {
		return "", err
	}
	if !inside(path, c.caller.Workspace) {
		return "", wire.Errorf(wire.CodeDenied, "%s is outside the workspace", given).WithHint("use a path under %s", c.caller.Workspace)
	}
	return path, nil
}

func refuseOwn(caller keeper.Caller, path, given string) error {
	for _, own := range []string{caller.ConfigDir, caller.StateDir, dirs.Runtime()} {
		if inside(path, own) {
			return wire.Errorf(wire.CodeDenied, "%s is in one of syl's own folders", given)
		}
	}
	return nil
}

// Confine returns a function that gives the real path of a file that a page may be shown, whoever the
// caller is: one under a model's workspace or else the working folder, or under one of more, and never
// in syl's own folders. The function may outlive the call.
func (c *Call) Confine(more []string) func(path string) (string, error) {
	caller, folders := c.caller, append([]string{c.caller.Dir}, more...)
	if c.FromModel() {
		folders[0] = caller.Workspace
	}
	return func(given string) (string, error) {
		path, err := realPath(filepath.Clean(absolute(caller.Dir, given)))
		if err != nil || !slices.ContainsFunc(folders, func(dir string) bool { return inside(path, dir) }) {
			return "", wire.Errorf(wire.CodeDenied, "%s is outside the allowed folders", given).WithHint("use a path under %s", strings.Join(folders, " or "))
		}
		return path, refuseOwn(caller, path, given)
	}
}

// absolute reads ".." as the kernel does: after a link, which the working folder may be, it leads to the
// parent of the link's target.
func absolute(dir, path string) string {
	if !slices.Contains(strings.Split(path, "/"), "..") {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(dir, path)
	}
	if filepath.IsAbs(path) {
		dir = filepath.VolumeName(path) + "/"
	}
	for name := range strings.SplitSeq(path[len(filepath.VolumeName(path)):], "/") {
		if name == ".." {
			target, _ := filepath.EvalSymlinks(dir) // a folder that is not there is no link
			dir = cmp.Or(target, dir)
		}
		dir = filepath.Join(dir, name)
	}
	return dir
}

// realPath follows every link in a path whose end need not exist yet. A dangling link is an error:
// writing through it would create a file wherever it points.
func realPath(path string) (string, error) {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return filepath.EvalSymlinks(path)
	}
	parent, err := realPath(filepath.Dir(path))
	return filepath.Join(parent, filepath.Base(path)), err
}

func inside(path, dir string) bool {
	if dir == "" {
		return false
	}
	if resolved, err := realPath(dir); err == nil {
		dir = resolved
	}
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
