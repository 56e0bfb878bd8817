package headless

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Windows float, so that a new one moves no other, and only a click or a request moves the focus. No key
// is bound: every key reaches the app.
const swayConfig = `xwayland disable
swaybg_command -
swaynag_command -
default_border none
default_floating_border none
floating_minimum_size 1 x 1
for_window [shell=".*"] floating enable
focus_follows_mouse no
focus_on_window_activation focus
mouse_warping none
seat * xcursor_theme blank
`

// The folder's permissions keep other users out; root must be let in by name.
const busConfig = `<busconfig>
<type>%s</type><listen>unix:path=%s</listen><auth>EXTERNAL</auth><servicedir>%s</servicedir>
<policy context="default"><allow user="root"/><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>
<limit name="max_replies_per_connection">100000</limit><limit name="max_match_rules_per_connection">50000</limit>
</busconfig>
`

// Without animations an action has settled as soon as it is drawn.
const (
	gtkSettings   = "[Settings]\ngtk-enable-animations=false\ngtk-cursor-blink=false\ngtk-cursor-theme-name=blank\n"
	gnomeSettings = "[org/gnome/desktop/interface]\nenable-animations=false\ncursor-blink=false\ncursor-theme='blank'\ntoolkit-accessibility=true\n"
)

func (d *Desktop) furnish(shape Shape) error {
	dir := d.dir.Path
	d.Home, d.Display, d.Socket, d.A11y = dir+"/home", dir+"/wayland-1", dir+"/sway", "unix:path="+dir+"/a11y"
	d.outputs = shape.Outputs
	// Nothing else is inherited, so nothing names the user's own display or buses.
	d.Env = []string{
		"PATH=" + cmp.Or(os.Getenv("PATH"), "/usr/local/bin:/usr/bin:/bin"), "LANG=C.UTF-8", "SHELL=/bin/sh", "HOME=" + d.Home, "USER=" + d.User,
		"XDG_RUNTIME_DIR=" + dir, "XDG_SESSION_TYPE=wayland", "XDG_CURRENT_DESKTOP=sway", "WAYLAND_DISPLAY=wayland-1", "SWAYSOCK=" + d.Socket,
		"DBUS_SESSION_BUS_ADDRESS=unix:path=" + dir + "/bus", "DBUS_SYSTEM_BUS_ADDRESS=unix:path=" + dir + "/no-system-bus",
		"AT_SPI_BUS_ADDRESS=" + d.A11y, "ACCESSIBILITY_ENABLED=1", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1",
		"GDK_BACKEND=wayland", "QT_QPA_PLATFORM=wayland", "MOZ_ENABLE_WAYLAND=1", "GSK_RENDERER=cairo", "GSETTINGS_BACKEND=keyfile", "GIO_USE_VFS=local",
		"XCURSOR_THEME=blank", "XCURSOR_PATH=" + d.Home + "/.local/share/icons",
	}
	config := swayConfig + fmt.Sprintf("floating_maximum_size %d x %d\n", int(float64(shape.Size.X)/shape.Scale), int(float64(shape.Size.Y)/shape.Scale))
	for i := range shape.Outputs {
		config += fmt.Sprintf("output HEADLESS-%d resolution %dx%d scale %g position %d 0\nworkspace %[1]d output HEADLESS-%[1]d\n",
			i+1, shape.Size.X, shape.Size.Y, shape.Scale, i*int(float64(shape.Size.X)/shape.Scale))
	}
	err := errors.Join(offerServices(dir+"/services", "services"), offerServices(dir+"/a11y-services", "accessibility-services"), blankCursors(d.Home+"/.local/share/icons/blank/cursors"))
	for name, content := range map[string]string{
		"sway.conf":                              config + "focus output HEADLESS-1\n",
		"bus.conf":                               fmt.Sprintf(busConfig, "session", dir+"/bus", dir+"/services"),
		"a11y.conf":                              fmt.Sprintf(busConfig, "accessibility", dir+"/a11y", dir+"/a11y-services"),
		"home/.config/gtk-3.0/settings.ini":      gtkSettings,
		"home/.config/gtk-4.0/settings.ini":      gtkSettings,
		"home/.config/glib-2.0/settings/keyfile": gnomeSettings,
	} {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
	}
	if err != nil || d.account == nil {
		return err
	}
	return d.handOver()
}

// handOver gives the folder to the desktop's user, the top last: until then that user can change nothing in it.
func (d *Desktop) handOver() error {
	var paths []string
	err := filepath.WalkDir(d.dir.Path, func(path string, _ fs.DirEntry, err error) error {
		paths = append(paths, path)
		return err
	})
	for _, path := range slices.Backward(paths) {
		err = errors.Join(err, os.Lchown(path, int(d.account.Uid), int(d.account.Gid)))
	}
	return err
}

// offerServices links the machine's D-Bus services into a folder. Portals are left out, as an app would
// wait for one that cannot work here, and so is the launcher of a second accessibility bus.
func offerServices(dir, kind string) error {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	for _, data := range filepath.SplitList(cmp.Or(os.Getenv("XDG_DATA_DIRS"), "/usr/local/share:/usr/share")) {
		services, _ := filepath.Glob(filepath.Join(data, "dbus-1", kind, "*.service"))
		for _, service := range services {
			if name := filepath.Base(service); !strings.Contains(name, ".portal.") && name != "org.a11y.Bus.service" {
				_ = os.Symlink(service, filepath.Join(dir, name)) // the first of a name wins
			}
		}
	}
	return nil
}

func (d *Desktop) swayEnv() []string {
	return []string{"WLR_BACKENDS=headless", fmt.Sprint("WLR_HEADLESS_OUTPUTS=", d.outputs), "WLR_RENDERER=pixman", "WLR_LIBINPUT_NO_DEVICES=1"}
}
