package browser

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/deed"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/internal/vault"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

// PressRequest presses one key.
type PressRequest struct {
	Key      string        `json:"key" syl:"arg,required" help:"Such as Enter, Tab or Control+a"`
	Ref      string        `json:"ref" syl:"log" help:"Focus this first"`
	Patience wire.Duration `json:"patience" default:"2s" syl:"rare" help:"How long to wait for the element to be visible, enabled, still and uncovered"`
	tool.Settling
}

// Validate refuses what is no key.
func (r *PressRequest) Validate() error {
	_, err := parseChord(r.Key)
	return err
}

// Assess gives the origin of the element's own frame.
func (r *PressRequest) Assess(c *tool.Call) (tool.Risk, error) { return assess(c, r.Ref) }

// Press presses a key where the focus is.
func (b *Browser) Press(c *tool.Call, r *PressRequest) (*Shown, error) {
	keys, err := parseChord(r.Key)
	if err != nil {
		return nil, err
	}
	if keys.pastes() && b.guardsVault(c) {
		return nil, errPaste
	}
	return b.act(c, afterwards(r.Settling), func(a *action) error {
		a.focusMatters = true
		gesture := func() []devtools.Ack { return keys.send(a.tab.session) }
		if r.Ref == "" {
			if err := a.baseline(); err != nil {
				return err
			}
			if _, err := a.beforeKey(element{}, keys.presses()); err != nil {
				return err
			}
			return a.press(element{}, gesture)
		}
		e, err := a.resolve(r.Ref)
		if err == nil {
			_, err = a.beforeKey(e, keys.presses())
		}
		if err != nil {
			return err
		}
		if err := a.focus(e, r.Patience, ""); err != nil {
			a.call.NotDone()
			return err
		}
		// Our own move of the focus is no effect of the key.
		if a.before, err = a.look(a.ctx); err != nil {
			return err
		}
		return a.guarded(e, "keydown", gesture)
	})
}

// focus dispatches, as a page can act on a change of focus. The selection is that of focusField in fields.js.
func (a *action) focus(e element, patience wire.Duration, selection string) error {
	if _, err := a.aim(e, patience, true); err != nil {
		return err
	}
	if err := a.dispatch(); err != nil {
		return err
	}
	err := a.ask(a.ctx, e, "focusField", selection)
	if a.call.Err() != nil || errors.Is(err, devtools.ErrLost) || errors.Is(err, devtools.ErrCrashed) {
		return err
	}
	return tool.Proven(err)
}

// TypeRequest types text key by key.
type TypeRequest struct {
	Text string `json:"text" syl:"arg,required"`
	Ref  string `json:"ref" syl:"log" help:"Focus this first"`
	patient
}

// Validate bounds the text.
func (r *TypeRequest) Validate() error {
	if r.Text == "" {
		return errors.New("text is empty")
	}
	if vault.Mentions(r.Text) {
		return errTypedSecret
	}
	if utf8.RuneCountInString(r.Text) > maxTyped {
		return errTooLong
	}
	return nil
}

// Assess gives the origin of the element's own frame.
func (r *TypeRequest) Assess(c *tool.Call) (tool.Risk, error) { return assess(c, r.Ref) }

// Type adds text where the focus is. In a field it is read back, unless it has Enter or Tab in it.
func (b *Browser) Type(c *tool.Call, r *TypeRequest) (*Shown, error) {
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(r.Text)
	b.secrets.filled.add(text)
	return b.act(c, r.afterwards, func(a *action) error {
		e, err := a.typingTarget(r.Ref)
		if err != nil {
			return err
		}
		if e.doc == nil {
			return a.typeKeys(e, text)
		}
		firstLine, _, moves := strings.Cut(strings.ReplaceAll(text, "\t", "\n"), "\n")
		f, err := a.field(e)
		if err == nil {
			err = a.admit(f, firstLine, true)
		}
		if err == nil {
			err = a.foreseeKey(e, firstPress(text, f))
		}
		if err == nil {
			err = a.focus(e, r.Patience, "end")
		}
		if err != nil {
			return err
		}
		if f.Kind != "text" || firstLine == "" {
			return a.typeKeys(e, text)
		}
		if err := a.guarded(e, "keydown", a.keys(firstLine)); err != nil {
			return err
		}
		if !moves {
			return a.readBack(e, "holds", text, true)
		}
		return a.typeOn(e, text[len(firstLine):])
	})
}

// firstPress is the key of a text that may press a control while the focus is still on its target, or "".
func firstPress(text string, target field) string {
	onTarget, _, _ := strings.Cut(text, "\t")
	switch {
	case strings.Contains(onTarget, "\n"):
		return "Enter"
	case target.Kind != "text" && strings.Contains(onTarget, " "):
		return " "
	}
	return ""
}

// typeKeys sends a text that may press controls on its way. Its first key is held to e, if that is given.
func (a *action) typeKeys(e element, text string) error {
	chars := []rune(text)
	before := func(key rune) (deed.Focus, error) {
		focus, err := a.beforeKey(element{}, chord{key: keyOf(key)}.presses())
		if errors.Is(err, errDialog) || errors.Is(err, errGone) {
			err = tool.Proven(fmt.Errorf("the text was typed only up to an Enter or a space: %w", err))
		}
		return focus, err
	}
	return deed.Type(chars, deed.Anywhere, before, func(from, to int) error {
		gesture := a.keys(string(chars[from:to]))
		if from == 0 && e.doc != nil {
			return a.guarded(e, "keydown", gesture)
		}
		return a.press(element{}, gesture)
	})
}

func (a *action) keys(text string) func() []devtools.Ack {
	return func() (acks []devtools.Ack) {
		for _, char := range text {
			acks = append(acks, chord{key: keyOf(char)}.send(a.tab.session)...)
		}
		return acks
	}
}

// typeOn sends an Enter or Tab and what follows it, unless the keys before have begun to go elsewhere.
func (a *action) typeOn(e element, rest string) error {
	var kept bool
	if err := e.doc.send("keepsFocus", e.id).into(a.ctx, &kept); delivered(err) != nil {
		return err
	}
	if !kept {
		return tool.Proven(wire.Errorf(ui.CodeUnfocused, "%s lost the focus on the way, so nothing from the first Enter or Tab on was typed", e.ref))
	}
	return a.typeKeys(element{}, rest)
}

// typingTarget is the element of a ref, or else the one with the focus, if there is one.
func (a *action) typingTarget(ref string) (e element, err error) {
	if ref != "" {
		return a.resolve(ref)
	}
	if err := a.baseline(); err != nil {
		return e, err
	}
	if l, ok := a.before.focused(); ok && l.Role != "iframe" && l.Node.ID != 0 {
		return a.resolve(a.ref(l.Node))
	}
	return e, nil
}
