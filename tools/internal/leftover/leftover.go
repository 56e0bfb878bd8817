// Package leftover remembers the temporary files that uploads make on other machines, so that a later session can
// remove what a broken or killed one has left.
package leftover

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/syl-tools/syl/lib/sys/atomicfile"
	"github.com/syl-tools/syl/lib/sys/proc"
	"github.com/syl-tools/syl/lib/wire"
)

// List is the notes about one machine.
type List struct{ folder, prefix string }

// Of returns the list for a resource, which is kept below root.
func Of(root, resource string) List {
	return List{filepath.Join(root, "uploads"), fmt.Sprintf("%.8x.", sha256.Sum256([]byte(resource)))}
}

// Note is one temporary file that may exist.
type Note struct {
	V int `json:"v"`
	// Remote is its path, as bytes since that need not be UTF-8.
	Remote []byte `json:"remote"`
	// Owner is the process that is still uploading it, if any.
	Owner proc.ID `json:"owner,omitzero"`

	path string
}

// Begin notes a file before it is made. End must follow.
func (l List) Begin(remote string) (*Note, error) {
	if err := os.MkdirAll(l.folder, 0o700); err != nil {
		return nil, err
	}
	n := &Note{wire.Version, []byte(remote), proc.Self(), filepath.Join(l.folder, l.prefix+rand.Text())}
	return n, n.save()
}

func (n *Note) save() error {
	data, _ := json.Marshal(n) // of plain fields
	return atomicfile.WriteFile(n.path, data, 0o600)
}

// End forgets a file that is gone, and leaves any other to a later sweep. If that cannot be recorded, the note
// stays as it is, and is swept once this process has ended.
func (n *Note) End(gone bool) {
	if gone {
		_ = os.Remove(n.path)
		return
	}
	n.Owner = proc.ID{}
	_ = n.save()
}

// Abandoned returns the notes of the files that nobody is uploading any more.
func (l List) Abandoned() (notes []*Note) {
	entries, _ := os.ReadDir(l.folder) // there is none before the first upload
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), l.prefix) {
			continue
		}
		n := &Note{path: filepath.Join(l.folder, entry.Name())}
		data, err := os.ReadFile(n.path)
		if err == nil && json.Unmarshal(data, n) == nil && n.V == wire.Version && (n.Owner.PID == 0 || !n.Owner.Alive()) {
			notes = append(notes, n)
		}
	}
	return notes
}

// Sweep calls remove for each abandoned file. Remove reports whether the file is gone.
func (l List) Sweep(remove func(remote string) bool) {
	for _, n := range l.Abandoned() {
		if remove(string(n.Remote)) {
			n.End(true)
		}
	}
}
