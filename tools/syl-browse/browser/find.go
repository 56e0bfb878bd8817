package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
)

// FindRequest names an element in words.
type FindRequest struct {
	Text   string `json:"text" syl:"arg"`
	Role   string `json:"role" syl:"log"`
	Near   string `json:"near" help:"Text of its row or item"`
	Exact  bool   `json:"exact" syl:"rare" help:"Match the whole name only"`
	Within string `json:"within" syl:"rare,log" help:"Look only inside this ref"`
	onPage
}

// Validate refuses a search for anything at all.
func (r *FindRequest) Validate() error {
	if ui.Fold(r.Text) == "" && r.Role == "" {
		return errors.New("give text, a role or both")
	}
	return nil
}

// Match is an element that was found.
type Match struct {
	Ref  string `json:"ref,omitempty"`
	Role string `json:"role,omitempty"`
	Name string `json:"name,omitempty"`
	Near string `json:"near,omitempty"`
}

// Found is the single best match, or else the candidates.
type Found struct {
	Text string `json:"text"`
	Match
	Candidates []Match `json:"candidates,omitempty"`
}

// Find is the one way from words to a ref. It looks at the page as it is, and waits for nothing.
func (b *Browser) Find(c *tool.Call, r *FindRequest) (*Found, error) {
	ctx, stop := b.unblocked(c)
	defer stop()
	outline, matches, err := b.search(ctx, c, r)
	if err != nil {
		return nil, err
	}
	if len(matches) == 0 {
		return nil, wire.Errorf(wire.CodeNotFound, "nothing on the page matches").WithHint("take a snapshot, or wait for it")
	}
	const nameLimit, nearLimit = 200, 80
	found, around := &Found{}, ui.NewSurroundings(outline)
	var rows []string
	for _, i := range matches[:min(len(matches), ui.MaxCandidates)] {
		e := outline[i]
		m := Match{Ref: b.ref(e.Node), Role: e.Role, Name: wire.Shorten(e.Name, nameLimit)}
		row := e.Line(m.Ref, nameLimit)
		if len(matches) == 1 {
			return &Found{Text: row, Match: m}, nil
		}
		if m.Near = wire.Shorten(around.Text(i), nearLimit); m.Near != "" {
			row += fmt.Sprintf(" near %q", m.Near)
		}
		found.Candidates = append(found.Candidates, m)
		rows = append(rows, row)
	}
	found.Text = strings.Join(rows, "\n")
	return found, wire.Errorf(wire.CodeAmbiguous, "%d elements match equally well", len(matches)).WithHint("use one of their refs, or give role or near")
}

// search returns an outline and the best matches in it. Places cost time, so they are measured only to apply near,
// or to say what several matches are near.
func (b *Browser) search(ctx context.Context, c *tool.Call, r *FindRequest) (outline []ui.Element, matches []int, err error) {
	query := ui.Query{Name: b.secrets.mask(r.Text), Role: r.Role, Near: b.secrets.mask(r.Near), Exact: r.Exact}
	wanted := toFind(query.Name)
	wanted.Places = r.Near != ""
	for {
		v, err := b.observeWith(ctx, c, wanted)
		if err == nil {
			outline, err = b.scope(ctx, v, r.Within)
		}
		if err != nil {
			return nil, nil, err
		}
		matches, _ = ui.Find(outline, query)
		outsideRows := func(at int) bool { return ui.Row(outline, at) == nil }
		if wanted.Places || len(matches) < 2 || !slices.ContainsFunc(matches[:min(len(matches), ui.MaxCandidates)], outsideRows) {
			return outline, matches, nil
		}
		wanted.Places = true
	}
}
