// Package scene is what is on a desktop at one moment: its pixels, its windows, and the widgets of their apps, placed on
// the screen. It keeps nothing from one moment to the next.
package scene

import (
	"cmp"
	"image"
	"slices"

	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/ui"
)

// Scene is the widgets of some windows, in the order of their trees.
type Scene struct {
	windows Windows
	Widgets []*Widget
	// popups is the areas that menus and popovers cover. While a menu is open, a click elsewhere only closes it.
	popups   []image.Rectangle
	MenuOpen bool
	// dialogs is those that a web page draws over itself.
	dialogs []*Widget
	// NoTree says why a window has no tree.
	NoTree map[int]string
	pixels func() (*Look, error)
	// menus is set if the desktop says where they are, and exact if apps know that themselves.
	menus func() ([]image.Rectangle, error)
	exact bool
}

// Focus returns the widget that keys go to, or nil.
func (s *Scene) Focus() *Widget {
	for _, w := range slices.Backward(s.Widgets) {
		if w.Window.Focused && w.States.Has(backend.Focused) && !w.Box.Empty() {
			return w
		}
	}
	return nil
}

// Shown is the controls that are on the screen.
func (s *Scene) Shown() []*Widget {
	return slices.DeleteFunc(slices.Clone(s.Widgets), func(w *Widget) bool { return w.Area.Empty() || !w.Actionable() })
}

// ClickPoint returns a place where a click reaches the widget, or else what is in the way.
func (s *Scene) ClickPoint(w *Widget, screen image.Rectangle) (p Point, obstacle string) {
	if w.Window.Unplaced {
		return p, "has no known place on this desktop"
	}
	area := w.Area.Intersect(screen)
	if area.Empty() {
		return p, "is hidden, or scrolled out of sight"
	}
	for _, sixths := range []image.Point{{3, 3}, {1, 3}, {5, 3}, {3, 1}, {3, 5}, {1, 1}, {5, 1}, {1, 5}, {5, 5}} {
		at := area.Min.Add(image.Pt(area.Dx()*sixths.X/6, area.Dy()*sixths.Y/6))
		inTheWay := s.Obstacle(w, at)
		if inTheWay == "" {
			return PointAt(at), ""
		}
		obstacle = cmp.Or(obstacle, inTheWay)
	}
	return p, obstacle
}

// Obstacle says what keeps a click on a place of the widget from reaching it, if anything does.
func (s *Scene) Obstacle(w *Widget, at image.Point) string {
	switch top, dialog := s.windows.At(at), s.dialogOver(w, at); {
	case !w.Popup && (slices.ContainsFunc(s.popups, at.In) || (s.MenuOpen && (w.Role != "menu" || !w.Window.Focused))):
		return "is behind an open menu, which Escape closes"
	case !w.Popup && top.ID != w.Window.ID:
		return "is covered by " + Title(top)
	case dialog != nil:
		return "is covered by " + dialog.String()
	}
	return ""
}

// Search returns the widgets in an area that a name and a role fit best, and how well.
func (s *Scene) Search(area image.Rectangle, name, role string) ([]*Widget, ui.Fit) {
	var candidates []*Widget
	var elements []ui.Element
	for _, w := range s.Widgets {
		if w.Parent == nil || (!w.Area.Overlaps(area) && (!w.Popup || w.Area.Empty())) {
			continue
		}
		if outer := w.Repeated(); outer != nil && outer.element().HasRole(role) {
			continue
		}
		e := w.element()
		e.Node.ID = len(elements) + 1
		if _, obstacle := s.ClickPoint(w, Everywhere); obstacle == "" {
			e.Flags |= ui.Reachable
		}
		candidates = append(candidates, w)
		elements = append(elements, e)
	}
	matches, fit := ui.Find(elements, ui.Query{Name: name, Role: role})
	var found []*Widget
	for _, i := range matches {
		found = append(found, candidates[i])
	}
	return found, fit
}

// Remedy says why a widget may not have been found in some windows.
func (s *Scene) Remedy(chosen Windows) string {
	for _, w := range chosen {
		if why := s.NoTree[w.ID]; why != "" {
			return Title(w) + " has no widget tree: " + why
		}
	}
	return "see lists the widgets; it may be in a closed menu, or scrolled out of sight"
}
