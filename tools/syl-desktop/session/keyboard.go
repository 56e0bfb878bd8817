package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/deed"
	"github.com/syl-tools/syl/tools/internal/desk"
	"github.com/syl-tools/syl/tools/internal/desktop/apps"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/internal/ui/keys"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

const (
	// burst is how many characters go out between two checks of the focus. A compositor drops an app
	// that falls some thousands of keys behind, so the app also gets to catch up, for at most catchUp.
	burst   = 32
	catchUp = 500 * time.Millisecond
	// guestBurst is the same on the real desktop, where other programs may take the focus too.
	guestBurst = 8
	// lockCheck is how often keys stop there to see that they do not go to a screen locker, which may leave the focus as it is.
	lockCheck = 200 * time.Millisecond
	// pasteLimit is how long an app gets to ask for the clipboard.
	pasteLimit = 5 * time.Second
)

// keepsFocus lets the app catch up with the keys so far, and returns an error if no more may follow.
func (a *action) keepsFocus(sent, all int, what string) error {
	for began := time.Now(); a.seat.Programs.Process(a.window.PID).Reading() && time.Since(began) < catchUp && a.c.Err() == nil; {
		time.Sleep(time.Millisecond)
	}
	if a.guest != nil && time.Since(a.unlocked) > lockCheck {
		if a.seat.Locked(a.c) {
			return tool.Proven(wire.Errorf(desk.CodeLocked, "after %d of %d %s the screen was locked, and the rest was not sent", sent, all, what))
		}
		a.unlocked = time.Now()
	}
	now, err := a.seat.Windows.List(a.c)
	if err != nil {
		return err
	}
	if focused := windows(now).focused(); focused.ID != a.window.ID {
		return tool.Proven(wire.Errorf(ui.CodeUnfocused, "after %d of %d %s the focus went to %s, and the rest was not sent", sent, all, what, title(focused)))
	}
	return a.goOn(sent, all, what)
}

// goOn is proceed, and says how far the action got.
func (a *action) goOn(sent, all int, what string) error {
	err := a.proceed()
	if interrupted, ok := errors.AsType[*wire.Error](err); ok && interrupted.Code == desk.CodeInterrupted {
		interrupted.Message = fmt.Sprintf("after %d of %d %s %s", sent, all, what, interrupted.Message)
	}
	return err
}

// pace is keepsFocus after a key that may open or close a window, which takes the app a moment.
func (a *action) pace(sent, all int, what string) error {
	if _, _, err := a.rest(a.lull, a.lull); err != nil {
		return err
	}
	return a.keepsFocus(sent, all, what)
}

// typeText types a text, whose spaces and line ends may press controls on the way.
func (a *action) typeText(text []rune) error {
	before := func(key rune) (deed.Focus, error) { return a.beforeKey(chordOf(key)) }
	err := deed.Type(text, a.focus, before, func(from, to int) error { return a.typeRun(text, from, to) })
	if slices.ContainsFunc(text, leavesField) {
		a.focus = deed.Anywhere
	}
	return err
}

func (a *action) typeRun(text []rune, from, to int) (err error) {
	size, step := burst, burst
	if a.keyed = true; a.guest != nil {
		size, step = guestBurst, 1 // a person may want the keyboard at any moment
	}
	for sent := from; sent < to && err == nil; {
		part := text[sent:min(to, sent+size)]
		check := a.keepsFocus
		if i := slices.Index(part, '\n'); i >= 0 {
			if part = part[:i+1]; !a.multiline {
				check = a.pace
			}
		}
		for chunk := range slices.Chunk(part, step) {
			if err = a.goOn(sent, len(text), "characters"); err != nil {
				return err
			}
			if err, sent = a.seat.Keyboard.Type(a.c, chunk), sent+len(chunk); err != nil {
				return err
			}
		}
		if sent < len(text) {
			err = check(sent, len(text), "characters")
		}
	}
	return err
}

func (a *action) paste(text string) (err error) {
	board := a.seat.Clipboard
	taken, err := board.Write(a.c, asText(text))
	if err != nil {
		return err
	}
	chord := "ctrl+v"
	if apps.Pastes(a.window.App) {
		chord = "ctrl+shift+v"
	}
	if err := a.tap(chord); err != nil {
		return err
	}
	select {
	case <-taken:
		_, _, err = a.rest(time.Duration(a.guards.Settle), reactionTime) // it may ask again, in another type
		return err
	case <-time.After(pasteLimit):
		return fmt.Errorf("%s was pressed, and the app did not ask for the clipboard", chord)
	case <-a.c.Done():
		return context.Cause(a.c)
	}
}

func (a *action) tap(name string) error {
	chord, err := keys.Parse(name)
	if err == nil {
		err = a.proceed()
	}
	if err != nil {
		return err
	}
	a.keyed = true
	return a.seat.Keyboard.Tap(a.c, chord)
}

func anyWidget(*widget) error { return nil }

// enter dispatches, and gives the focus to a target by a click unless it has it. It returns the widget
// that keys now go to, if the app says. Accept may refuse that widget, as soon as it is known.
func (a *action) enter(t screen.Target, accept func(*widget) error) (*widget, error) {
	if !t.Given() {
		if err := a.aimKeys(); err != nil {
			return nil, err
		}
		s, err := a.survey(a.c, a.start.windows, windows{a.window}, false)
		if err != nil {
			return nil, err
		}
		a.scene = s
		if err := accept(s.focus()); err != nil {
			return nil, err
		}
		return s.focus(), a.dispatch()
	}
	target, err := a.aim(t)
	if err != nil {
		return nil, err
	}
	if target != nil {
		if err := accept(target); err != nil {
			return nil, err
		}
	}
	if target != nil && target.States.Has(backend.Focused) && a.window.Focused {
		return target, a.dispatch()
	}
	// A click on anything else would press it.
	if target != nil && !target.States.Has(backend.Editable) && !slices.Contains([]string{"text", "entry", "terminal", "spin button", "combo box"}, target.Role) {
		return nil, wire.Errorf(wire.CodeInvalid, "%s (%s) takes no text", t.Ref, target).WithHint("find the field with role text")
	}
	if err := a.approach(0); err != nil {
		return nil, err
	}
	if err := a.click("left", 1); err != nil {
		return nil, err
	}
	focus, err := a.awaitFocus(target)
	if err == nil {
		err = tool.Proven(accept(focus))
	}
	return focus, err
}

func (a *action) awaitFocus(target *widget) (*widget, error) {
	for began := time.Now(); ; {
		now, _, err := a.rest(0, 0)
		if err != nil {
			return nil, err
		}
		s, err := a.survey(a.c, now.windows, windows{now.windows.focused()}, false)
		if err != nil {
			return nil, err
		}
		focus := s.focus()
		a.scene = s
		if a.before = now; (target == nil || focus.inside(target)) && a.window.ID != 0 && now.windows.focused().ID == a.window.ID {
			return focus, nil
		}
		if time.Since(began) > workLimit {
			return nil, tool.Proven(wire.Errorf(ui.CodeUnfocused, "the click did not give the target the focus, so nothing was typed"))
		}
	}
}

// content returns the text of a widget that can be read back.
func (a *action) content(w *widget) (string, bool) {
	if w == nil || w.Secret() || !w.States.Has(backend.Editable) {
		return "", false
	}
	text, ok, err := a.seat.Tree.Text(a.c, w.ID)
	return text, ok && err == nil
}

// Type types, and reads the text back where the app allows.
func (d *Desktop) Type(c *tool.Call, r *desk.TypeRequest) (*screen.Outcome, error) {
	text, err := keys.Typable(r.Text)
	if err != nil {
		return nil, err
	}
	a, err := d.begin(c, r.Guarded)
	if err == nil {
		err = a.readLayout()
	}
	if err != nil {
		return nil, err
	}
	var saved map[string][]byte
	var lacks *wire.Error
	accept := anyWidget
	if a.layout != nil && !r.Paste && a.layout.Missing(text) >= 0 {
		lacks = a.lacking(fmt.Sprintf("character %d of the text", a.layout.Missing(text)+1))
		accept = func(focus *widget) error { return a.takesPaste(focus, text, lacks) }
	}
	if r.Paste || lacks != nil {
		if saved, err = a.preparePaste(); err != nil && lacks != nil {
			return nil, lacks.WithHint("nothing was typed, nor can it be pasted: %v", err)
		} else if err != nil {
			return nil, err
		}
	}
	focus, err := a.enter(r.Target(), func(focus *widget) error {
		if err := accept(focus); err != nil || r.Paste {
			return err
		}
		return a.foresee(text, focus)
	})
	if err != nil {
		return nil, err
	}
	a.focus = focusOf(focus)
	had, readable := a.content(focus)
	if a.multiline = focus != nil && focus.States.Has(backend.MultiLine); focus != nil {
		a.lull = buttonDelay
	}
	switch {
	case r.Paste:
		err = a.paste(string(text))
	case lacks != nil:
		err = a.typeOrPaste(text)
	default:
		err = a.typeText(text)
	}
	if saved != nil {
		c.Cleanup(d.restoreClipboard(c, saved))
	}
	if err != nil {
		return nil, err
	}
	out, err := a.finish()
	if err != nil || !readable {
		return out, err
	}
	if has, ok := a.content(focus); ok && has != had && strings.Count(has, string(text)) > 0 &&
		(has == string(text) || strings.Count(has, string(text)) > strings.Count(had, string(text))) {
		out.Effect = wire.EffectVerified
	}
	return out, nil
}

// Key presses keys.
func (d *Desktop) Key(c *tool.Call, r *desk.KeyRequest) (*screen.Outcome, error) {
	chords, err := desk.Chords(r.Keys...)
	if err != nil {
		return nil, err
	}
	a, err := d.begin(c, r.Guarded)
	if err == nil {
		err = a.pressable(chords...)
	}
	if err == nil {
		err = a.aimKeys()
	}
	if err == nil {
		_, err = a.beforeKey(chords[0])
	}
	if err == nil {
		err = a.dispatch()
	}
	for i := 0; i < len(chords) && err == nil; i++ {
		a.keyed = true
		if err = d.seat.Keyboard.Tap(c, chords[i]); err == nil && i+1 < len(chords) {
			if a.lull = 0; chords[i][len(chords[i])-1].Symbol == "Return" {
				a.lull = buttonDelay
			}
			if err = a.pace(i+1, len(chords), "keys"); err == nil {
				_, err = a.beforeKey(chords[i+1])
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return a.finish()
}
