package tool

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/syl-tools/syl/lib/internal/keeper"
	"github.com/syl-tools/syl/lib/internal/paths"
	"github.com/syl-tools/syl/lib/sys/dirs"
)

// Sandboxed reports whether the caller is a model whose task has a sandbox, and so is held to its rules.
func (c *Call) Sandboxed() bool { return c.call.Paths.Sandboxed() }

// Path treats a path as a field tagged path is treated. It is for one that a driver puts together
// itself, such as a download's.
func (c *Call) Path(path string) (string, error) { return c.call.Paths.Resolve(path, false) }

// WriteFile saves what an op made at a path that came from a path field, whole or not at all. A model may
// create a file this way, but not replace one: nobody was asked about that.
func (c *Call) WriteFile(path string, data []byte) error {
	return c.call.Paths.WriteFile(c, path, data)
}

// Root returns a path that came from a path field as a name below a root, which for a model is its
// workspace. A link that a sandboxed command has put in the path since it was checked then leads nowhere.
func (c *Call) Root(path string) (root *os.Root, name string, err error) {
	return c.call.Paths.Root(path)
}

// Confine returns a function that gives the real path of a file that a page may be shown, whoever the
// caller is: one under a model's workspace or else the working folder, or under one of more, and never
// in syl's own folders. The function may outlive the call.
func (c *Call) Confine(more []string) func(path string) (string, error) {
	return c.call.Paths.Confine(more)
}

// WriteRisk is that of writing a file at a path that came from a path field. A model whose commands have a
// sandbox may write what they may, and a person is asked about anything else.
func (c *Call) WriteRisk(path string) Risk {
	sandboxed, whyAsk := c.call.Paths.AssessWrite(c, path)
	risk := Risk{OnHost: true, Class: "mutating", Sandboxed: sandboxed}
	if whyAsk != "" {
		risk.Ask, risk.Reasons = true, []string{whyAsk}
	}
	return risk
}

// BeginWrite checks a model's path once more, and keeps the task's commands from changing what it means
// until done is called.
func (c *Call) BeginWrite(path string) (done func(), err error) {
	return c.call.Paths.BeginWrite(c, path)
}

// maxFrames bounds a session's pictures, as the runtime folder is usually memory.
const maxFrames = 64

// SaveFrame writes a picture, with an extension such as ".png", to a private file for a result's
// image field. The file goes when the session ends, or after 64 newer ones.
func (c *Call) SaveFrame(data []byte, extension string) (string, error) {
	home, err := dirs.Private(dirs.Runtime(), "")
	if err != nil {
		return "", err
	}
	if c.call.Server != nil {
		home = c.call.Server.Dir()
	} else if record, open := keeper.Lookup(c.call.Request.Key()); open {
		home = record.Dir()
	}
	dir := filepath.Join(home, paths.FramesDir)
	if c.Watching() { // apart, so as to push out no picture that a caller still needs
		dir += "-watched"
	}
	if err := os.Mkdir(dir, 0o700); err != nil && !os.IsExist(err) {
		return "", err
	}
	frames, _ := os.ReadDir(dir)
	for _, old := range frames[:max(0, len(frames)-maxFrames+1)] {
		_ = os.Remove(filepath.Join(dir, old.Name()))
	}
	path := filepath.Join(dir, fmt.Sprintf("%x%s", time.Now().UnixNano(), extension))
	return path, os.WriteFile(path, data, 0o600)
}
