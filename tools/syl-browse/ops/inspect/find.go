package inspect

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/syl-browse/browser"
	"github.com/syl-tools/syl/tools/syl-browse/page"
)

// Find is the one way from words to a ref. It looks at the page as it is, and waits for nothing. It fails as
// ambiguous, with the candidates, if several elements match equally well.
var Find = browser.Op(tool.Spec{
	Name: "find", Kind: wire.Read, Finds: true,
	Summary: "Get an element's ref by its name.", Example: "syl-browse find Delete --role button --near Alice | syl-browse click -",
}, find)

type findRequest struct {
	Text   string `json:"text" syl:"arg"`
	Role   string `json:"role" syl:"log"`
	Near   string `json:"near" help:"Text of its row or item"`
	Exact  bool   `json:"exact" syl:"rare" help:"Match the whole name only"`
	Within string `json:"within" syl:"rare,log" help:"Look only inside this ref"`
	browser.OnPage
}

// Validate refuses a search for anything at all.
func (r *findRequest) Validate() error {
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

// findResult is the single best match, or else the candidates.
type findResult struct {
	Text string `json:"text"`
	Match
	Candidates []Match `json:"candidates,omitempty"`
}

func find(b *browser.Browser, c *tool.Call, r *findRequest) (*findResult, error) {
	ctx, stop := b.Tabs.UntilDialog(c)
	defer stop()
	query := ui.Query{Name: b.Secrets.Mask(r.Text), Role: r.Role, Near: b.Secrets.Mask(r.Near), Exact: r.Exact}
	outline, matches, err := search(ctx, b, c, query, r.Within)
	if err != nil {
		return nil, err
	}
	unclear := wire.Errorf(wire.CodeAmbiguous, "%d elements match equally well", len(matches)).WithHint("use one of their refs, or give role or near")
	sure := len(matches) == 1
	if len(matches) == 0 { // list what near has ruled out, if anything
		query.Near = ""
		matches, _ = ui.Find(outline, query)
		unclear = wire.Errorf(wire.CodeNotFound, "no match is near that text").WithHint("use the ref of one of these, if it is the one you mean")
	}
	if len(matches) == 0 {
		return nil, wire.Errorf(wire.CodeNotFound, "nothing on the page matches").WithHint("take a snapshot, or wait for it")
	}
	const nameLimit, nearLimit = 200, 80
	found, around := &findResult{}, ui.NewSurroundings(outline)
	var rows []string
	for _, i := range matches[:min(len(matches), ui.MaxCandidates)] {
		e := outline[i]
		m := Match{Ref: b.Pages.Show(e), Role: e.Role, Name: wire.Shorten(e.Name, nameLimit)}
		row := e.Line(m.Ref, nameLimit)
		if sure {
			return &findResult{Text: row, Match: m}, nil
		}
		if m.Near = wire.Shorten(around.Text(i), nearLimit); m.Near != "" {
			row += fmt.Sprintf(" near %q", m.Near)
		}
		found.Candidates = append(found.Candidates, m)
		rows = append(rows, row)
	}
	found.Text = strings.Join(rows, "\n")
	return found, unclear
}

// search returns an outline and the best matches in it. Places cost time, so they are measured only to apply near,
// or to say what several matches are near.
func search(ctx context.Context, b *browser.Browser, c *tool.Call, query ui.Query, ref string) (outline []ui.Element, matches []int, err error) {
	wanted := page.ToFind(query.Name)
	wanted.Places = query.Near != ""
	for {
		v, err := b.Observe(ctx, c, wanted)
		if err == nil {
			outline, err = within(ctx, b, v, ref)
		}
		if err != nil {
			return nil, nil, err
		}
		matches, _ = ui.Find(outline, query)
		if wanted.Places || len(matches) < 2 {
			return outline, matches, nil
		}
		around := ui.NewSurroundings(outline)
		outsideRows := func(at int) bool { return !around.InRow(at) }
		if !slices.ContainsFunc(matches[:min(len(matches), ui.MaxCandidates)], outsideRows) {
			return outline, matches, nil
		}
		wanted.Places = true
	}
}
