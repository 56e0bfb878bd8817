package session

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"unicode"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/tools/internal/deed"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/ui/keys"
)

// pressedWith returns the control that acts when a widget is pressed: itself or one around it. It is nil for
// what only takes text or a choice.
func (w *widget) pressedWith() *widget {
	for w != nil && !w.actionable() {
		w = w.parent
	}
	if w == nil || !slices.Contains([]string{"button", "menu item", "link"}, w.Role) {
		return nil
	}
	return w
}

// deedOf is the pressing of a control. The scene gives the first text of its row.
func (a *action) deedOf(s *scene, w *widget, times int) tool.Deed {
	control := deed.Control{Place: w.window.App, Role: w.Role, Name: w.label, Handle: fmt.Sprint(a.session.Nonce(), w.ID)}
	for outer := w.parent; outer != nil; outer = outer.parent {
		if control.Item == "" && slices.Contains([]string{"list item", "table row", "tree item"}, outer.Role) {
			control.Item = s.firstText(outer, w)
		}
		if outer.Role == "dialog" || outer.Role == "alert" {
			control.Stage = "dialog"
		}
	}
	return control.Pressed(times)
}

// firstText is the first label inside a row that is not that of its control.
func (s *scene) firstText(row, control *widget) string {
	for _, w := range s.widgets {
		if w != row && w.inside(row) && w.label != "" && w.label != control.label && w.pressedWith() == nil {
			return w.label
		}
	}
	return ""
}

// once passes the controls that input is about to press to Once.
func (a *action) once(s *scene, times int, controls ...*widget) error {
	for _, w := range controls {
		if err := a.c.Once(a.deedOf(s, w, times)); err != nil {
			return err
		}
	}
	return nil
}

// widgetAt returns the widgets of the window at a place, and the one that a click there reaches, if any.
func (d *Desktop) widgetAt(c *tool.Call, all windows, at image.Point) (backend.Window, *scene, *widget, error) {
	window := all.at(at)
	s, err := d.survey(c, all, slices.Compact(windows{window, all.focused()}), false)
	var hit *widget
	for _, w := range s.widgets {
		if (w.popup || w.window.ID == window.ID) && !w.window.Unplaced && w.actionable() && at.In(w.area) && (hit == nil || w.popup || !hit.popup) {
			hit = w
		}
	}
	return window, s, hit, err
}

// beforeClick comes before the action's clicks. A drag is one too if it ends on the control where it began.
func (a *action) beforeClick(times int, release point) (err error) {
	if !a.c.TracksDeeds() {
		return nil
	}
	s, hit := a.scene, a.target
	if hit.pressedWith() == nil { // a pixel, or a ref that may hold a button
		if _, s, hit, err = a.widgetAt(a.c, a.start.windows, a.at.unit()); err != nil {
			return err
		}
	}
	if control := hit.pressedWith(); control != nil && control.enabled() && release.unit().In(control.area) {
		return a.once(s, times, control)
	}
	return nil
}

func isEnter(key keys.Key) bool { return key.Symbol == "Return" || key.Symbol == "KP_Enter" }

// pressedBy returns the controls that a chord may press while a widget has the focus.
func (s *scene) pressedBy(chord keys.Chord, focus *widget) []*widget {
	key := chord[len(chord)-1]
	if own := focus.pressedWith(); own != nil && (isEnter(key) || key.Symbol == "space") {
		return []*widget{own}
	}
	shown, alt := s.shown(), slices.Contains(chord, keys.Alt)
	inLines := focusOf(focus) == deed.InLines
	return slices.DeleteFunc(slices.Clone(shown), func(w *widget) bool {
		switch {
		case w.pressedWith() != w || !w.enabled():
			return true
		case isEnter(key) && w.web && (focusOf(focus) == deed.Anywhere || !focus.web): // a page's default button is its form's
			return true
		case isEnter(key) && w.States.Has(backend.Default):
			return inLines && len(chord) == 1
		case !deed.IsOneShot(w.label): // a guess is worth a question only about what sends or pays
			return true
		case isEnter(key) && inLines:
			return len(chord) == 1
		case isEnter(key):
			return !isDefault(w, focus, shown)
		}
		// The tree does not give mnemonics. Nearly all are the first letter.
		return key.Char == 0 || !alt || !strings.HasPrefix(strings.ToLower(w.label), string(unicode.ToLower(key.Char)))
	})
}

func focusOf(w *widget) deed.Focus {
	switch {
	case w == nil || (!w.States.Has(backend.Editable) && w.Role != "terminal"):
		return deed.Anywhere
	case w.States.Has(backend.MultiLine) || w.Role == "terminal":
		return deed.InLines
	}
	return deed.InLine
}

// beforeKey comes before a chord, and returns where that will go.
func (a *action) beforeKey(chord keys.Chord) (deed.Focus, error) {
	key := chord[len(chord)-1]
	mayPress := isEnter(key) || key.Symbol == "space" || (key.Char != 0 && slices.Contains(chord, keys.Alt))
	if !a.c.TracksDeeds() || !mayPress {
		return deed.InLines, nil
	}
	if a.keyed { // an earlier key may be moving the focus
		if _, _, err := a.rest(0, 0); err != nil {
			return deed.Anywhere, err
		}
	}
	s, err := a.surveyFocused()
	if err != nil || len(s.widgets) == 0 {
		return deed.InLines, err
	}
	return focusOf(s.focus()), a.once(s, 1, s.pressedBy(chord, s.focus())...)
}

func (a *action) surveyFocused() (*scene, error) {
	all, err := a.seat.Windows.List(a.c)
	if err != nil {
		return nil, err
	}
	return a.survey(a.c, all, windows{windows(all).focused()}, false)
}

func chordOf(char rune) keys.Chord {
	key, _, _ := keys.ForChar(char)
	return keys.Chord{key}
}

// foresee lets a person be asked about the first key of a text that may press something, before any is typed.
func (a *action) foresee(text []rune, focus *widget) error {
	onTarget, _, _ := strings.Cut(string(text), "\t")
	first := strings.IndexAny(onTarget, map[deed.Focus]string{deed.Anywhere: " \n", deed.InLine: "\n"}[focusOf(focus)])
	if !a.c.TracksDeeds() || focus == nil || first < 0 {
		return nil
	}
	for _, w := range a.scene.pressedBy(chordOf(rune(onTarget[first])), focus) {
		if err := a.c.Foresee(a.deedOf(a.scene, w, 1)); err != nil {
			return err
		}
	}
	return nil
}

// beforeOwnAction comes before a widget's own action. That of a field is Enter.
func (a *action) beforeOwnAction(w *widget) error {
	if w.States.Has(backend.Editable) {
		return a.once(a.scene, 1, a.scene.pressedBy(chordOf('\n'), w)...)
	}
	if control := w.pressedWith(); control != nil {
		return a.once(a.scene, 1, control)
	}
	return nil
}
