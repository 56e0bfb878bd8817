package atspi

import (
	"cmp"
	"context"
	"image"
	"slices"
	"strings"

	"github.com/syl-tools/syl/tools/internal/desktop/backend"
)

const (
	maxNodes    = 10000
	maxDepth    = 100
	maxChildren = 2000
	// previewLength is how many characters of a text field a walk brings along.
	previewLength = 200
)

// node is a widget, with what the app's cache says of its place in the tree.
type node struct {
	backend.Node
	// childCount is -1 if it is not known.
	childCount, index int
}

type walk struct {
	*batch
	hidden bool
	// gtk4 marks only windows as showing, and knows no coordinates but the window's.
	gtk4   bool
	cached map[backend.ID]*node
	below  map[backend.ID][]*node
	seen   map[backend.ID]bool
}

// Walk returns an app's tree, with the widgets that are not shown only if hidden is set. It takes what
// it can from the app's cache in one call, and asks for the rest without waiting for each answer.
func (b *Bus) Walk(ctx context.Context, app backend.App, hidden bool) (*backend.Node, error) {
	w := &walk{batch: b.batch(ctx), hidden: hidden, cached: map[backend.ID]*node{}, below: map[backend.ID][]*node{}, seen: map[backend.ID]bool{}}
	w.ask(app.Root, properties+"Get", func(body []any) { w.gtk4 = as[string](body[0]) == "GTK" }, prefix+"Application", "ToolkitName")
	w.ask(backend.ID{App: app.Root.App, Path: "/org/a11y/atspi/cache"}, prefix+"Cache.GetItems", w.takeItems)
	if err := w.wait(); err != nil {
		return nil, err
	}
	// An app's cache can be late to list a new window.
	root := &node{Node: backend.Node{ID: app.Root, Role: "application", Shown: true}}
	w.list(root, 0)
	err := w.wait()
	w.prune(&root.Node)
	return &root.Node, err
}

func (w *walk) takeItems(body []any) {
	for _, item := range as[[][]any](body[0]) {
		if len(item) != 10 { // old Qt has another layout
			return
		}
		n := &node{index: int(as[int32](item[3])), childCount: int(as[int32](item[4]))}
		n.Node = backend.Node{
			ID: asID(item[0]), Name: as[string](item[6]), Role: roleName(as[uint32](item[7])), Description: as[string](item[8]), States: asStates(item[9]),
		}
		parent := asID(item[2])
		w.cached[n.ID], w.below[parent] = n, append(w.below[parent], n)
	}
}

func (w *walk) list(parent *node, depth int) {
	w.ask(parent.ID, prefix+"Accessible.GetChildren", func(body []any) {
		for _, id := range asIDs(body[0]) {
			w.add(parent, id, depth+1)
		}
	})
}

func (w *walk) add(parent *node, id backend.ID, depth int) {
	if w.seen[id] {
		return
	}
	if len(w.seen) >= maxNodes || depth > maxDepth {
		parent.Cut = true
		return
	}
	w.seen[id] = true
	if n := w.cached[id]; n != nil {
		parent.Children = append(parent.Children, &n.Node)
		w.visit(parent, n, depth)
		return
	}
	n := &node{Node: backend.Node{ID: id}}
	parent.Children = append(parent.Children, &n.Node)
	w.ask(id, prefix+"Accessible.GetState", func(body []any) {
		n.States = asStates(body[0])
		if !w.hidden && !w.shows(n) {
			return
		}
		// GetAll would also have the toolkit work out the parent, the locale and more.
		w.ask(id, properties+"Get", func(body []any) { n.Name = as[string](body[0]) }, prefix+"Accessible", "Name")
		w.ask(id, prefix+"Accessible.GetRole", func(body []any) {
			n.Role, n.childCount = roleName(as[uint32](body[0])), -1
			if n.interactive() {
				w.ask(id, properties+"Get", func(body []any) { n.Description = as[string](body[0]) }, prefix+"Accessible", "Description")
			}
			w.visit(parent, n, depth)
		})
	})
}

func (w *walk) shows(n *node) bool {
	return n.States.Has(backend.Showing) || (w.gtk4 && n.States.Has(backend.Visible))
}

func (n *node) interactive() bool {
	return n.States.Has(backend.Focusable|backend.Editable) || strings.Contains(n.Role, "button")
}

func (w *walk) visit(parent, n *node, depth int) {
	n.GTK4, n.Shown = w.gtk4, parent.Shown && w.shows(n)
	if n.Shown {
		w.detail(n)
	} else if !w.hidden {
		return
	}
	known := w.below[n.ID]
	switch {
	case n.States.Has(unlistable):
		w.ask(n.ID, properties+"Get", func(body []any) {
			n.Cut = as[int32](body[0]) > maxChildren
			if !n.Cut {
				w.list(n, depth)
			}
		}, prefix+"Accessible", "ChildCount")
	// GTK 4 caches only what has been asked for, and keeps what it has hidden since.
	case len(known) != n.childCount || (w.gtk4 && n.childCount != 0):
		w.list(n, depth)
	default:
		slices.SortStableFunc(known, func(a, b *node) int { return cmp.Compare(a.index, b.index) })
		for _, child := range known {
			w.add(n, child.ID, depth+1)
		}
	}
}

func (q *batch) askBox(n *backend.Node, take func(image.Rectangle)) {
	// On Wayland "screen" means the toplevel's surface, which also places the widgets of its popups.
	const screen, window = uint32(0), uint32(1)
	origin := screen
	if n.GTK4 {
		origin = window
	}
	q.ask(n.ID, prefix+"Component.GetExtents", func(body []any) {
		if box := as[[]any](body[0]); len(box) == 4 {
			at := func(i int) int { return int(as[int32](box[i])) }
			take(image.Rect(at(0), at(1), at(0)+max(0, at(2)), at(1)+max(0, at(3))))
		}
	}, origin)
}

func (w *walk) detail(n *node) {
	const labelledBy = 2
	w.askBox(&n.Node, func(box image.Rectangle) { n.Box, n.Stated = box, box })
	if (n.States.Has(backend.Editable) || n.Role == "text" || n.Role == "entry") && !n.Secret() {
		w.ask(n.ID, properties+"Get", func(body []any) {
			// Chromium answers a range that passes the end with nothing.
			if count := as[int32](body[0]); count > 0 {
				w.ask(n.ID, prefix+"Text.GetText", func(body []any) { n.Value = as[string](body[0]) }, int32(0), min(count, previewLength))
			}
		}, prefix+"Text", "CharacterCount")
	}
	if n.Name == "" && n.interactive() {
		w.ask(n.ID, prefix+"Accessible.GetRelationSet", func(body []any) {
			for _, relation := range as[[][]any](body[0]) {
				if len(relation) == 2 && as[uint32](relation[0]) == labelledBy && len(asIDs(relation[1])) > 0 {
					n.LabelledBy = asIDs(relation[1])[0]
				}
			}
		})
	}
}

// prune drops what vanished during the walk, and what was not asked for.
func (w *walk) prune(n *backend.Node) {
	n.Children = slices.DeleteFunc(n.Children, func(child *backend.Node) bool { return child.Role == "" || (!child.Shown && !w.hidden) })
	for _, child := range n.Children {
		w.prune(child)
	}
}
