package ground

import (
	"image"
	"image/color"
	"image/draw"
	"slices"
	"strconv"
	"strings"

	"github.com/syl-tools/syl/lib/frame"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop"
	"github.com/syl-tools/syl/tools/internal/desktop/scene"
	"github.com/syl-tools/syl/tools/internal/lettering"
	"github.com/syl-tools/syl/tools/internal/ocr"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// Annotate checks the window and the region as Find does, and draws on one look, without a wait.
var Annotate = tool.Local(tool.Spec{
	Name: "annotate", Kind: wire.Read, Image: true, AnySurface: true,
	Summary: "Draw numbered marks on what can be clicked, or a labelled grid.", Example: "syl-ground annotate --out marks.png",
}, annotate)

type annotateRequest struct {
	Cells bool `json:"grid,omitempty" help:"A grid, whose cells find takes with via grid"`
	Grid
	desktop.Scope
	Source
}

// mark is a label in the picture. A widget's is the number of its ref; a text's begins with t.
type mark struct {
	Mark string `json:"mark"`
	screen.Widget
}

type annotated struct {
	Text string `json:"text"`
	frame.Frame
	Marks []mark `json:"marks,omitempty"`
}

// inks are dark enough for white lettering, and tell neighbouring marks apart.
var inks = []color.RGBA{{200, 20, 60, 255}, {0, 90, 200, 255}, {0, 120, 50, 255}, {140, 40, 180, 255}, {180, 80, 0, 255}}

func annotate(c *tool.Call, r *annotateRequest) (*annotated, error) {
	live, err := r.live(c)
	if err != nil {
		return nil, err
	}
	var overview *desktop.Overview
	if live && !r.Cells {
		if overview, err = See.Ask(c, &SeeRequest{Part: desktop.Part{Part: screen.Part{Window: r.Window}}}); err != nil {
			return nil, err
		}
		r.Source, r.Window = Source{overview.Image, overview.Transform}, ""
	}
	p, err := r.open(c, live && overview == nil, r.Scope)
	if err != nil {
		return nil, err
	}
	out := &annotated{Frame: p.Frame}
	if r.Cells {
		p.drawGrid(r.Grid)
		out.Text = "cells A1 to " + r.last(p.within)
	} else if out.Marks, err = p.marks(c, overview); err != nil {
		return nil, err
	}
	p.drawMarks(out.Marks)
	for _, m := range out.Marks {
		if m.Ref == "" {
			out.Text += m.Mark + " "
		}
		out.Text += m.String() + "\n"
	}
	out.Image, err = c.SaveFrame(frame.PNG(p.RGBA), ".png")
	return out, err
}

// marks returns a scene's controls, and the lines of text wherever there is no widget tree.
func (p *picture) marks(c *tool.Call, overview *desktop.Overview) (marks []mark, err error) {
	bare := func(image.Point) bool { return true }
	// Where windows have no place, nor have their widgets.
	if overview != nil && !slices.ContainsFunc(overview.Windows, func(w scene.Window) bool { return w.Box == nil }) {
		for _, w := range overview.Widgets {
			if w.X != nil && image.Pt(*w.X, *w.Y).In(p.within) && !ui.OnlySays(w.Role) {
				marks = append(marks, mark{strings.TrimPrefix(w.Ref, "e"), w})
			}
		}
		var treeless image.Rectangle
		for _, w := range overview.Windows {
			if w.NoTree {
				treeless = treeless.Union(w.Box.Rect())
			}
		}
		p.within = p.within.Intersect(treeless)
		if ocr.Check() != nil {
			return marks, nil //nolint:nilerr // without OCR the widgets are still worth marking
		}
		bare = func(at image.Point) bool {
			top := slices.IndexFunc(overview.Windows, func(w scene.Window) bool { return !w.Hidden && at.In(w.Box.Rect()) })
			return top >= 0 && overview.Windows[top].NoTree
		}
	}
	lines, _, err := p.read(c)
	controls := len(marks)
	for _, line := range lines {
		if w := screen.At(line.Box()); bare(image.Pt(*w.X, *w.Y)) {
			w.Name = line.Text()
			marks = append(marks, mark{"t" + strconv.Itoa(len(marks)-controls+1), w})
		}
	}
	return marks, err
}

func (p *picture) fill(r image.Rectangle, ink color.Color) {
	draw.Draw(p.RGBA, r, image.NewUniform(ink), image.Point{}, draw.Over)
}

func (p *picture) outline(r image.Rectangle, ink color.Color) {
	p.fill(image.Rect(r.Min.X, r.Min.Y, r.Max.X, r.Min.Y+1), ink)
	p.fill(image.Rect(r.Min.X, r.Max.Y-1, r.Max.X, r.Max.Y), ink)
	p.fill(image.Rect(r.Min.X, r.Min.Y, r.Min.X+1, r.Max.Y), ink)
	p.fill(image.Rect(r.Max.X-1, r.Min.Y, r.Max.X, r.Max.Y), ink)
}

// tag writes a label in a corner of a box, or above the box if it would hide what is in it.
func (p *picture) tag(text string, box image.Rectangle, ink color.Color) {
	const padding = 2
	letters := lettering.Mask(text, 12*p.density())
	plate := image.Rectangle{Max: letters.Rect.Inset(-padding).Size()}.Add(box.Min)
	if box.Dy() < 2*plate.Dy() && plate.Min.Y >= plate.Dy() {
		plate = plate.Sub(image.Pt(0, plate.Dy()-padding))
	}
	plate = plate.Sub(image.Pt(max(0, plate.Max.X-p.Rect.Max.X), 0))
	p.fill(plate, ink)
	draw.DrawMask(p.RGBA, plate.Inset(padding), image.White, image.Point{}, letters, image.Point{}, draw.Over)
}

func (p *picture) drawMarks(marks []mark) {
	for i, m := range marks {
		p.outline(m.Box.Rect(), inks[i%len(inks)])
	}
	for i, m := range marks {
		p.tag(m.Mark, m.Box.Rect(), inks[i%len(inks)])
	}
}

func (p *picture) drawGrid(g Grid) {
	for i := range g.Cols * g.rows(p.within) {
		box := g.box(p.within, i%g.Cols, i/g.Cols)
		p.outline(box, color.NRGBA{200, 20, 60, 110})
		p.tag(cellName(i%g.Cols, i/g.Cols), box, color.NRGBA{200, 20, 60, 200})
	}
}
