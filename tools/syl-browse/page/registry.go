package page

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/syl-browse/secret"
)

// Registry numbers the documents of all of a session's pages, and gives out the refs of their elements.
// It is safe for concurrent use, as are its pages.
type Registry struct {
	ui.Shown
	secrets *secret.Set

	mu        sync.Mutex
	documents map[int]*Document
	lastDoc   int
	// refs are those that are still good, in order of number.
	refs    []ref
	lastRef int
}

type ref struct {
	number int
	node   ui.Node
}

// NewRegistry returns a registry whose pages mask secrets in all that they read.
func NewRegistry(secrets *secret.Set) *Registry {
	return &Registry{secrets: secrets, documents: map[int]*Document{}}
}

func (r *Registry) locked(work func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	work()
}

// Documents returns every document that has been read and is still there.
func (r *Registry) Documents() []*Document {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Values(r.documents))
}

// Ref gives a node its ref, for good. Only nodes that are shown get one, which keeps refs short.
func (r *Registry) Ref(node ui.Node) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	d := r.documents[node.Doc]
	if d != nil && d.refs[node.ID] != 0 {
		return "e" + strconv.Itoa(d.refs[node.ID])
	}
	r.lastRef++
	if d != nil {
		d.refs[node.ID] = r.lastRef
		r.refs = append(r.refs, ref{r.lastRef, node})
	}
	return "e" + strconv.Itoa(r.lastRef)
}

// Show is Ref for an element that a result will describe.
func (r *Registry) Show(e ui.Element) string {
	ref := r.Ref(e.Node)
	r.Note(ref, e)
	return ref
}

// Printer writes outlines of up to budget bytes, and gives refs to what it writes.
func (r *Registry) Printer(budget int) ui.Printer {
	return ui.Printer{Ref: r.Show, Budget: max(budget, 200)}
}

// parseRef reads e12, @e12 or [e12]. With a capital it is a name, as of a seat or a cell.
func parseRef(written string) (number int, isRef bool) {
	digits, isRef := strings.CutPrefix(strings.Trim(written, "@[] "), "e")
	number, err := strconv.Atoi(digits)
	return number, isRef && err == nil && number >= 0
}

// IsRef reports whether a text is written as a ref.
func IsRef(written string) bool {
	_, isRef := parseRef(written)
	return isRef
}

// Framed reports whether a tab had frames of another origin than its page's at the last look.
func (r *Registry) Framed(tab int) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, d := range r.documents {
		if d.page.tab == tab && d.origin != "" && d.origin != d.Top().origin {
			return true
		}
	}
	return false
}

// byDocument runs work once for each document that some nodes are in, with their ids.
func (r *Registry) byDocument(nodes []ui.Node, work func(d *Document, ids []int) error) error {
	idsByDoc := map[int][]int{}
	for _, node := range nodes {
		idsByDoc[node.Doc] = append(idsByDoc[node.Doc], node.ID)
	}
	for doc, ids := range idsByDoc {
		var d *Document
		r.locked(func() { d = r.documents[doc] })
		if d == nil {
			return ErrGone
		}
		if err := work(d, ids); err != nil {
			return err
		}
	}
	return nil
}

// Resolve returns the element of a ref, which must be in the current tab.
// It does not ask the page whether the element is still there.
func (r *Registry) Resolve(written string, currentTab int) (Element, error) {
	number, isRef := parseRef(written)
	if !isRef || number == 0 {
		return Element{}, wire.Errorf(wire.CodeInvalid, "a ref looks like e12").WithHint("take one from snapshot or find")
	}
	name := "e" + strconv.Itoa(number)
	r.mu.Lock()
	defer r.mu.Unlock()
	if number > r.lastRef {
		return Element{}, wire.Errorf(wire.CodeNotFound, "%s was never given out", name).WithHint("take a ref from snapshot or find")
	}
	i, found := slices.BinarySearchFunc(r.refs, number, func(given ref, n int) int { return given.number - n })
	if !found {
		return Element{}, wire.Errorf(wire.CodeStale, "%s was on a page that has navigated away", name).WithHint(hintLook)
	}
	node := r.refs[i].node
	d := r.documents[node.Doc]
	if d.page.tab != currentTab {
		return Element{}, wire.Errorf(wire.CodeStale, "%s is in tab %d, which is not the current one", name, d.page.tab).WithHint("switch to that tab first")
	}
	return Element{Doc: d, Ref: name, id: node.ID}, nil
}
