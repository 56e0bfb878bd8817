package ground

import (
	"cmp"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// Assert tests the condition of a wait once, without waiting, and fails as mismatch unless it holds.
var Assert = tool.Local(tool.Spec{
	Name: "assert", Kind: wire.Read, Waits: true, Image: true, AnySurface: true,
	Summary: "Check what wait would wait for, now, and return the evidence with a picture.", Example: "syl-ground assert Saved --out proof.png",
}, assert)

// AssertLive is the part of Assert that the keeper does, for a desktop. A picture is read in the caller's process.
var AssertLive = desktop.NewOp(tool.Spec{Name: "assert", Kind: wire.Read}, assertLive)

type assertRequest struct {
	Condition
	Source
}

// Assess goes by the source, which need not be a desktop.
func (r *assertRequest) Assess(c *tool.Call) (tool.Risk, error) { return r.Source.Assess(c) }

func assert(c *tool.Call, r *assertRequest) (*Evidence, error) {
	live, err := r.live(c)
	switch {
	case err != nil:
		return nil, err
	case live:
		return AssertLive.Ask(c, &r.Condition)
	case r.Text == "":
		return nil, wire.Errorf(wire.CodeInvalid, "only a text can be asserted of a picture")
	}
	p, err := r.open(c, false, desktop.Scope{Window: r.Window})
	if err != nil {
		return nil, err
	}
	lines, _, err := p.read(c)
	if err != nil {
		return nil, err
	}
	return &Evidence{Found: screen.Sighting(lines, r.Text), Picture: screen.Picture{Frame: p.Frame}}, r.Judge(screen.Count(lines, r.Text) > 0)
}

func assertLive(d *desktop.Session, c *tool.Call, r *Condition) (*Evidence, error) {
	f, g, err := (&watch{Session: d, Condition: r, c: c, pictures: true}).test()
	if err != nil {
		return nil, err
	}
	d.RememberShown(c, g.Look, g.View)
	picture, err := g.Look.Picture(c, g.View)
	return &Evidence{Found: f.Found, Picture: picture}, cmp.Or(err, r.Judge(f.holds))
}
