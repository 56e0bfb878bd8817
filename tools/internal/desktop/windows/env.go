package windows

import (
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop"
	"github.com/syl-tools/syl/tools/internal/hostcmd"
)

// Env leaves out what describes the account, so that a shell can take the result as it is.
var Env = desktop.Own(tool.Spec{
	Name: "env", Kind: wire.Read, Operator: true,
	Summary: "Give the variables that put a program on the desktop.", Example: `eval "$(syl-desktop env --text)"`,
}, environment)

// Environment is the variables that put a program on the desktop.
type Environment struct {
	Text string   `json:"text"`
	Env  []string `json:"env"`
}

func environment(d *desktop.Session, _ *tool.Call, _ *desktop.OnDesktop) (*Environment, error) {
	e := &Environment{Text: "unset DISPLAY WAYLAND_DISPLAY SWAYSOCK HYPRLAND_INSTANCE_SIGNATURE SYL_HEADLESS\n"}
	for _, pair := range d.Backend.Programs.Variables() {
		if name, value, _ := strings.Cut(pair, "="); !slices.Contains([]string{"PATH", "LANG", "SHELL", "HOME", "USER"}, name) {
			e.Env = append(e.Env, pair)
			e.Text += "export " + name + "=" + hostcmd.Line(nil, []string{value}) + "\n"
		}
	}
	return e, nil
}
