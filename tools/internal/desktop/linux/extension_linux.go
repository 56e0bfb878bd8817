package linux

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/tools/internal/desktop/linux/gnome"
	"github.com/syl-tools/syl/tools/internal/desktop/linux/login"
	"github.com/syl-tools/syl/tools/internal/desktop/linux/probe"
)

// InstallExtension puts syl's extension of GNOME Shell in the user's data folder, and switches it on for the next login.
func (System) InstallExtension(ctx context.Context, dispatch func() error) (path, next string, err error) {
	version, err := gnome.Version(ctx)
	if err != nil {
		return "", "", err
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", "", err
	}
	if err := dispatch(); err != nil {
		return "", "", err
	}
	path, err = gnome.Install(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), version)
	if err != nil {
		return "", "", tool.Proven(err)
	}
	next = fmt.Sprintf("The extension for GNOME %d is installed. GNOME Shell loads it only at login: log out and in again", version)
	if !enable(ctx, probe.Find(ctx)) {
		next += ", and then run: gnome-extensions enable " + gnome.UUID
	}
	return path, next, nil
}

// enable goes by the setting, since gnome-extensions knows only those that the running shell has loaded.
func enable(ctx context.Context, s login.Session) bool {
	const entry = "'" + gnome.UUID + "'"
	enabled := func() (string, error) {
		list, err := s.Command(ctx, "gsettings", "get", "org.gnome.shell", "enabled-extensions").Output()
		return strings.TrimSpace(string(list)), err
	}
	list, err := enabled()
	if err == nil && !strings.Contains(list, entry) {
		_, others, _ := strings.Cut(list, "[")
		if others != "]" {
			others = ", " + others
		}
		_ = s.Command(ctx, "gsettings", "set", "org.gnome.shell", "enabled-extensions", "["+entry+others).Run() // it is read back
		list, _ = enabled()
	}
	return strings.Contains(list, entry)
}
