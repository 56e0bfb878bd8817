// Package desk is the ops that syl-desktop's keeper serves for syl-capture, syl-ground and syl-input, and
// the words that all four share.
package desk

import (
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

const (
	// Surface is the kind of session.
	Surface = "desktop"
	// Profile is the MCP profile of the four tools.
	Profile = "visual"
)

// The error codes of the desktop tools, beyond the shared ones.
const (
	CodeCovered     wire.Code = "covered"
	CodeDisabled    wire.Code = "disabled"
	CodeUnfocused   wire.Code = "unfocused"
	CodeMismatch    wire.Code = "mismatch"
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

// Box is a rectangle as x, y, width and height.
type Box []int

// BoxOf returns a rectangle as a Box.
func BoxOf(r image.Rectangle) Box { return Box{r.Min.X, r.Min.Y, r.Dx(), r.Dy()} }

// Rect is the rectangle of a Box that has passed Check, or an empty one if there is no Box.
func (b Box) Rect() image.Rectangle {
	if len(b) != 4 {
		return image.Rectangle{}
	}
	return image.Rect(b[0], b[1], b[0]+b[2], b[1]+b[3])
}

// Check refuses a region that is given, and is no rectangle.
func (b Box) Check() error {
	const limit = 1 << 20
	if b != nil && (len(b) != 4 || min(b[2], b[3]) < 1 || max(b[0], b[1], b[2], b[3]) > limit || min(b[0], b[1]) < -limit) {
		return errors.New("region must be x,y,width,height, with a width and a height of at least 1")
	}
	return nil
}

// Within returns the region, or all of bounds if there is none. It refuses one that reaches outside.
func (b Box) Within(bounds image.Rectangle) (image.Rectangle, error) {
	if b == nil {
		return bounds, nil
	}
	if !b.Rect().In(bounds) {
		return image.Rectangle{}, wire.Errorf(wire.CodeInvalid, "the region %s reaches outside %s", b, BoxOf(bounds))
	}
	return b.Rect(), nil
}

func (b Box) String() string {
	r := b.Rect()
	return fmt.Sprintf("%d,%d %dx%d", r.Min.X, r.Min.Y, r.Dx(), r.Dy())
}

// Middle is the pixel in the middle of a rectangle.
func Middle(r image.Rectangle) image.Point { return r.Min.Add(r.Size().Div(2)) }

// Window is a window as results give it.
type Window struct {
	ID        int    `json:"id"`
	App       string `json:"app"`
	Title     string `json:"title"`
	Box       Box    `json:"box,omitempty"`
	PID       int    `json:"pid"`
	Workspace string `json:"workspace"`
	Focused   bool   `json:"focused,omitempty"`
	Hidden    bool   `json:"hidden,omitempty"`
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
