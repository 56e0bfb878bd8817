package browser

import (
	"errors"
	"fmt"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/outline"
)

const maxCandidates = 20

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
	if outline.Fold(r.Text) == "" && r.Role == "" {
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

// Find is the one way from words to a ref.
func (b *Browser) Find(c *tool.Call, r *FindRequest) (*Found, error) {
	ctx, stop := b.unblocked(c)
	defer stop()
	v, err := b.observe(ctx, c, outline.Fold(r.Text))
	if err != nil {
		return nil, err
	}
	lines, err := b.scope(ctx, v, r.Within)
	if err != nil {
		return nil, err
	}
	places := outline.Find(lines, outline.Query{Name: b.secrets.mask(r.Text), Role: r.Role, Near: b.secrets.mask(r.Near), Exact: r.Exact})
	if len(places) == 0 {
		return nil, wire.Errorf(wire.CodeNotFound, "nothing on the page matches").WithHint("take a snapshot, or wait for it")
	}
	found, printer := &Found{}, b.printer(1200)
	var rows []string
	for _, i := range places[:min(len(places), maxCandidates)] {
		l := lines[i]
		l.Flags |= outline.HasRef
		m, row := Match{Ref: b.ref(l.Node), Role: l.Role, Name: wire.Shorten(l.Name, 200)}, printer.Line(l)
		if len(places) == 1 {
			return &Found{Text: row, Match: m}, nil
		}
		if m.Near = wire.Shorten(outline.Around(lines, i), 80); m.Near != "" {
			row += fmt.Sprintf(" near %q", m.Near)
		}
		found.Candidates, rows = append(found.Candidates, m), append(rows, row)
	}
	found.Text = strings.Join(rows, "\n")
	return found, wire.Errorf(wire.CodeAmbiguous, "%d elements match equally well", len(places)).WithHint("use one of their refs, or give role or near")
}
