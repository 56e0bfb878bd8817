package gnome

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/syl-tools/syl/lib/wire"
)

const (
	// UUID names the extension.
	UUID = "syl@syl-tools"
	// Remedy is how to get it.
	Remedy = "run syl-desktop install-extension, and log in again"

	oldest, firstModular = 43, 45
	// ahead is how many later versions of the shell the extension offers to run on.
	ahead = 6
)

//go:embed extension/*.js
var sources embed.FS

// Version returns the major version of the installed GNOME Shell.
func Version(ctx context.Context) (major int, err error) {
	said, err := exec.CommandContext(ctx, "gnome-shell", "--version").Output()
	if _, unread := fmt.Sscanf(string(said), "GNOME Shell %d", &major); err != nil || unread != nil {
		return 0, wire.Errorf(wire.CodeUnavailable, "gnome-shell is not installed")
	}
	if major < oldest {
		return 0, wire.Errorf(wire.CodeUnavailable, "this is GNOME %d, and the extension needs %d or later", major, oldest)
	}
	return major, nil
}

// Install writes the extension for a version of the shell under a data folder, and returns its own folder.
func Install(dataDir string, version int) (string, error) {
	entry, first, last := "extension43.js", oldest, firstModular-1
	if version >= firstModular {
		entry = "extension45.js"
		first = firstModular
		last = version + ahead
	}
	metadata := struct {
		UUID        string   `json:"uuid"`
		Name        string   `json:"name"`
		Description string   `json:"description"`
		Versions    []string `json:"shell-version"`
	}{UUID: UUID, Name: "syl", Description: "Lets syl see the screen and arrange windows, and lets you stop it."}
	for v := first; v <= last; v++ {
		metadata.Versions = append(metadata.Versions, strconv.Itoa(v))
	}
	files := map[string][]byte{}
	files["metadata.json"], _ = json.Marshal(metadata)
	files["extension.js"], _ = sources.ReadFile("extension/" + entry)
	files["service.js"], _ = sources.ReadFile("extension/service.js")
	dir := filepath.Join(dataDir, "gnome-shell", "extensions", UUID)
	err := os.MkdirAll(dir, 0o755)
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), content, 0o644))
	}
	return dir, err
}
