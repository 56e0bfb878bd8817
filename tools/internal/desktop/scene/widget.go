package scene

import (
	"image"
	"slices"

	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// Widget is a node of an app's tree, placed on the screen.
type Widget struct {
	*backend.Node
	// Label is its name, or else what a person would call it.
	Label  string
	Window backend.Window
	Parent *Widget
	// Area is the part of it that is not scrolled away. It is empty if the widget is hidden.
	Area image.Rectangle
	// Popup says that it is in a menu or a popover, which may reach outside its window.
	Popup bool
	// Web says that it is part of a web page.
	Web bool
}

// Actionable reports whether the widget is a control, which a person can work.
func (w *Widget) Actionable() bool {
	if w.wraps() || (w.GTK4 && w.Role == "menu") {
		return false
	}
	return slices.Contains(actionRoles, w.Role) || w.States.Has(backend.Editable) || (w.Role == "menu" && w.Name != "") ||
		(w.Role == "text" && w.States.Has(backend.Focusable))
}

// Enabled reports whether it takes input now.
func (w *Widget) Enabled() bool { return w.States.Has(backend.Enabled | backend.Sensitive) }

// Repeated returns the control or heading around the widget if it only says the same again, as a button's
// label does, and otherwise nil.
func (w *Widget) Repeated() *Widget {
	outer := w.Parent
	for outer != nil && !outer.Actionable() && outer.Role != "heading" {
		outer = outer.Parent
	}
	if outer != nil && outer.Label == w.Label && (!w.Actionable() || (outer.Actionable() && outer.Area == w.Area)) {
		return outer
	}
	return nil
}

func (w *Widget) String() string { return screen.Widget{Role: w.Role, Name: w.Label}.String() }

var actionRoles = []string{
	"button", "toggle button", "menu button", "check box", "radio button", "switch", "combo box", "spin button", "slider", "link", "page tab",
	"menu item", "check menu item", "radio menu item", "list item", "tree item", "table cell", "table column header", "entry", "password text", "terminal",
}

// Inside reports whether the widget is another, or below it. Either may be of an earlier survey.
func (w *Widget) Inside(outer *Widget) bool {
	for w != nil && w.ID != outer.ID {
		w = w.Parent
	}
	return w != nil
}

// Lineage is the widget's ancestors from the top, and then itself.
func (w *Widget) Lineage() []*backend.Node {
	if w == nil {
		return nil
	}
	return append(w.Parent.Lineage(), w.Node)
}

// element is the widget as the matcher takes it.
func (w *Widget) element() ui.Element {
	e := ui.Element{Role: w.Role, Name: w.Label, Value: w.Value, Other: &ui.OtherNames{Description: w.Description}}
	if w.Actionable() {
		e.Flags = ui.Control
	}
	return e
}

// Count is how often a widget that can be seen says a text.
func (w *Widget) Count(text string) int {
	if w.Area.Empty() {
		return 0
	}
	return ui.Element{Name: w.Name, Value: w.Value}.Count(text)
}
