package windows

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/control"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

// Stop waits until the session has ended, and says what became of the files in its home.
var Stop = tool.Local(tool.Spec{
	Name: "stop", Kind: wire.Control, Closes: true,
	Summary: "End a private desktop and its apps, and say where the files in its home were moved; or let go of the real one.",
}, stop)

// maxNamed is how many saved files a result names.
const maxNamed = 20

// Stopped is the result of Stop.
type Stopped struct {
	tool.Closed
	// Saved is the folder that now has the files that apps left in the desktop's home.
	Saved string `json:"saved,omitempty"`
	Text  string `json:"text,omitempty"`
}

func stop(c *tool.Call, r *tool.None) (*Stopped, error) {
	_, name, _ := c.Subject()
	before := control.SavedFolders(name)
	closed, err := tool.Close(c, r)
	if err != nil {
		return nil, err
	}
	stopped := &Stopped{Closed: *closed}
	for _, folder := range control.SavedFolders(name) {
		if !slices.Contains(before, folder) {
			stopped.Saved, stopped.Text = folder, fmt.Sprintf("Files from the desktop's home were moved to %s: %s", folder, fileNames(folder))
		}
	}
	return stopped, nil
}

func fileNames(folder string) string {
	var names []string
	_ = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, path)
		}
		return nil
	})
	if more := len(names) - maxNamed; more > 0 {
		names = append(names[:maxNamed], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}
