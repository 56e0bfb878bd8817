package main

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desk"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

type findRequest struct {
	desk.Query
	Grid
	Source
}

func (r *findRequest) Validate() error {
	if r.Text = strings.TrimSpace(r.Text); r.Text == "" && r.Role == "" {
		return errors.New("give a text or a role")
	}
	if r.Role != "" && (r.Via == "ocr" || r.Via == "grid") {
		return errors.New("only the widget tree knows roles: leave out role or via")
	}
	return cmp.Or(desk.CheckRole(r.Role), r.Scope.Validate())
}

// grounder is the way to search: the request's, or else the operator's if that can serve it.
func (r *findRequest) grounder() (string, error) {
	preferred := strings.ToLower(strings.TrimSpace(tool.Setting("SYL_GROUNDER")))
	switch {
	case r.Via != "":
		return r.Via, nil
	case !slices.Contains([]string{"", "auto", "a11y", "ocr", "grid", "vlm"}, preferred):
		return "", wire.Errorf(wire.CodeInvalid, "SYL_GROUNDER is %.40q, not one of auto, a11y, ocr, grid and vlm", preferred)
	case preferred == "" || (r.Role != "" && preferred != "vlm" && preferred != "a11y"):
		return "auto", nil
	}
	return preferred, nil
}

func locate(c *tool.Call, r *findRequest) (*screen.Found, error) {
	live, err := r.live(c)
	if err == nil {
		r.Via, err = r.grounder()
	}
	switch {
	case err != nil:
		return nil, err
	case live && r.Via != "grid" && r.Via != "vlm":
		r.Language = language(r.Language)
		return desk.Find.Ask(c, &r.Query)
	case r.Via == "a11y" || (r.Role != "" && r.Via != "vlm"):
		return nil, wire.Errorf(wire.CodeUnavailable, "a picture has no widget tree").WithHint("find by text, with via ocr or vlm")
	}
	p, err := r.open(c, live, r.Scope)
	if err != nil {
		return nil, err
	}
	switch r.Via {
	case "grid":
		return r.cell(p.within, r.Text)
	case "vlm":
		return askModel(c, p, &r.Query)
	}
	lines, _, err := p.read(c)
	if err != nil {
		return nil, err
	}
	matches, _ := screen.InLines(lines, r.Text)
	return r.Choose(matches, "ocr")
}

type ocrRequest struct {
	desk.Scope
	Source
}

func recognise(c *tool.Call, r *ocrRequest) (*screen.Reading, error) {
	live, err := r.live(c)
	if err != nil {
		return nil, err
	}
	if r.Language = language(r.Language); live {
		return desk.OCR.Ask(c, &r.Scope)
	}
	p, err := r.open(c, false, r.Scope)
	if err != nil {
		return nil, err
	}
	lines, fresh, err := p.read(c)
	if err != nil {
		return nil, err
	}
	return screen.ReadingOf(lines, fresh), nil
}

type assertRequest struct {
	desk.Condition
	Source
}

// Assess is the source's, since other surfaces than a desktop will do.
func (r *assertRequest) Assess(c *tool.Call) (tool.Risk, error) { return r.Source.Assess(c) }

func assert(c *tool.Call, r *assertRequest) (*desk.Evidence, error) {
	live, err := r.live(c)
	switch {
	case err != nil:
		return nil, err
	case live:
		return desk.Assert.Ask(c, &r.Condition)
	case r.Text == "":
		return nil, wire.Errorf(wire.CodeInvalid, "only a text can be asserted of a picture")
	}
	p, err := r.open(c, false, desk.Scope{Window: r.Window})
	if err != nil {
		return nil, err
	}
	lines, _, err := p.read(c)
	if err != nil {
		return nil, err
	}
	return &desk.Evidence{Found: screen.Sighting(lines, r.Text), Picture: screen.Picture{Frame: p.Frame}}, r.Judge(screen.Count(lines, r.Text) > 0)
}
