package desktop

import (
	"cmp"
	"context"
	"image"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/desktop/scene"
	"github.com/syl-tools/syl/tools/internal/ocr"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// Scope is where to look.
type Scope struct {
	Window   string     `json:"window,omitempty" help:"Only in this window: its id, title or app"`
	Region   screen.Box `json:"region,omitempty" syl:"commas,rare" help:"Only in x,y,width,height"`
	Language string     `json:"language,omitempty" syl:"rare" help:"For OCR, as tesseract names it: eng, deu+eng (SYL_OCR_LANG)"`
}

// Validate checks the region.
func (s *Scope) Validate() error { return s.Region.Check() }

// Search is where a search looks, and in whose pixels it answers.
type Search struct {
	// Look has the pixels of the request's obs if it has one, and Windows is always of now.
	Look            *scene.Look
	View            screen.View
	Area            image.Rectangle
	Windows, Chosen scene.Windows
	// Only is the window that the search is held to, if any.
	Only backend.Window
}

// BeginSearch keeps the request's obs, so that an action on what is found is checked against that picture.
func (d *Session) BeginSearch(c *tool.Call, scope Scope) (g Search, err error) {
	if g.Look, g.View, err = Seen(c); err != nil {
		return g, err
	}
	given := g.Look != nil
	if given {
		g.Windows, err = d.Backend.Windows.List(c)
	} else {
		c.Observe()
		if g.Look, err = d.TakeLook(c); err == nil {
			g.Windows = g.Look.Windows
		}
	}
	if err == nil && scope.Window != "" {
		g.Only, err = g.Windows.Named(scope.Window)
	}
	if err != nil {
		return g, err
	}
	if !given {
		g.View = d.PlainView(c, g.Look)
		d.Remember(c, g.Look, g.View)
	}
	region, err := scope.Region.Within(g.View.Bounds)
	g.Area = screen.Units.Map(region, g.View.Transform)
	g.Chosen = g.Windows.Within(g.Area)
	if g.Only.ID != 0 {
		g.Area, g.Chosen = g.Area.Intersect(g.Only.Area), scene.Windows{g.Only}
	}
	NotePartial(g.Look, c, g.Area)
	return g, err
}

// ReadPixels returns the lines in a search's area, in the pixels of its view. It reads each output's own
// pixels, however small the picture was.
func (d *Session) ReadPixels(ctx context.Context, g Search, language string) (all []ocr.Line, fresh int, err error) {
	for _, o := range g.Look.Outputs {
		t := scene.TransformOf(o)
		lines, n, err := d.reader.Read(ctx, o.Pixels, t.Map(g.Area, screen.Units), t.Scale, cmp.Or(language, tool.Setting("SYL_OCR_LANG")))
		if err != nil {
			return nil, 0, err
		}
		for _, line := range lines {
			if top := g.Look.Windows.At(screen.Middle(screen.Units.Map(line.Box(), t))); g.Only.ID != 0 && top.ID != g.Only.ID {
				continue
			}
			for i := range line {
				line[i].Box = g.View.Map(line[i].Box, t)
			}
			all = append(all, line)
		}
		fresh += n
	}
	return all, fresh, nil
}
