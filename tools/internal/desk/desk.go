// Package desk is the ops that syl-desktop's keeper serves for syl-capture, syl-ground and syl-input, and
// the words that all four share.
package desk

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

const (
	// Surface is the kind of session.
	Surface = "desktop"
	// Profile is the MCP profile of the four tools.
	Profile = "visual"
)

// The error codes of the desktop tools, beyond the shared ones.
const (
	CodeLocked      wire.Code = "locked"
	CodeInterrupted wire.Code = "interrupted"
)

// Check says why there can be no desktop on this machine: none can start, and the user has none.
func Check() error {
	for _, program := range []string{"sway", "gnome-shell", "Xvfb", "Xorg"} {
		if _, err := exec.LookPath(program); err == nil {
			return nil
		}
	}
	if sockets, _ := filepath.Glob(fmt.Sprintf("/run/user/%d/wayland-*", os.Getuid())); len(sockets) > 0 || os.Getenv("WAYLAND_DISPLAY")+os.Getenv("DISPLAY") != "" {
		return nil
	}
	return wire.Errorf(wire.CodeUnavailable, "sway is not installed").WithHint("install sway, dbus-daemon and at-spi2-core")
}

// Op is an op that another tool offers, and the keeper carries out.
type Op[Req, Res any] struct{ tool.Spec }

// inner is the op as the keeper knows it. The prefix keeps it apart from syl-desktop's own.
func (o Op[Req, Res]) inner() tool.Spec {
	return tool.Spec{Name: "for_" + o.Name, Kind: o.Kind, Internal: true}
}

// Ask has the keeper carry the op out.
func (o Op[Req, Res]) Ask(c *tool.Call, request *Req) (result *Res, err error) {
	err = c.Ask(o.inner(), request, &result)
	return result, err
}

// Forward defines the op for the tool that offers it, and passes the keeper's result on unread.
func (o Op[Req, Res]) Forward() tool.Op {
	return tool.Local(o.Spec, func(c *tool.Call, request *Req) (result *json.RawMessage, err error) {
		err = c.Ask(o.inner(), request, &result)
		return result, err
	})
}

// Serve defines the op for the keeper.
func Serve[D tool.Driver, Req, Res any](o Op[Req, Res], run func(D, *tool.Call, *Req) (*Res, error)) tool.Op {
	return tool.Kept(o.inner(), run)
}

// Window is a window as results give it.
type Window struct {
	ID        int        `json:"id"`
	App       string     `json:"app"`
	Title     string     `json:"title"`
	Box       screen.Box `json:"box,omitempty"`
	PID       int        `json:"pid"`
	Workspace string     `json:"workspace"`
	Focused   bool       `json:"focused,omitempty"`
	Hidden    bool       `json:"hidden,omitempty"`
	// NoTree says that a look found no widgets of it.
	NoTree bool `json:"no_tree,omitempty"`
}

func (w Window) String() string {
	line := fmt.Sprintf("window %d %q (%s)", w.ID, w.Title, wire.Printable(w.App))
	if w.Box != nil {
		line += " " + w.Box.String()
	}
	if w.Focused {
		line += " focused"
	}
	if w.Hidden {
		line += " hidden, on workspace " + wire.Printable(w.Workspace)
	}
	return line
}
