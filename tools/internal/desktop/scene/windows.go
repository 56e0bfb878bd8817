package scene

import (
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"

	"github.com/syl-tools/syl/lib/frame"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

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

// Windows is a list of windows, the topmost first. Its searches return a zero Window for none.
type Windows []backend.Window

// First returns the topmost window that matches.
func (all Windows) First(match func(backend.Window) bool) backend.Window {
	if i := slices.IndexFunc(all, match); i >= 0 {
		return all[i]
	}
	return backend.Window{}
}

// ByID returns the window with an id.
func (all Windows) ByID(id int) backend.Window {
	return all.First(func(w backend.Window) bool { return w.ID == id })
}

// Focused returns the window that has the focus.
func (all Windows) Focused() backend.Window {
	return all.First(func(w backend.Window) bool { return w.Focused })
}

// At returns the window that shows at a place.
func (all Windows) At(p image.Point) backend.Window {
	return all.First(func(w backend.Window) bool { return w.Visible && p.In(w.Frame) })
}

// Matching returns the windows that an id, a title or an app's name fits best.
func (all Windows) Matching(name string) Windows {
	if id, err := strconv.Atoi(name); err == nil && all.ByID(id).ID != 0 {
		return Windows{all.ByID(id)}
	}
	var best ui.Best[backend.Window]
	for _, w := range all {
		// An app's id is often its program's name with dots: org.gnome.TextEditor.
		byProgram := min(ui.FitOf(unpunctuated.Replace(w.App), unpunctuated.Replace(name)), ui.PartFit)
		best.Add(int(max(ui.FitOf(w.Title, name), ui.FitOf(w.App, name), byProgram)), w)
	}
	return best.Matches
}

// Named returns the one window that a name means, or without a name the focused one.
func (all Windows) Named(name string) (backend.Window, error) {
	if name == "" {
		if w := all.Focused(); w.ID != 0 {
			return w, nil
		}
		return backend.Window{}, wire.Errorf(wire.CodeNotFound, "no window has the focus").WithHint("name one; there are: %s", all)
	}
	switch found := all.Matching(name); len(found) {
	case 0:
		return backend.Window{}, wire.Errorf(wire.CodeNotFound, "there is no window %.80q", name).WithHint("there are: %s", all)
	case 1:
		return found[0], nil
	default:
		return backend.Window{}, wire.Errorf(wire.CodeAmbiguous, "%.80q matches %s", name, found).WithHint("give the id")
	}
}

func (all Windows) String() string {
	if len(all) == 0 {
		return "none"
	}
	names := make([]string, len(all))
	for i, w := range all {
		names[i] = Title(w)
	}
	return strings.Join(names, ", ")
}

var unpunctuated = strings.NewReplacer(".", "", "-", "", "_", "")

// Within returns the windows that show in an area, or are under another there.
func (all Windows) Within(area image.Rectangle) Windows {
	return slices.DeleteFunc(slices.Clone(all), func(w backend.Window) bool { return !w.Visible || !w.Frame.Overlaps(area) })
}

// Title names a window in a message.
func Title(w backend.Window) string {
	if w.ID == 0 {
		return "no window"
	}
	return fmt.Sprintf("window %d %.80q", w.ID, w.Title)
}

// DescribeWindow gives a window as results do, in the pixels of some picture.
func DescribeWindow(w backend.Window, in frame.Transform) Window {
	described := Window{ID: w.ID, App: w.App, Title: w.Title, PID: w.PID, Workspace: w.Workspace, Focused: w.Focused, Hidden: !w.Visible}
	if !w.Unplaced {
		described.Box = screen.BoxOf(in.Map(w.Area, screen.Units))
	}
	return described
}
