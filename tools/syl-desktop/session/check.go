package session

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desk"
	"github.com/syl-tools/syl/tools/internal/desktop/linux/gnome"
	"github.com/syl-tools/syl/tools/internal/desktop/linux/headless"
	"github.com/syl-tools/syl/tools/internal/desktop/linux/login"
	"github.com/syl-tools/syl/tools/internal/desktop/linux/probe"
	"github.com/syl-tools/syl/tools/internal/desktop/linux/remote"
)

// Finding is whether one thing works, and if not, why and what to do.
type Finding struct {
	Name    string `json:"name"`
	OK      bool   `json:"ok"`
	Problem string `json:"problem,omitempty"`
	Fix     string `json:"fix,omitempty"`
}

func findingOf(name string, err error) Finding {
	if err == nil {
		return Finding{Name: name, OK: true}
	}
	return Finding{name, false, wire.AsError(err).Message, wire.AsError(err).Hint}
}

func (f Finding) String() string {
	if f.OK {
		return f.Name + ": ok"
	}
	return strings.TrimSuffix(fmt.Sprintf("%s: %s; %s", f.Name, f.Problem, f.Fix), "; ")
}

// Report is what the desktop tools can do on this machine.
type Report struct {
	Text string `json:"text"`
	// Private and Real are the backends of each kind of desktop, the best first.
	Private []Finding `json:"private"`
	Real    []Finding `json:"real"`
	// Session is whether the real desktop can be driven, and Backend is by which.
	Session Finding `json:"found"`
	Backend string  `json:"backend,omitempty"`
	Gate    Finding `json:"gate"`
	Monitor Finding `json:"monitor"`
	// Limits is what that backend would lack now.
	Limits []Finding `json:"limits"`
}

// Check takes no picture, sends no input and asks nobody, so it needs no gate.
func Check(c *tool.Call, _ *tool.None) (*Report, error) {
	r := &Report{Limits: []Finding{}, Gate: Finding{Name: "gate", OK: os.Getenv(desk.Gate) == "1"}}
	if !r.Gate.OK {
		r.Gate.Problem, r.Gate.Fix = "the real desktop is off", "set "+desk.Gate+"=1, or for syl-mcp SYL_MCP_ALLOW_REAL=1"
	}
	for _, name := range headless.Kinds() {
		r.Private = append(r.Private, findingOf(name, headless.Check(name)))
	}
	site := probe.Open(c, probe.Find(c))
	defer site.Close()
	for _, name := range probe.Names {
		r.Real = append(r.Real, findingOf(name, site.Check(c, name)))
	}
	forced, err := forcedBackend("")
	if err == nil {
		forced, err = site.Choose(c, forced)
	}
	if r.Session = findingOf("session", err); err == nil {
		r.Backend, r.Limits = forced, limits(c, site, forced)
	}
	monitor := monitorOf(site.Session, func() {})
	r.Monitor = findingOf("monitor", monitor.Health())
	monitor.Close()

	for _, f := range r.Private {
		r.Text += "private " + f.String() + "\n"
	}
	for _, f := range slices.Concat([]Finding{r.Session, r.Gate, r.Monitor}, r.Limits) {
		r.Text += "real " + f.String() + "\n"
	}
	if r.Backend != "" {
		r.Text += "real backend: " + r.Backend
	}
	return r, nil
}

func limits(c *tool.Call, site *probe.Site, name string) []Finding {
	all := []Finding{}
	if site.Locked(c, site.Bus) {
		all = append(all, findingOf("lock", errLocked))
	}
	extended := name == "gnome" && site.Extension(c) != nil
	if name == "gnome" && !extended {
		all = append(all, Finding{"extension", false, "syl's extension is not running, so windows cannot be arranged and widgets have no place", gnome.Remedy})
	}
	if (name == "gnome" || name == "portal") && !extended && !remote.HasPixels() {
		all = append(all, Finding{"pixels", false, "the screen cannot be seen", remote.PixelsRemedy})
	}
	if _, err := site.A11y(c, site.Bus); err != nil {
		all = append(all, Finding{"widgets", false, "there is no accessibility bus", "install at-spi2-core, and log in again"})
	}
	return all
}

// Installed is the extension's place.
type Installed struct {
	Text   string      `json:"text"`
	Path   string      `json:"path"`
	Effect wire.Effect `json:"effect"`
}

// InstallExtension puts the extension in the user's data folder, and switches it on for the next login.
func InstallExtension(c *tool.Call, _ *tool.None) (*Installed, error) {
	version, err := gnome.Version(c)
	home, homeErr := os.UserHomeDir()
	if err := cmp.Or(err, homeErr); err != nil {
		return nil, err
	}
	if err := c.Dispatch(); err != nil {
		return nil, err
	}
	path, err := gnome.Install(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), version)
	if err != nil {
		return nil, tool.Proven(err)
	}
	text := fmt.Sprintf("The extension for GNOME %d is installed. GNOME Shell loads it only at login: log out and in again", version)
	if !enable(c, probe.Find(c)) {
		text += ", and then run: gnome-extensions enable " + gnome.UUID
	}
	return &Installed{text, path, wire.EffectVerified}, nil
}

// enable goes by the setting, since gnome-extensions knows only those that the running shell has loaded.
func enable(c *tool.Call, s login.Session) bool {
	const entry = "'" + gnome.UUID + "'"
	enabled := func() (string, error) {
		list, err := s.Command(c, "gsettings", "get", "org.gnome.shell", "enabled-extensions").Output()
		return strings.TrimSpace(string(list)), err
	}
	list, err := enabled()
	if err == nil && !strings.Contains(list, entry) {
		_, others, _ := strings.Cut(list, "[")
		if others != "]" {
			others = ", " + others
		}
		_ = s.Command(c, "gsettings", "set", "org.gnome.shell", "enabled-extensions", "["+entry+others).Run() // it is read back
		list, _ = enabled()
	}
	return strings.Contains(list, entry)
}
