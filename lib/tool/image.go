package tool

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/internal/jsonobj"
	"github.com/syl-tools/syl/lib/internal/keeper"
	"github.com/syl-tools/syl/lib/sys/dirs"
	"github.com/syl-tools/syl/lib/wire"
)

const (
	framesDir = "frames"
	// maxFrames bounds a session's pictures, as the runtime folder is usually memory.
	maxFrames = 64
)

// SaveFrame writes a picture, with an extension such as ".png", to a private file for a result's
// image field. The file goes when the session ends, or after 64 newer ones.
func (c *Call) SaveFrame(data []byte, extension string) (string, error) {
	home, err := dirs.Private(dirs.Runtime(), "")
	if err != nil {
		return "", err
	}
	if c.session != nil {
		home = c.session.Dir()
	} else if record, open := keeper.Lookup(c.request.key()); open {
		home = record.Dir()
	}
	dir := filepath.Join(home, framesDir)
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

// deliverImage does what out and inline ask, with the caller's own rights.
func (g *guard) deliverImage(result *wire.Result) error {
	r, image := g.request, gjson.GetBytes(result.Fields, "image").Str
	if image == "" && r.Out != "" {
		return wire.Errorf(wire.CodeInvalid, "out was given, but this request makes no picture")
	}
	if image == "" || (r.Out == "" && !r.Inline) {
		return nil
	}
	data, err := os.ReadFile(image)
	if err != nil {
		return err
	}
	if r.Inline {
		encoded, _ := wire.Marshal(data)
		result.Fields = jsonobj.Add(result.Fields, "image_base64", encoded)
	}
	if r.Out == "" {
		return nil
	}
	if err := g.WriteFile(r.Out, data); err != nil {
		return err
	}
	kept, _ := wire.Marshal(r.Out)
	result.Fields = jsonobj.Set(result.Fields, "image", kept)
	return nil
}
