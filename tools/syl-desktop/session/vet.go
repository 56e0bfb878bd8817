package session

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desk"
	"github.com/syl-tools/syl/tools/internal/desktop/apps"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/hostcmd"
	"github.com/syl-tools/syl/tools/internal/ui/keys"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// vetting is one judgement of some input.
type vetting struct {
	*Desktop
	desk.Verdict
	c       *tool.Call
	seen    *look
	view    view
	windows windows
}

func (v *vetting) because(format string, args ...any) {
	if reason := fmt.Sprintf(format, args...); !slices.Contains(v.Reasons, reason) {
		v.Reasons = append(v.Reasons, reason)
	}
}

// Vet says why a person should be asked about some input. It refuses what the action would refuse for a
// person's sake, so that nobody is asked in vain.
func (d *Desktop) Vet(c *tool.Call, r *desk.VetRequest) (_ *desk.Verdict, err error) {
	v := &vetting{Desktop: d, c: c}
	if r.Input == nil {
		if d.guest != nil && !c.Watching() {
			d.guest.awaitPause(c, r.Terms.Idle())
		}
		return &v.Verdict, nil
	}
	if v.seen, v.view, err = seen(c); err != nil {
		return nil, err
	}
	if d.guest != nil {
		if err := cmp.Or(d.guest.watchful(r.Terms), d.guest.untouched(v.seen, r.Terms, false)); err != nil {
			return nil, err
		}
	}
	if v.windows, err = d.seat.Windows.List(c); err != nil {
		return nil, err
	}
	if d.guest == nil {
		v.command(r.Input)
	} else {
		err = v.input(r.Input)
	}
	if wire.HasCode(err, wire.CodeNotFound) { // which would say that there is no session
		err = wire.Errorf(wire.CodeInvalid, "%s", wire.AsError(err).Message).WithHint("%s", wire.AsError(err).Hint)
	}
	return &v.Verdict, err
}

// command is all that counts on a private desktop: what the agent types into a terminal, if that is destructive.
func (v *vetting) command(input *desk.Input) {
	window := v.windows.focused()
	if input.Into.Given() {
		window, _, _, _ = v.target(input.Into)
	}
	if !apps.IsTerminal(window.App) {
		return
	}
	if risk := hostcmd.Risk(input.Text); risk.Class == "destructive" {
		v.Reasons = append([]string{"it is typed into a terminal, and is destructive"}, risk.Reasons...)
	}
}

// target returns the window of a target, its widgets, and the one that is meant, if any.
func (v *vetting) target(t screen.Target) (backend.Window, *scene, *widget, error) {
	if t.Ref != "" {
		s, w, _, err := v.resolve(v.c, v.windows, t.Ref)
		if err != nil {
			return backend.Window{}, nil, nil, err
		}
		return w.window, s, w, nil
	}
	return v.widgetAt(v.c, v.windows, v.place(t))
}

func (v *vetting) place(t screen.Target) image.Point {
	if v.seen == nil {
		return everywhere.Min
	}
	var p point
	p.x, p.y = v.view.ToScreen(image.Pt(*t.X, *t.Y))
	return p.unit()
}

func (v *vetting) input(input *desk.Input) error {
	for _, t := range input.Targets {
		if err := v.pressed(t, input.Button); err != nil {
			return err
		}
	}
	chords, err := desk.Chords(input.Keys...)
	if err != nil || (chords == nil && input.Text == "" && !input.Into.Given()) {
		return err
	}
	for _, r := range input.Text {
		// One of a run is enough to judge by.
		if key, _, _ := keys.ForChar(r); len(chords) == 0 || key.Symbol != "" || chords[len(chords)-1][0].Symbol != "" {
			chords = append(chords, keys.Chord{key})
		}
		if r == '\r' {
			chords = append(chords, chordOf('\n'))
		}
	}
	var s *scene
	var focus *widget
	window := v.windows.focused()
	if input.Into.Given() {
		if err = v.pressed(input.Into, "left"); err == nil {
			window, s, focus, err = v.target(input.Into)
		}
		// A click on what is not known for a field may leave the focus where it is, or put it anywhere.
		if err == nil && (focus == nil || !focus.States.Has(backend.Editable)) {
			v.secrets(s.shown())
			focus = cmp.Or(focus, s.focus())
		}
	} else if s, err = v.survey(v.c, v.windows, windows{window}, false); err == nil {
		focus = s.focus()
	}
	if err == nil {
		if input.Pastes && mayBeTerminal(window, focus) {
			v.because("it may run a command in %s", title(window))
		}
		v.keys(chords, window, s, focus)
	}
	return err
}

// pressed judges a control by its name, or where there is no tree to give one, by the text that it shows.
func (v *vetting) pressed(t screen.Target, button string) error {
	window, s, w, err := v.target(t)
	if err != nil {
		return err
	}
	if button == "middle" && (mayBeTerminal(window, w) || (w != nil && w.Secret())) {
		v.because("a middle click pastes into %s", title(window))
	}
	if button == "" && w != nil && w.States.Has(backend.Editable) { // a field's own action is that of Enter
		v.keys([]keys.Chord{chordOf('\n')}, window, s, w)
	}
	if w != nil && mayBeTerminal(window, w) && desk.SaysPaste(w.label) {
		v.because("it pastes into %s", title(window))
	}
	for outer := w; outer != nil; outer = outer.parent { // a label or an image may be inside the control
		if v.control(outer); outer.actionable() {
			break
		}
	}
	if t.Ref != "" {
		return nil
	}
	const reach, margin, captionWords = 200, 16, 4
	at := v.place(t)
	for _, caption := range s.widgets { // a page may make a button of plain text
		if w == nil && caption.web && len(caption.Children) == 0 && !window.Unplaced && at.In(caption.area) && len(strings.Fields(caption.label)) <= captionWords {
			v.control(caption)
		}
	}
	// While no window has the focus, a dialog of the desktop's own may lie over them all.
	if v.windows.focused().ID != 0 && (w != nil || (s.blind[window.ID] == "" && !window.Unplaced && !s.menu)) {
		return nil
	}
	lines, _, err := v.read(v.c, ground{look: v.seen, view: view{units, everywhere}, area: image.Rect(at.X-reach, at.Y-2*margin, at.X+reach, at.Y+2*margin)}, "")
	if err != nil {
		v.because("what is there has no name, and cannot be read: %v", err)
	}
	for _, line := range screen.ReadingOf(lines, 0).Lines {
		if word := desk.RiskyWord(line.Text); word != "" && at.In(line.Box.Rect().Inset(-margin)) {
			v.because("the text there says %s", word)
		}
	}
	return nil
}

func (v *vetting) control(w *widget) {
	if word := cmp.Or(desk.RiskyWord(w.label), desk.RiskyWord(w.Description)); word != "" && w.parent != nil && !w.States.Has(backend.Editable) {
		v.because("%s says %s", w, word)
	}
}

// mayBeTerminal is also true of a window that nothing is known of.
func mayBeTerminal(w backend.Window, focus *widget) bool {
	return w.App == "" || apps.IsTerminal(w.App) || (focus != nil && (focus.Role == "terminal" || strings.HasPrefix(focus.label, "Terminal")))
}

// keys follows some keys from the widget that has the focus. Once one may have moved it, any widget may be meant.
func (v *vetting) keys(chords []keys.Chord, window backend.Window, s *scene, focus *widget) {
	var reached []*widget
	if focus != nil {
		reached = []*widget{focus}
	}
	shown := s.shown()
	v.unseenMenus(chords, s.menu)
	inText := focus != nil && focus.States.Has(backend.Editable)
	inLines := inText && focus.States.Has(backend.MultiLine)
	v.secrets(reached)
	for _, chord := range chords {
		if what := chord.SystemShortcut(); what != "" {
			v.because("%s", what)
		}
		if chord.RunsLine() && mayBeTerminal(window, focus) {
			v.because("it may run a command in %s", title(window))
		}
		v.secrets(reached)
		key := chord[len(chord)-1]
		enter := isEnter(key)
		for _, w := range shown {
			pressed := (enter || key.Symbol == "space") && slices.Contains(reached, w)
			byDefault := enter && (!inLines || len(chord) > 1) && isDefault(w, focus, shown)
			if byMnemonic := key.Char != 0 && (slices.Contains(chord, keys.Alt) || (s.menu && w.popup)); pressed || byDefault || byMnemonic {
				v.control(w)
			}
		}
		if key.Symbol == "Delete" && slices.Contains(chord, keys.Shift) && !inText {
			v.because("Shift+Delete deletes for good")
		}
		arrow := slices.Contains([]string{"Up", "Down", "Left", "Right", "Home", "End", "Prior", "Next"}, key.Symbol)
		if (key.Symbol == "Tab" && (!inLines || len(chord) > 1)) || key.Symbol == "F6" || (arrow && (!inText || s.menu)) || (enter && !inLines) {
			reached, inText, inLines = shown, false, false
		}
	}
}

// unseenMenus judges keys that may choose from a menu which one before them opens.
func (v *vetting) unseenMenus(chords []keys.Chord, inMenu bool) {
	opened := false
	for _, chord := range chords {
		key := chord[len(chord)-1]
		chooses := key.Char != 0 || slices.Contains([]string{"Return", "KP_Enter", "space"}, key.Symbol)
		if opened && chooses {
			v.because("a key before may open a menu, whose items cannot be seen yet")
		}
		opened = opened || key.Symbol == "F10" || key.Symbol == "Menu" || (key.Char != 0 && slices.Contains(chord, keys.Alt)) ||
			(inMenu && (chooses || key.Symbol == "Left" || key.Symbol == "Right"))
	}
}

// shown is the controls that are on the screen.
func (s *scene) shown() []*widget {
	return slices.DeleteFunc(slices.Clone(s.widgets), func(w *widget) bool { return w.area.Empty() || !w.actionable() })
}

// isDefault reports whether Enter may press a button: the one that the app marks, or else any of the form
// or dialog that the focus is in.
func isDefault(w, focus *widget, shown []*widget) bool {
	if slices.ContainsFunc(shown, func(w *widget) bool { return w.States.Has(backend.Default) }) {
		return w.States.Has(backend.Default)
	}
	if focus == nil || !focus.States.Has(backend.Editable) || w.Role != "button" {
		return false
	}
	for focus != nil && !slices.Contains([]string{"form", "dialog", "alert"}, focus.Role) {
		focus = focus.parent
	}
	return focus != nil && w.inside(focus)
}

func (v *vetting) secrets(reached []*widget) {
	for _, w := range reached {
		if w.Secret() {
			v.because("it goes to the password field %.80q", w.label)
		}
	}
}
