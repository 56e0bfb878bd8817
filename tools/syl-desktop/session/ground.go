package session

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desk"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/ocr"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

func (all windows) within(area image.Rectangle) windows {
	return slices.DeleteFunc(slices.Clone(all), func(w backend.Window) bool { return !w.Visible || !w.Frame.Overlaps(area) })
}

// list writes a scene as a result: each window, and under it those of its widgets that keep returns true for.
func (d *Desktop) list(s *scene, shown windows, v view, keep func(*widget, *screen.Widget) bool) *desk.Scene {
	out := &desk.Scene{Windows: []desk.Window{}, Widgets: []screen.Widget{}}
	var text strings.Builder
	for _, window := range shown {
		out.Windows = append(out.Windows, describe(window, v.Transform))
		fmt.Fprintln(&text, out.Windows[len(out.Windows)-1])
		if why := s.blind[window.ID]; why != "" {
			out.Windows[len(out.Windows)-1].NoTree = true
			out.Problems = append(out.Problems, title(window)+" has no widget tree: "+why)
			fmt.Fprintln(&text, " no widget tree:", why)
		}
		for _, w := range s.widgets {
			if w.window.ID != window.ID {
				continue
			}
			if w.Cut {
				out.Problems = append(out.Problems, fmt.Sprintf("%s has too many widgets to list: use ocr there", w))
				fmt.Fprintln(&text, " "+out.Problems[len(out.Problems)-1])
			}
			var listed screen.Widget
			if keep(w, &listed) {
				out.Widgets = append(out.Widgets, listed)
				fmt.Fprintln(&text, strings.Repeat(" ", listed.Depth), listed)
			}
		}
	}
	if d.placed() != nil {
		out.Problems = append(out.Problems, "on this desktop widgets have no place: click what find reads in the pixels, or use press and set_text")
		fmt.Fprintln(&text, out.Problems[len(out.Problems)-1])
	}
	out.Text = cmp.Or(text.String(), "no windows")
	return out
}

// See gives the picture and the widgets. It fails only if it can give neither.
func (d *Desktop) See(c *tool.Call, r *desk.SeeRequest) (*desk.Scene, error) {
	now, v, err := d.observe(c, r.Part, c.FromModel())
	if now == nil && c.Err() == nil {
		return d.seeWithoutPixels(c, err)
	} else if err != nil {
		return nil, err
	}
	d.show(c, now, v)
	var picture screen.Picture
	drawn := make(chan error, 1)
	go func() {
		var err error
		if !r.NoImage {
			picture, err = now.picture(c, v)
		}
		drawn <- err
	}()
	shown := now.windows
	if r.Window != "" {
		shown = now.windows.matching(r.Window)
	}
	s, err := d.survey(c, now.windows, shown.within(v.area()), false)
	pictureErr := <-drawn
	if err != nil {
		return nil, err
	}
	out := d.listInSight(s, shown, v)
	if out.Picture = picture; pictureErr != nil {
		noPicture(out, pictureErr)
	}
	return out, nil
}

// Look shows a private desktop beside a stale refusal. The user's own is shown only to a read, which has its own guards.
func (d *Desktop) Look(c *tool.Call) (any, error) {
	if d.guest != nil {
		return nil, nil
	}
	return d.See(c, &desk.SeeRequest{})
}

// listInSight lists the controls and labels that a view shows.
func (d *Desktop) listInSight(s *scene, shown windows, v view) *desk.Scene {
	return d.list(s, shown, v, func(w *widget, listed *screen.Widget) bool {
		says := ui.OnlySays(w.Role) && w.label != ""
		if _, obstacle := s.spot(w, v.area()); (obstacle != "" && (!w.window.Unplaced || w.area.Empty())) || (!w.actionable() && !says) || w.repeats() != nil {
			return false
		}
		*listed = d.publish(s, w, v)
		return true
	})
}

func noPicture(out *desk.Scene, why error) {
	problem := fmt.Sprintf("there is no picture (%v): act by ref, and check for room in SYL_RUNTIME_DIR or start the desktop again", why)
	out.Problems, out.Text = append(out.Problems, problem), problem+"\n"+out.Text
}

func (d *Desktop) seeWithoutPixels(c *tool.Call, why error) (*desk.Scene, error) {
	all, err := d.seat.Windows.List(c)
	if err != nil {
		return nil, why
	}
	s, err := d.survey(c, all, all, false)
	if err != nil {
		return nil, err
	}
	v := view{units, everywhere}
	out := d.list(s, all, v, func(w *widget, listed *screen.Widget) bool {
		*listed = d.publish(s, w, v)
		return w.actionable() && w.repeats() == nil
	})
	noPicture(out, why)
	return out, nil
}

// ground is where a search looks, and in whose pixels it answers.
type ground struct {
	// look has the pixels of the request's obs if it has one, and windows is always of now.
	look            *look
	view            view
	area            image.Rectangle
	windows, chosen windows
	// only is the window that the search is held to, if any.
	only backend.Window
}

// ground keeps the request's obs, so that an action on what is found is checked against that picture.
func (d *Desktop) ground(c *tool.Call, scope desk.Scope) (g ground, err error) {
	if g.look, g.view, err = seen(c); err != nil {
		return g, err
	}
	given := g.look != nil
	if given {
		g.windows, err = d.seat.Windows.List(c)
	} else {
		c.Observe()
		if g.look, err = d.look(c); err == nil {
			g.windows = g.look.windows
		}
	}
	if err == nil && scope.Window != "" {
		g.only, err = g.windows.named(scope.Window)
	}
	if err != nil {
		return g, err
	}
	if !given {
		g.view = d.plainView(c, g.look)
		d.remember(c, g.look, g.view)
	}
	region, err := scope.Region.Within(g.view.bounds)
	g.area = units.Map(region, g.view.Transform)
	if g.chosen = g.windows.within(g.area); g.only.ID != 0 {
		g.area, g.chosen = g.area.Intersect(g.only.Area), windows{g.only}
	}
	g.look.notePartial(c, g.area)
	return g, err
}

// Tree lists widgets under their parents.
func (d *Desktop) Tree(c *tool.Call, r *desk.TreeRequest) (*desk.Scene, error) {
	// The walk need not wait for the next frame, which only the obs wants.
	all, err := d.seat.Windows.List(c)
	if err != nil {
		return nil, err
	}
	var g ground
	grounded := make(chan error, 1)
	go func() {
		var err error
		g, err = d.ground(c, desk.Scope{Window: r.Window})
		grounded <- err
	}()
	shown := windows(all)
	if r.Window != "" {
		shown = shown.matching(r.Window)
	}
	s, err := d.survey(c, all, shown, r.All)
	if err = cmp.Or(<-grounded, err); err != nil {
		return nil, err
	}
	depths := map[*widget]int{}
	return d.list(s, shown, g.view, func(w *widget, listed *screen.Widget) bool {
		if depths[w] = depths[w.parent]; !r.All && ((w.label == "" && !w.actionable()) || w.repeats() != nil) {
			return false
		}
		*listed = d.publish(s, w, g.view)
		listed.Depth = depths[w]
		depths[w]++
		return true
	}), nil
}

// Read returns a widget's text.
func (d *Desktop) Read(c *tool.Call, r *desk.ReadRequest) (*desk.Content, error) {
	all, err := d.seat.Windows.List(c)
	if err != nil {
		return nil, err
	}
	_, w, _, err := d.resolve(c, all, r.Ref)
	if err != nil {
		return nil, err
	}
	if w.Secret() {
		return nil, wire.Errorf(wire.CodeDenied, "%s is a password field, which is not read", r.Ref)
	}
	text, ok, err := d.seat.Tree.Text(c, w.ID)
	if !ok {
		text = w.label
	}
	return &desk.Content{Text: text, Role: w.Role}, err
}

// read returns the lines in the ground's area, in the pixels of its view. It reads each output's own
// pixels, however small the picture was.
func (d *Desktop) read(ctx context.Context, g ground, language string) (all []ocr.Line, fresh int, err error) {
	for _, o := range g.look.outputs {
		t := transformOf(o)
		lines, n, err := d.reader.Read(ctx, o.Pixels, t.Map(g.area, units), t.Scale, cmp.Or(language, tool.Setting("SYL_OCR_LANG")))
		if err != nil {
			return nil, 0, err
		}
		for _, line := range lines {
			if top := g.look.windows.at(screen.Middle(units.Map(line.Box(), t))); g.only.ID != 0 && top.ID != g.only.ID {
				continue
			}
			for i := range line {
				line[i].Box = g.view.Map(line[i].Box, t)
			}
			all = append(all, line)
		}
		fresh += n
	}
	return all, fresh, nil
}

// OCR reads the pixels.
func (d *Desktop) OCR(c *tool.Call, r *desk.Scope) (*screen.Reading, error) {
	g, err := d.ground(c, *r)
	if err != nil {
		return nil, err
	}
	lines, fresh, err := d.read(c, g, r.Language)
	if err != nil {
		return nil, err
	}
	return screen.ReadingOf(lines, fresh), nil
}

// search returns the widgets in an area that a name and a role fit best, and how well.
func (s *scene) search(area image.Rectangle, name, role string) ([]*widget, ui.Fit) {
	var candidates []*widget
	var elements []ui.Element
	for _, w := range s.widgets {
		if w.parent == nil || (!w.area.Overlaps(area) && (!w.popup || w.area.Empty())) {
			continue
		}
		if outer := w.repeats(); outer != nil && outer.element().HasRole(role) {
			continue
		}
		e := w.element()
		e.Node.ID = len(elements) + 1
		if _, obstacle := s.spot(w, everywhere); obstacle == "" {
			e.Flags |= ui.Reachable
		}
		candidates = append(candidates, w)
		elements = append(elements, e)
	}
	matches, fit := ui.Find(elements, ui.Query{Name: name, Role: role})
	var found []*widget
	for _, i := range matches {
		found = append(found, candidates[i])
	}
	return found, fit
}

// element is the widget as the matcher takes it.
func (w *widget) element() ui.Element {
	e := ui.Element{Role: w.Role, Name: w.label, Value: w.Value, Description: w.Description}
	if w.actionable() {
		e.Flags = ui.Control
	}
	return e
}

func (d *Desktop) publishAll(s *scene, found []*widget, v view) (all []screen.Widget) {
	for _, w := range found {
		all = append(all, d.publish(s, w, v))
	}
	return all
}

// Find searches the widget trees, the pixels, or the one and then the other.
func (d *Desktop) Find(c *tool.Call, q *desk.Query) (*screen.Found, error) {
	g, err := d.ground(c, q.Scope)
	if err != nil {
		return nil, err
	}
	var byTree []screen.Widget
	var treeFit ui.Fit
	if q.Via != "ocr" {
		s, err := d.survey(c, g.windows, g.chosen, false)
		if err != nil {
			return nil, err
		}
		var found []*widget
		found, treeFit = s.search(g.area, q.Text, q.Role)
		byTree = d.publishAll(s, found, g.view)
		// A role is nothing that pixels have. A window without a tree may show a better match than a weak one.
		if d.placed() != nil { // what the pixels show can be clicked
			treeFit = ui.NoFit
		}
		if q.Via == "a11y" || q.Role != "" || treeFit >= ui.LooseFit || (treeFit != ui.NoFit && len(s.blind) == 0) {
			result, err := q.Choose(byTree, "a11y")
			if len(byTree) == 0 {
				err = wire.AsError(err).WithHint("%s", s.remedy(g.chosen))
			}
			return result, err
		}
	}
	lines, _, err := d.read(c, g, q.Language)
	byPixels, fit := screen.InLines(lines, q.Text)
	switch {
	case len(byTree) > 0 && fit <= treeFit:
		return q.Choose(byTree, "a11y")
	case err != nil:
		return nil, err
	case len(byPixels) == 0 && q.Via != "ocr":
		return q.Choose(nil, "a11y or ocr")
	}
	return q.Choose(byPixels, "ocr")
}

func (s *scene) remedy(chosen windows) string {
	for _, w := range chosen {
		if why := s.blind[w.ID]; why != "" {
			return title(w) + " has no widget tree: " + why
		}
	}
	return "see lists the widgets; it may be in a closed menu, or scrolled out of sight"
}
