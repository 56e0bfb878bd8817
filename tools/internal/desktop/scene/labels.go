package scene

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/syl-tools/syl/tools/internal/desktop/backend"
)

// captionReach is how far a label may be from the field that it names.
const captionReach = 100

// GTK 4 names a widget without a name after its class: one of its own, or for a container the app's.
var (
	toolkitClass = regexp.MustCompile(`^(Gtk|Adw)[A-Z]\w+$`)
	appClass     = regexp.MustCompile(`^([A-Z][a-z]+){2,}$`)
)

// ownName is a widget's name, if that means anything to a person.
func ownName(n *backend.Node) string {
	name := strings.TrimSpace(n.Name)
	if !n.GTK4 || n.Role == "label" {
		return name
	}
	if container := n.Role == "filler" || n.Role == "panel" || n.Role == "text"; toolkitClass.MatchString(name) || (container && appClass.MatchString(name)) {
		return ""
	}
	if inner := innerText(n, 0); name == inner+" "+inner {
		return inner
	}
	return name
}

// wraps reports whether the widget is the shell of a GTK 4 menu button, whose first child does the work.
func (w *Widget) wraps() bool {
	return w.GTK4 && strings.HasSuffix(w.Role, "button") && len(w.Children) > 0 && strings.HasSuffix(w.Children[0].Role, "button")
}

// nameAll gives each widget of a window its label.
func nameAll(widgets []*Widget) {
	byID := map[backend.ID]*Widget{}
	for _, w := range widgets {
		byID[w.ID] = w
	}
	for _, w := range widgets {
		if !w.wraps() {
			w.Label = ownName(w.Node)
		}
		if w.Label != "" || !w.Actionable() {
			continue
		}
		if label := byID[w.LabelledBy]; label != nil {
			w.Label = label.Name
		} else if w.Parent != nil && w.Parent.wraps() {
			w.Label = ownName(w.Parent.Node)
		}
		w.Label = strings.TrimSpace(cmp.Or(w.Label, innerText(w.Node, 0), w.Description, w.caption(widgets)))
	}
}

// caption returns the label that stands just before or above a one-line field, in a form that does not tie the two.
func (w *Widget) caption(all []*Widget) (text string) {
	if w.States.Has(backend.MultiLine) || (!w.States.Has(backend.Editable) && w.Role != "combo box") {
		return ""
	}
	nearest := captionReach
	for _, label := range all {
		if label.Parent != w.Parent || label.Role != "label" || label.Area.Empty() {
			continue
		}
		a, b := label.Area, w.Area
		gap := b.Min.X - a.Max.X
		if beside := a.Min.Y < b.Max.Y && b.Min.Y < a.Max.Y; !beside && a.Min.X < b.Max.X && b.Min.X < a.Max.X {
			gap = b.Min.Y - a.Max.Y
		} else if !beside {
			continue
		}
		if gap >= 0 && gap < nearest {
			text, nearest = label.Name, gap
		}
	}
	return text
}

func innerText(n *backend.Node, depth int) string {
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
