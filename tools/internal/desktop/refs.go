package desktop

import (
	"context"
	"strconv"
	"strings"
	"sync"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/desktop/scene"
	"github.com/syl-tools/syl/tools/internal/ui"
)

// refs names widgets. A number is never used twice.
type refs struct {
	mu    sync.Mutex
	last  int
	byID  map[backend.ID]string
	shown map[string]shownAs
}

// shownAs is what a caller was last told of a widget.
type shownAs struct {
	id          backend.ID
	role, label string
	window      int
}

// maxRefs bounds the names kept for apps that make widgets without end. Past it all refs go stale.
const maxRefs = 200000

func (r *refs) name(w *scene.Widget) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byID == nil || len(r.byID) >= maxRefs {
		r.byID, r.shown = map[backend.ID]string{}, map[string]shownAs{}
	}
	ref := r.byID[w.ID]
	if ref == "" {
		r.last++
		ref = "e" + strconv.Itoa(r.last)
	}
	r.byID[w.ID], r.shown[ref] = ref, shownAs{w.ID, w.Role, w.Label, w.Window.ID}
	return ref
}

func (r *refs) lookup(ref string) (shownAs, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	ref = strings.ToLower(strings.TrimLeft(strings.TrimSpace(ref), "@"))
	if was, ok := r.shown[ref]; ok {
		return was, nil
	}
	if ref == "-" {
		return shownAs{}, wire.Errorf(wire.CodeInvalid, `"-" is not a ref`).WithHint(`to read a pipeline, put "-" last`)
	}
	if n, err := strconv.Atoi(strings.TrimPrefix(ref, "e")); err == nil && ref[0] == 'e' && n >= 1 && n <= r.last {
		return shownAs{}, ui.Stale("%s is gone", ref)
	}
	return shownAs{}, wire.Errorf(wire.CodeNotFound, "there is no widget %.40q", ref).WithHint("refs such as e12 come from see, tree and find")
}

// Resolve finds the widget that a ref names, as it is now.
func (d *Session) Resolve(ctx context.Context, all scene.Windows, ref string) (*scene.Scene, *scene.Widget, error) {
	s, w, _, err := d.resolve(ctx, all, ref)
	return s, w, err
}

// resolve also returns what the caller was last told of the widget.
func (d *Session) resolve(ctx context.Context, all scene.Windows, ref string) (*scene.Scene, *scene.Widget, shownAs, error) {
	was, err := d.refs.lookup(ref)
	if err != nil {
		return nil, nil, was, err
	}
	window := all.ByID(was.window)
	if window.ID == 0 {
		return nil, nil, was, ui.Stale("the window of %s has closed", ref)
	}
	chosen := scene.Windows{window}
	if focused := all.Focused(); focused.ID != 0 && focused.ID != window.ID { // it may have a menu open
		chosen = append(chosen, focused)
	}
	s, err := d.Survey(ctx, all, chosen, false)
	if err != nil {
		return nil, nil, was, err
	}
	if why := s.NoTree[window.ID]; why != "" {
		return nil, nil, was, wire.Errorf(wire.CodeUnavailable, "%s has no widget tree now: %s", scene.Title(window), why)
	}
	for _, w := range s.Widgets {
		if w.ID == was.id {
			return s, w, was, nil
		}
	}
	return nil, nil, was, ui.Stale("%s (%s %.80q) is gone or hidden", ref, was.role, was.label)
}
