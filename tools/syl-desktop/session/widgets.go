package session

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/atspi"
	"github.com/syl-tools/syl/tools/internal/desk"
	"github.com/syl-tools/syl/tools/syl-desktop/backend"
)

// appPatience is how long an app gets to list its widgets before the others are shown without it.
const appPatience = 10 * time.Second

// widget is a node of an app's tree, placed on the screen.
type widget struct {
	*atspi.Node
	// label is its name, or else what a person would call it.
	label  string
	window backend.Window
	parent *widget
	depth  int
	// area is the part of it that is not scrolled away. It is empty if the widget is hidden.
	area image.Rectangle
	// popup says that it is in a menu or a popover, which may reach outside its window.
	popup bool
}

var (
	actionRoles = []string{
		"button", "toggle button", "menu button", "check box", "radio button", "switch", "combo box", "spin button", "slider", "link", "page tab",
		"menu item", "check menu item", "radio menu item", "list item", "tree item", "table cell", "table column header", "entry", "password text", "terminal",
	}
	clipRoles = []string{"scroll pane", "viewport", "document web"}
)

func (w *widget) actionable() bool {
	return slices.Contains(actionRoles, w.Role) || w.States.Has(atspi.Editable) || (w.Role == "menu" && w.Name != "") ||
		(w.Role == "text" && w.States.Has(atspi.Focusable))
}

func (w *widget) enabled() bool { return w.States.Has(atspi.Enabled | atspi.Sensitive) }

// control returns the nearest actionable widget above this one, or nil.
func (w *widget) control() *widget {
	for w = w.parent; w != nil && !w.actionable(); {
		w = w.parent
	}
	return w
}

// repeats reports whether the widget only says again what the control around it does, as a button's label.
func (w *widget) repeats() bool {
	control := w.control()
	return control != nil && control.label == w.label && (!w.actionable() || control.area == w.area)
}

// scene is the widgets of some windows, in the order of their trees.
type scene struct {
	windows windows
	widgets []*widget
	// popups is the areas that menus cover, and blind says why a window has no tree.
	popups []image.Rectangle
	blind  map[int]string
}

// survey walks the trees of the chosen windows, each app beside the others.
func (d *Desktop) survey(ctx context.Context, all, chosen windows, hidden bool) (*scene, error) {
	s := &scene{windows: all, blind: map[int]string{}}
	patient, cancel := context.WithTimeout(ctx, appPatience)
	defer cancel()
	apps, busErr := d.bus.Apps(patient)
	apps = slices.DeleteFunc(apps, func(a atspi.App) bool {
		return chosen.first(func(w backend.Window) bool { return w.PID == a.PID }).ID == 0
	})
	roots, errs := make([]*atspi.Node, len(apps)), make([]error, len(apps))
	var wg sync.WaitGroup
	for i, app := range apps {
		wg.Go(func() { roots[i], errs[i] = d.bus.Walk(patient, app, hidden) })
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
func pair(own windows, tops []*atspi.Node) map[int]*atspi.Node {
	pairs, left := map[int]*atspi.Node{}, slices.Clone(tops)
	for want := 7; want >= 0; want-- {
		for _, w := range slices.Backward(own) {
			i := slices.IndexFunc(left, func(top *atspi.Node) bool { return top.Shown && top.Role != "window" && likeness(w, top) == want })
			if pairs[w.ID] == nil && i >= 0 {
				pairs[w.ID] = left[i]
				left = slices.Delete(left, i, i+1)
			}
		}
	}
	return pairs
}

func likeness(w backend.Window, top *atspi.Node) (score int) {
	if top.Name == w.Title {
		score += 4
	}
	if _, exact := origin(top, w.Area.Size()); exact {
		score += 2
	}
	if top.States.Has(atspi.Active) == w.Focused {
		score++
	}
	return score
}

// origin finds where a window's content begins among its widgets. Their coordinates may count a shadow,
// which is wider below than above, and of which the compositor says nothing.
func origin(top *atspi.Node, size image.Point) (corner image.Point, exact bool) {
	for level := []*atspi.Node{top}; len(level) > 0 && len(level) < 50; {
		var union image.Rectangle
		var below []*atspi.Node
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

func (s *scene) addWindow(w backend.Window, tops []*atspi.Node) {
	own := slices.DeleteFunc(slices.Clone(s.windows), func(other backend.Window) bool { return other.PID != w.PID })
	top := pair(own, tops)[w.ID]
	if top == nil {
		return
	}
	delete(s.blind, w.ID)
	corner, _ := origin(top, w.Area.Size())
	first, shift := len(s.widgets), w.Area.Min.Sub(corner)
	s.add(&widget{Node: top, window: w}, shift, w.Area)
	byID := map[atspi.ID]*widget{}
	for _, added := range s.widgets[first:] {
		byID[added.ID] = added
	}
	for _, added := range s.widgets[first:] {
		if added.label = strings.TrimSpace(added.Name); added.label == "" && added.actionable() {
			if label := byID[added.LabelledBy]; label != nil {
				added.label = label.Name
			}
			added.label = strings.TrimSpace(cmp.Or(added.label, innerText(added.Node, 0), added.Description))
		}
	}
}

func innerText(n *atspi.Node, depth int) string {
	for _, child := range n.Children {
		if !child.Shown || depth > 4 {
			continue
		}
		if child.Role == "label" || child.Role == "static" {
			return child.Name
		}
		if text := innerText(child, depth+1); text != "" {
			return text
		}
	}
	return ""
}

var everywhere = image.Rect(-1<<20, -1<<20, 1<<20, 1<<20)

func (s *scene) add(w *widget, shift image.Point, clip image.Rectangle) {
	if w.parent != nil && w.parent.Role == "menu" && !w.popup {
		w.popup, clip = true, everywhere
	}
	if w.Shown && w.window.Visible {
		w.area = w.Box.Add(shift).Intersect(clip)
	}
	if w.popup && !w.area.Empty() {
		s.popups = append(s.popups, w.area)
	}
	if slices.Contains(clipRoles, w.Role) && !w.Box.Empty() {
		clip = w.area
	}
	s.widgets = append(s.widgets, w)
	for _, child := range w.Children {
		s.add(&widget{Node: child, window: w.window, parent: w, depth: w.depth + 1, popup: w.popup}, shift, clip)
	}
}

// spot returns a place where a click reaches the widget, or else what is in the way.
func (s *scene) spot(w *widget, screen image.Rectangle) (p point, obstacle string) {
	area := w.area.Intersect(screen)
	if area.Empty() {
		return p, "is hidden, or scrolled out of sight"
	}
	for _, sixths := range []image.Point{{3, 3}, {1, 3}, {5, 3}, {3, 1}, {3, 5}, {1, 1}, {5, 1}, {1, 5}, {5, 5}} {
		at := area.Min.Add(image.Pt(area.Dx()*sixths.X/6, area.Dy()*sixths.Y/6))
		switch top := s.windows.at(at); {
		case !w.popup && slices.ContainsFunc(s.popups, at.In):
			obstacle = cmp.Or(obstacle, "is covered by an open menu")
		case !w.popup && top.ID != w.window.ID:
			obstacle = cmp.Or(obstacle, "is covered by "+title(top))
		default:
			p.x, p.y = units.ToScreen(at)
			return p, ""
		}
	}
	return p, obstacle
}

// publish gives a widget its ref, and describes it in the pixels of a view.
func (d *Desktop) publish(s *scene, w *widget, v view) desk.Widget {
	out := desk.Widget{Ref: d.refs.name(w), Role: w.Role, Name: w.label, Value: w.Value, Box: v.box(w.area), Window: w.window.ID}
	for _, state := range []struct {
		name string
		is   bool
	}{
		{"hidden", !w.Shown}, {"disabled", w.actionable() && !w.enabled()}, {"focused", w.States.Has(atspi.Focused)},
		{"checked", w.States.Has(atspi.Checked | atspi.Pressed)}, {"selected", w.States.Has(atspi.Selected)}, {"expanded", w.States.Has(atspi.Expanded)},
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

// refs names widgets. A number is never used twice.
type refs struct {
	mu    sync.Mutex
	last  int
	byID  map[atspi.ID]string
	shown map[string]shownAs
}

// shownAs is what a caller was last told of a widget.
type shownAs struct {
	id          atspi.ID
	role, label string
	window      int
}

// maxRefs bounds the names kept for apps that make widgets without end. Past it all refs go stale.
const maxRefs = 200000

func (r *refs) name(w *widget) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byID == nil || len(r.byID) >= maxRefs {
		r.byID, r.shown = map[atspi.ID]string{}, map[string]shownAs{}
	}
	ref := r.byID[w.ID]
	if ref == "" {
		r.last++
		ref = "e" + strconv.Itoa(r.last)
	}
	r.byID[w.ID], r.shown[ref] = ref, shownAs{w.ID, w.Role, w.label, w.window.ID}
	return ref
}

func (r *refs) lookup(ref string) (shownAs, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	ref = strings.ToLower(strings.TrimLeft(strings.TrimSpace(ref), "@"))
	if was, ok := r.shown[ref]; ok {
		return was, nil
	}
	if n, err := strconv.Atoi(strings.TrimPrefix(ref, "e")); err == nil && ref[0] == 'e' && n >= 1 && n <= r.last {
		return shownAs{}, stale("%s is gone", ref)
	}
	return shownAs{}, wire.Errorf(wire.CodeNotFound, "there is no widget %.40q", ref).WithHint("refs such as e12 come from see, tree and find")
}

// resolve finds the widget that a ref names, as it is now.
func (d *Desktop) resolve(ctx context.Context, all windows, ref string) (*scene, *widget, shownAs, error) {
	was, err := d.refs.lookup(ref)
	if err != nil {
		return nil, nil, was, err
	}
	window := all.byID(was.window)
	if window.ID == 0 {
		return nil, nil, was, stale("the window of %s has closed", ref)
	}
	s, err := d.survey(ctx, all, windows{window}, false)
	if err != nil {
		return nil, nil, was, err
	}
	if why := s.blind[window.ID]; why != "" {
		return nil, nil, was, wire.Errorf(wire.CodeUnavailable, "%s has no widget tree now: %s", title(window), why)
	}
	for _, w := range s.widgets {
		if w.ID == was.id {
			return s, w, was, nil
		}
	}
	return nil, nil, was, stale("%s (%s %.80q) is gone or hidden", ref, was.role, was.label)
}

func (w *widget) String() string { return desk.Widget{Role: w.Role, Name: w.label}.String() }
