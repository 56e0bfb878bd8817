package locate

import (
	"context"
	"fmt"
	"strings"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/syl-browse/browser"
	"github.com/syl-tools/syl/tools/syl-browse/page"
	"github.com/syl-tools/syl/tools/syl-browse/tab"
)

// Found is what a search came to.
type Found struct {
	// View is the page that was searched.
	View *tab.View

	search  *search
	outline []ui.Element
	matches []int
	// doubt says why the matches are only candidates, if they are.
	doubt *wire.Error
}

// One returns the single best match. Otherwise the error is not_found or ambiguous, and there may be Candidates.
func (f *Found) One() (page.Element, error) {
	switch {
	case len(f.matches) == 0:
		return page.Element{}, wire.Errorf(wire.CodeNotFound, "nothing on the page matches").WithHint("take a snapshot, or wait for it")
	case f.doubt != nil:
		return page.Element{}, f.doubt.WithHint("use the ref of one of these, if it is the one you mean")
	case len(f.matches) > 1:
		return page.Element{}, wire.Errorf(wire.CodeAmbiguous, "%d elements match equally well", len(f.matches)).WithHint("use one of their refs, or give role or near")
	}
	return f.search.browser.Tabs.Resolve(f.search.browser.Pages.Show(f.outline[f.matches[0]]))
}

// Match is an element that was found.
type Match struct {
	Ref  string `json:"ref,omitempty"`
	Role string `json:"role,omitempty"`
	Name string `json:"name,omitempty"`
	Near string `json:"near,omitempty"`
}

func (f *Found) listed() []int { return f.matches[:min(len(f.matches), ui.MaxCandidates)] }

// Candidates returns the first of the matches, and a line for each. Unless there is One, they say what they are near.
func (f *Found) Candidates() (matches []Match, text string) {
	const nameLimit, nearLimit = 200, 80
	var around *ui.Surroundings
	if len(f.matches) > 1 || f.doubt != nil {
		around = ui.NewSurroundings(f.outline)
	}
	var lines []string
	for _, at := range f.listed() {
		e := f.outline[at]
		m := Match{Ref: f.search.browser.Pages.Show(e), Role: e.Role, Name: wire.Shorten(e.Name, nameLimit)}
		line := e.Line(m.Ref, nameLimit)
		if around != nil {
			m.Near = wire.Shorten(around.Text(at), nearLimit)
		}
		if m.Near != "" {
			line += fmt.Sprintf(" near %q", m.Near)
		}
		matches, lines = append(matches, m), append(lines, line)
	}
	return matches, strings.Join(lines, "\n")
}

// ToLookAt returns the element of a ref, if it is still what it was, or else the one that has a name.
func ToLookAt(ctx context.Context, b *browser.Browser, refOrName string) (page.Element, error) {
	if page.IsRef(refOrName) {
		return b.Tabs.ResolveFresh(ctx, refOrName)
	}
	found, err := Search(ctx, b, Target{Text: refOrName}, ToRead)
	if err != nil {
		return page.Element{}, err
	}
	return found.One()
}

// Inside returns the element of a ref or a name, and its part of a view's outline. Of several with the name, such
// as a dialog and its heading, it takes the one that holds other lines.
func Inside(ctx context.Context, b *browser.Browser, v *tab.View, refOrName string) (page.Element, []ui.Element, error) {
	if !page.IsRef(refOrName) {
		var holders []ui.Element
		for i, e := range v.Outline()[:max(0, len(v.Outline())-1)] {
			if v.Outline()[i+1].Depth > e.Depth {
				holders = append(holders, e)
			}
		}
		if matches, _ := ui.Find(holders, ui.Query{Name: b.Secrets.Mask(refOrName)}); len(matches) == 1 {
			refOrName = b.Pages.Show(holders[matches[0]])
		}
	}
	e, err := ToLookAt(ctx, b, refOrName)
	if err != nil {
		return e, nil, err
	}
	if outline := ui.Under(v.Outline(), e.Node()); outline != nil {
		return e, outline, nil
	}
	return e, nil, wire.Errorf(wire.CodeNotFound, "%s is hidden, or has no line of its own", e.Ref)
}

// isForeign reports whether an element is in a frame of another origin than its page's.
func isForeign(e page.Element) bool {
	origin := e.Doc.Origin()
	return origin != "" && origin != e.Doc.Top().Origin()
}

// ForAction is One, but refuses an element that the guards were not told of. See [Assess].
func (f *Found) ForAction() (page.Element, error) {
	e, err := f.One()
	if err == nil && isForeign(e) {
		return e, wire.Errorf(wire.CodeStale, "the match has only now shown, in a frame of %s", e.Doc.Origin()).WithHint("use its ref, %s", e.Ref)
	}
	return e, err
}
