package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desk"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/ocr"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// recheck is how often a wait looks without damage: a title, a tree and the clipboard can change unseen.
const recheck = 100 * time.Millisecond

// outdated returns when it is time to look again.
func (l *look) outdated(ctx context.Context) {
	select {
	case <-l.damaged:
	case <-time.After(recheck):
	case <-ctx.Done():
	}
}

// finding is whether a condition holds, without regard to Gone, and what shows it.
type finding struct {
	holds bool
	screen.Found
}

func found(holds bool, format string, args ...any) (finding, error) {
	return finding{holds, screen.Found{Text: fmt.Sprintf(format, args...)}}, nil
}

// watch tests one condition, again and again.
type watch struct {
	*Desktop
	*desk.Condition
	c *tool.Call
	// pictures says that the result will have one.
	pictures bool
	// lines is the text that was read in the look read.
	lines []ocr.Line
	read  *look
}

func (w *watch) test() (finding, ground, error) {
	w.c.Observe()
	now, err := w.look(w.c)
	if err != nil {
		return finding{}, ground{}, err
	}
	g := ground{look: now, windows: now.windows, area: now.layout(), chosen: now.windows.within(now.layout())}
	if w.Window != "" {
		if g.chosen = now.windows.matching(w.Window); len(g.chosen) > 0 {
			g.only, g.area = g.chosen[0], g.chosen[0].Area
		}
	}
	if g.view = w.plainView(w.c, now); w.pictures {
		if g.view = now.viewOf(now.layout(), units); w.c.FromModel() {
			g.view = wholeOutput(now.outputOf(cmp.Or(g.only, now.windows.focused()))).fitted()
		}
	}
	f, err := w.decide(g)
	return f, g, err
}

func (w *watch) decide(g ground) (finding, error) {
	switch {
	case w.Clipboard != "":
		text, _, err := w.clipboardText(w.c)
		return finding{strings.Contains(text, w.Clipboard), screen.Found{Text: fmt.Sprintf("the clipboard holds %.200q", text)}}, err
	case w.Window != "" && g.only.ID == 0:
		return found(false, "the windows are: %s", g.windows)
	case w.Text+w.Widget+w.Role+w.Focus == "":
		return found(true, "%s", describe(g.only, g.view.Transform))
	case w.Focus != "" && g.windows.matching(w.Focus).focused().ID != 0:
		return found(true, "%s", describe(g.windows.focused(), g.view.Transform))
	}
	s, err := w.survey(w.c, g.windows, g.chosen, false)
	if err != nil {
		return finding{}, err
	}
	if w.Text != "" {
		return w.text(g, s)
	}
	if w.Focus != "" {
		focus := s.focus()
		if focus == nil {
			return found(false, "%s has the focus", title(g.windows.focused()))
		}
		return w.widget(s, focus, g, ui.FitOf(focus.label, w.Focus) != ui.NoFit)
	}
	if matches, _ := s.search(g.area, w.Widget, w.Role); len(matches) > 0 {
		return w.widget(s, matches[0], g, true)
	}
	if w.Gone && len(s.blind) > 0 && len(s.widgets) == 0 {
		return finding{}, wire.Errorf(wire.CodeUnavailable, "nothing proves the widget gone: %s", s.remedy(g.chosen))
	}
	return found(false, "no such widget shows; %s", s.remedy(g.chosen))
}

func (w *watch) widget(s *scene, match *widget, g ground, holds bool) (finding, error) {
	listed := w.publish(s, match, g.view)
	return finding{holds, screen.Found{Widget: listed, Via: "a11y", Text: fmt.Sprintf("%s in %s", listed, title(match.window))}}, nil
}

// focus returns the widget that keys go to, or nil.
func (s *scene) focus() *widget {
	for _, w := range slices.Backward(s.widgets) {
		if w.window.Focused && w.States.Has(backend.Focused) && !w.Box.Empty() {
			return w
		}
	}
	return nil
}

// count is how often a widget that can be seen says a text.
func (w *widget) count(text string) int {
	if w.area.Empty() {
		return 0
	}
	return ui.Element{Name: w.Name, Value: w.Value}.Count(text)
}

func (w *watch) text(g ground, s *scene) (_ finding, err error) {
	for _, candidate := range s.widgets {
		if candidate.count(w.Text) > 0 {
			return w.widget(s, candidate, g, true)
		}
	}
	// Without OCR a text can still be proven there, though not gone.
	if missing := ocr.Check(); missing != nil && !w.Gone && len(s.widgets) > 0 {
		return found(false, "no widget has the text, and %v", missing)
	}
	if w.read == nil || g.only != w.read.windows.byID(g.only.ID) || len(g.look.changesSince(w.read, g.area)) > 0 {
		if w.lines, _, err = w.Desktop.read(w.c, g, ""); err != nil {
			return finding{}, err
		}
		w.read = g.look
	}
	return finding{screen.Count(w.lines, w.Text) > 0, screen.Sighting(w.lines, w.Text)}, nil
}

// Wait returns once the condition holds.
func (d *Desktop) Wait(c *tool.Call, r *desk.Condition) (*desk.Evidence, error) {
	w, last := &watch{Desktop: d, Condition: r, c: c}, "nothing was seen yet"
	for {
		f, g, err := w.test()
		if err == nil && f.holds != r.Gone {
			d.remember(c, g.look, g.view)
			return &desk.Evidence{Found: f.Found}, nil
		}
		if err == nil {
			last = f.Text
			g.look.outdated(c)
		}
		if err = cmp.Or(context.Cause(c), err); err != nil {
			return nil, wire.AsError(err).WithHint("at the last look: %s", last)
		}
	}
}

// Assert tests the condition once.
func (d *Desktop) Assert(c *tool.Call, r *desk.Condition) (*desk.Evidence, error) {
	f, g, err := (&watch{Desktop: d, Condition: r, c: c, pictures: true}).test()
	if err != nil {
		return nil, err
	}
	d.show(c, g.look, g.view)
	picture, err := g.look.picture(c, g.view)
	return &desk.Evidence{Found: f.Found, Picture: picture}, cmp.Or(err, r.Judge(f.holds))
}
