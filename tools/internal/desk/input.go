package desk

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui/keys"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// The ops of syl-input.
var (
	Click = Op[ClickRequest, screen.Outcome]{tool.Spec{
		Name: "click", Kind: wire.Action, Core: true, Click: true, Input: []wire.Input{wire.InputClick},
		Summary: "Click a desktop widget by ref, or a pixel of the last picture.", Example: "syl-ground find OK | syl-input click -",
	}}
	Type = Op[TypeRequest, screen.Outcome]{tool.Spec{
		Name: "type", Kind: wire.Action, Core: true, Input: []wire.Input{wire.InputText, wire.InputPaste}, Timeout: 2 * time.Minute,
		Summary: "Type text into the focused window, or into a widget after clicking it.", Example: "syl-input type 'héllo ✓ 日本'",
	}}
	Key = Op[KeyRequest, screen.Outcome]{tool.Spec{
		Name: "key", Kind: wire.Action, Core: true, Input: []wire.Input{wire.InputKey}, Summary: "Press keys in the focused window.", Example: "syl-input key ctrl+a Delete",
	}}
	Move   = Op[MoveRequest, screen.Outcome]{tool.Spec{Name: "move", Kind: wire.Action, Harmless: true, Summary: "Move the pointer over a widget or a pixel."}}
	Drag   = Op[DragRequest, screen.Outcome]{tool.Spec{Name: "drag", Kind: wire.Action, Input: []wire.Input{wire.InputDrag}, Summary: "Drag from one widget or pixel to another."}}
	Scroll = Op[ScrollRequest, screen.Outcome]{tool.Spec{
		Name: "scroll", Kind: wire.Action, Input: []wire.Input{wire.InputScroll}, Harmless: true,
		Summary: "Turn the wheel over a widget, a pixel or the focused window.", Example: "syl-input scroll --dy 5",
	}}
	Hold = Op[HoldRequest, screen.Outcome]{tool.Spec{
		Name: "hold", Kind: wire.Action, Seldom: true, Timeout: 2 * time.Minute,
		Summary: "Hold keys, or a button on a target, for a while.", Example: "syl-input hold Right --duration 2s",
	}}
	Press   = Op[PressRequest, screen.Outcome]{tool.Spec{Name: "press", Kind: wire.Action, Click: true, Summary: "Perform a widget's own action, without the pointer."}}
	SetText = Op[SetTextRequest, screen.Outcome]{tool.Spec{
		Name: "set_text", Kind: wire.Action, Summary: "Replace a widget's text, and read it back.", Example: "syl-input set-text 'New title' --ref e12",
	}}
	Position = Op[OnDesktop, Pointer]{tool.Spec{Name: "position", Kind: wire.Read, Seldom: true, Summary: "Say where the pointer is."}}
)

// ClickRequest clicks.
type ClickRequest struct {
	screen.ClickRequest
	OnDesktop
}

// MoveRequest moves the pointer.
type MoveRequest struct {
	screen.MoveRequest
	OnDesktop
}

// DragRequest drags.
type DragRequest struct {
	screen.DragRequest
	OnDesktop
}

// ScrollRequest turns the wheel.
type ScrollRequest struct {
	screen.ScrollRequest
	OnDesktop
}

// TypeRequest types.
type TypeRequest struct {
	screen.TypeRequest
	OnDesktop
}

// KeyRequest presses keys.
type KeyRequest struct {
	screen.KeyRequest
	OnDesktop
}

// Validate reads the keys.
func (r *KeyRequest) Validate() error {
	_, err := Chords(r.Keys...)
	return cmp.Or(r.KeyRequest.Validate(), err)
}

// Chords reads keys, and refuses those that would leave the desktop for a text console.
func Chords(names ...string) (chords []keys.Chord, err error) {
	for _, name := range names {
		chord, err := keys.Parse(name)
		if err != nil {
			return nil, err
		}
		chords = append(chords, chord)
	}
	if slices.ContainsFunc(chords, keys.Chord.SwitchesConsole) {
		return nil, wire.Errorf(wire.CodeDenied, "Ctrl+Alt with a function key switches the console, and is never sent")
	}
	return chords, nil
}

// Held returns the keys with these names as one chord.
func Held(names ...string) (keys.Chord, error) {
	text := strings.Join(names, "+")
	if text == "" {
		return nil, nil
	}
	chords, err := Chords(text)
	if err != nil {
		return nil, err
	}
	return chords[0], nil
}

// HoldRequest holds keys, a button, or both.
type HoldRequest struct {
	Keys string `json:"keys,omitempty" syl:"arg" help:"Such as Right or shift+Down"`
	Ref  string `json:"ref,omitempty" syl:"log" help:"Hold the button on this widget"`
	screen.Pixel
	Button   string        `json:"button" default:"left" enum:"left,right,middle,back,forward" syl:"log"`
	Duration wire.Duration `json:"duration" default:"1s" help:"At most 1m"`
	screen.Guarded
	OnDesktop
}

// Target is where the button is held, if anywhere.
func (r *HoldRequest) Target() screen.Target { return screen.Target{Ref: r.Ref, Pixel: r.Pixel} }

// Validate wants something to hold.
func (r *HoldRequest) Validate() error {
	if r.Keys == "" && !r.Target().Given() {
		return errors.New("give keys, or a target for the button")
	}
	_, err := Held(r.Keys)
	return cmp.Or(err, r.Target().Check("", false), screen.CheckPause("duration", r.Duration))
}

// PressRequest performs a widget's action.
type PressRequest struct {
	Ref    string `json:"ref" syl:"arg,required,log" help:"The widget"`
	Action string `json:"action,omitempty" syl:"log" help:"Which of its actions; the first by default"`
	screen.Guarded
	OnDesktop
}

// SetTextRequest replaces a widget's text.
type SetTextRequest struct {
	Text string `json:"text" syl:"arg,required" help:"The new text; it may be empty"`
	Ref  string `json:"ref" syl:"required,log" help:"The widget"`
	screen.Guarded
	OnDesktop
}

// Validate refuses what D-Bus cannot carry.
func (r *SetTextRequest) Validate() error {
	if strings.ContainsRune(r.Text, 0) {
		return errors.New("the text cannot hold a NUL")
	}
	return nil
}

// Pointer is the pointer's place, in pixels of the obs.
type Pointer struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Window int `json:"window,omitempty"`
}
