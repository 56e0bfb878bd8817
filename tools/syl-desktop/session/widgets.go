package session

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// appPatience is how long an app gets to list its widgets before the others are shown without it.
const appPatience = 10 * time.Second

// widget is a node of an app's tree, placed on the screen.
type widget struct {
	*backend.Node
	// label is its name, or else what a person would call it.
	label  string
	window backend.Window
	parent *widget
	// area is the part of it that is not scrolled away. It is empty if the widget is hidden.
	area image.Rectangle
	// popup says that it is in a menu or a popover, which may reach outside its window.
	popup bool
	// web says that it is part of a web page.
	web bool
}

var (
	actionRoles = []string{
		"button", "toggle button", "menu button", "check box", "radio button", "switch", "combo box", "spin button", "slider", "link", "page tab",
		"menu item", "check menu item", "radio menu item", "list item", "tree item", "table cell", "table column header", "entry", "password text", "terminal",
	}
	clipRoles = []string{"scroll pane", "viewport", "document web"}
)

func (w *widget) actionable() bool {
	if w.wraps() || (w.GTK4 && w.Role == "menu") {
		return false
	}
	return slices.Contains(actionRoles, w.Role) || w.States.Has(backend.Editable) || (w.Role == "menu" && w.Name != "") ||
		(w.Role == "text" && w.States.Has(backend.Focusable))
}

func (w *widget) enabled() bool { return w.States.Has(backend.Enabled | backend.Sensitive) }

// repeats returns the control or heading around the widget if it only says the same again, as a button's
// label does, and otherwise nil.
func (w *widget) repeats() *widget {
	outer := w.parent
	for outer != nil && !outer.actionable() && outer.Role != "heading" {
		outer = outer.parent
	}
	if outer != nil && outer.label == w.label && (!w.actionable() || (outer.actionable() && outer.area == w.area)) {
		return outer
	}
	return nil
}

// scene is the widgets of some windows, in the order of their trees.
type scene struct {
	windows windows
	widgets []*widget
	// popups is the areas that menus and popovers cover. While a menu is open, a click elsewhere only closes it.
	popups []image.Rectangle
	menu   bool
	// dialogs is those that a web page draws over itself.
	dialogs []*widget
	// blind says why a window has no tree.
	blind  map[int]string
	pixels func() (*look, error)
	// menus is set if the desktop says where they are, and exact if apps know that themselves.
	menus func() ([]image.Rectangle, error)
	exact bool
}

// survey walks the trees of the chosen windows, each app beside the others.
func (d *Desktop) survey(ctx context.Context, all, chosen windows, hidden bool) (*scene, error) {
	s := &scene{windows: all, blind: map[int]string{}, pixels: sync.OnceValues(func() (*look, error) { return d.look(ctx) })}
	if teller, ok := d.seat.Windows.(backend.Menus); ok {
		s.menus = sync.OnceValues(func() ([]image.Rectangle, error) { return teller.Menus(ctx) })
	}
	s.exact = d.seat.ExactPopups
	patient, cancel := context.WithTimeout(ctx, appPatience)
	defer cancel()
	apps, busErr := d.seat.Tree.Apps(patient)
	apps = slices.DeleteFunc(apps, func(a backend.App) bool {
		return chosen.first(func(w backend.Window) bool { return w.PID == a.PID }).ID == 0
	})
	roots, errs := make([]*backend.Node, len(apps)), make([]error, len(apps))
	var wg sync.WaitGroup
	for i, app := range apps {
		wg.Go(func() { roots[i], errs[i] = d.seat.Tree.Walk(patient, app, hidden) })
	}
	wg.Wait()
	for _, w := range chosen {
		s.blind[w.ID] = "its app offers none: use ocr, or find with its text"
		if busErr != nil {
			s.blind[w.ID] = fmt.Sprintf("the accessibility bus failed (%v): install at-spi2-core, and start the desktop again", busErr)
		}
		for i, app := range apps {
			if app.PID == w.PID && errs[i] != nil {
				s.blind[w.ID] = "its app does not answer: wait for it, or use ocr"
			} else if app.PID == w.PID {
				s.addWindow(w, roots[i].Children)
			}
		}
	}
	return s, context.Cause(ctx)
}

// pair gives each of an app's windows the toplevel node that is most like it. Neither side knows the other's ids.
func pair(own windows, tops []*backend.Node) (pairs map[int]*backend.Node, left []*backend.Node) {
	pairs, left = map[int]*backend.Node{}, slices.Clone(tops)
	for want := 7; want >= 0; want-- {
		for _, w := range slices.Backward(own) {
			i := slices.IndexFunc(left, func(top *backend.Node) bool { return top.Shown && top.Role != "window" && likeness(w, top) == want })
			if pairs[w.ID] == nil && i >= 0 {
				pairs[w.ID] = left[i]
				left = slices.Delete(left, i, i+1)
			}
		}
	}
	return pairs, left
}

func likeness(w backend.Window, top *backend.Node) (score int) {
	if top.Name == w.Title {
		score += 4
	}
	if _, exact := origin(top, w.Area.Size()); exact {
		score += 2
	}
	if top.States.Has(backend.Active) == w.Focused {
		score++
	}
	return score
}

// origin finds where a window's content begins among its widgets. Their coordinates may count a shadow,
// which is wider below than above, and of which the compositor says nothing.
func origin(top *backend.Node, size image.Point) (corner image.Point, exact bool) {
	for level := []*backend.Node{top}; len(level) > 0 && len(level) < 50; {
		var union image.Rectangle
		var below []*backend.Node
		for _, n := range level {
			if n.Box.Size() == size {
				return n.Box.Min, true
			}
			union, below = union.Union(n.Box), append(below, n.Children...)
		}
		if union.Size() == size {
			return union.Min, true
		}
		level = below
	}
	return top.Box.Min.Add(top.Box.Size().Sub(size).Div(2)), false
}

func (s *scene) addWindow(w backend.Window, tops []*backend.Node) {
	own := slices.DeleteFunc(slices.Clone(s.windows), func(other backend.Window) bool { return other.PID != w.PID })
	pairs, unpaired := pair(own, tops)
	top := pairs[w.ID]
	if top == nil {
		return
	}
	delete(s.blind, w.ID)
	// Where screen units are pixels, as on X11 and by default on GNOME, a scaled app counts in its own.
	if factor := int(float64(w.Area.Dx())/float64(max(1, top.Box.Dx())) + 0.6); factor > 1 && factor <= 4 && !w.Unplaced {
		magnify(top, factor)
		for _, popup := range unpaired {
			if w.Focused {
				magnify(popup, factor)
			}
		}
	}
	corner, _ := origin(top, w.Area.Size())
	first, shift := len(s.widgets), w.Area.Min.Sub(corner)
	root := &widget{Node: top, window: w}
	s.add(root, shift, w.Area)
	// Context menus and bubbles are toplevels to their app, and part of the focused window to the compositor.
	for _, popup := range unpaired {
		if w.Focused && popup.Shown && popup.Role != "tool tip" {
			s.add(&widget{Node: popup, window: w, parent: root, popup: true}, shift, everywhere)
		}
	}
	nameAll(s.widgets[first:])
}

func magnify(n *backend.Node, factor int) {
	n.Box = image.Rectangle{n.Box.Min.Mul(factor), n.Box.Max.Mul(factor)}
	for _, child := range n.Children {
		magnify(child, factor)
	}
}

var everywhere = image.Rect(-1<<20, -1<<20, 1<<20, 1<<20)

func (s *scene) add(w *widget, shift image.Point, clip image.Rectangle) {
	if !w.popup && w.inMenu() {
		w.popup, clip = true, everywhere
	}
	if !w.window.Unplaced && (!s.exact || w.GTK4) && w.adrift() {
		found := s.findPopup(w, w.Box.Add(shift))
		if w.popup, shift, clip = true, found.Min.Sub(w.Box.Min), everywhere; found.Empty() {
			clip = found
		}
		s.popups = append(s.popups, found)
	}
	if w.Shown && w.window.Visible {
		if w.area = w.Box.Add(shift).Intersect(clip); w.window.Unplaced && !w.Box.Empty() {
			w.area = w.window.Area
		}
	}
	if w.popup && w.actionable() && !w.area.Empty() {
		s.popups, s.menu = append(s.popups, w.area), s.menu || strings.HasSuffix(w.Role, "menu item")
	}
	if w.web && (w.Role == "dialog" || w.Role == "alert") {
		s.dialogs = append(s.dialogs, w)
	}
	if slices.Contains(clipRoles, w.Role) && !w.Box.Empty() {
		clip = w.area
	}
	s.widgets = append(s.widgets, w)
	if items := w.openMenu(); !items.Empty() && !s.exact {
		if found := s.findPopup(w, items.Add(shift)); !found.Empty() {
			shift = found.Min.Sub(items.Min)
		} else if s.menus != nil { // it is not on the screen yet
			return
		}
	}
	for _, child := range w.Children {
		s.add(&widget{Node: child, window: w.window, parent: w, popup: w.popup, web: w.web || w.Role == "document web"}, shift, clip)
	}
}

// spot returns a place where a click reaches the widget, or else what is in the way.
func (s *scene) spot(w *widget, screen image.Rectangle) (p point, obstacle string) {
	if w.window.Unplaced {
		return p, "has no known place on this desktop"
	}
	area := w.area.Intersect(screen)
	if area.Empty() {
		return p, "is hidden, or scrolled out of sight"
	}
	for _, sixths := range []image.Point{{3, 3}, {1, 3}, {5, 3}, {3, 1}, {3, 5}, {1, 1}, {5, 1}, {1, 5}, {5, 5}} {
		at := area.Min.Add(image.Pt(area.Dx()*sixths.X/6, area.Dy()*sixths.Y/6))
		inTheWay := s.obstacle(w, at)
		if inTheWay == "" {
			p.x, p.y = units.ToScreen(at)
			return p, ""
		}
		obstacle = cmp.Or(obstacle, inTheWay)
	}
	return p, obstacle
}

// obstacle says what keeps a click on a place of the widget from reaching it, if anything does.
func (s *scene) obstacle(w *widget, at image.Point) string {
	switch top, dialog := s.windows.at(at), s.dialogOver(w, at); {
	case !w.popup && (slices.ContainsFunc(s.popups, at.In) || (s.menu && (w.Role != "menu" || !w.window.Focused))):
		return "is behind an open menu, which Escape closes"
	case !w.popup && top.ID != w.window.ID:
		return "is covered by " + title(top)
	case dialog != nil:
		return "is covered by " + dialog.String()
	}
	return ""
}

// publish gives a widget its ref, and describes it in the pixels of a view.
func (d *Desktop) publish(s *scene, w *widget, v view) screen.Widget {
	out := screen.Widget{Ref: d.refs.name(w), Role: w.Role, Name: w.label, Value: w.Value, Window: w.window.ID}
	if !w.window.Unplaced {
		out.Box = v.box(w.area)
	}
	for _, state := range []struct {
		name string
		is   bool
	}{
		{"hidden", !w.Shown}, {"disabled", w.actionable() && !w.enabled()}, {"focused", w.States.Has(backend.Focused)},
		{"checked", w.States.Has(backend.Checked | backend.Pressed)}, {"selected", w.States.Has(backend.Selected)}, {"expanded", w.States.Has(backend.Expanded)},
	} {
		if state.is {
			out.States = append(out.States, state.name)
		}
	}
	if p, obstacle := s.spot(w, v.area()); obstacle == "" {
		pixel := v.ToPixel(p.x, p.y)
		out.X, out.Y = &pixel.X, &pixel.Y
	}
	return out
}

func (w *widget) String() string { return screen.Widget{Role: w.Role, Name: w.label}.String() }
