package desk

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/keys"
)

const (
	maxTyped  = 64 << 10
	maxChords = 256
	maxPause  = time.Minute
)

// The ops of syl-input.
var (
	Click = Op[ClickRequest, Outcome]{tool.Spec{
		Name: "click", Kind: wire.Action, Core: true, Click: true, Input: []wire.Input{wire.InputClick},
		Summary: "Click a desktop widget by ref, or a pixel of the last picture.", Example: "syl-ground find OK | syl-input click -",
	}}
	Type = Op[TypeRequest, Outcome]{tool.Spec{
		Name: "type", Kind: wire.Action, Core: true, Input: []wire.Input{wire.InputText, wire.InputPaste}, Timeout: 2 * time.Minute,
		Summary: "Type text into the focused window, or into a widget after clicking it.", Example: "syl-input type 'héllo ✓ 日本'",
	}}
	Key = Op[KeyRequest, Outcome]{tool.Spec{
		Name: "key", Kind: wire.Action, Core: true, Input: []wire.Input{wire.InputKey}, Summary: "Press keys in the focused window.", Example: "syl-input key ctrl+a Delete",
	}}
	Move   = Op[MoveRequest, Outcome]{tool.Spec{Name: "move", Kind: wire.Action, Harmless: true, Summary: "Move the pointer over a widget or a pixel."}}
	Drag   = Op[DragRequest, Outcome]{tool.Spec{Name: "drag", Kind: wire.Action, Input: []wire.Input{wire.InputDrag}, Summary: "Drag from one widget or pixel to another."}}
	Scroll = Op[ScrollRequest, Outcome]{tool.Spec{
		Name: "scroll", Kind: wire.Action, Input: []wire.Input{wire.InputScroll}, Harmless: true,
		Summary: "Turn the wheel over a widget, a pixel or the focused window.", Example: "syl-input scroll --dy 5",
	}}
	Hold = Op[HoldRequest, Outcome]{tool.Spec{
		Name: "hold", Kind: wire.Action, Seldom: true, Timeout: 2 * time.Minute,
		Summary: "Hold keys, or a button on a target, for a while.", Example: "syl-input hold Right --duration 2s",
	}}
	Press   = Op[PressRequest, Outcome]{tool.Spec{Name: "press", Kind: wire.Action, Click: true, Summary: "Perform a widget's own action, without the pointer."}}
	SetText = Op[SetTextRequest, Outcome]{tool.Spec{
		Name: "set_text", Kind: wire.Action, Summary: "Replace a widget's text, and read it back.", Example: "syl-input set-text 'New title' --ref e12",
	}}
	Position = Op[OnDesktop, Pointer]{tool.Spec{Name: "position", Kind: wire.Read, Seldom: true, Summary: "Say where the pointer is."}}
)

// Guarded is what all input shares.
type Guarded struct {
	OnDesktop
	ExpectWindow string `json:"expect_window,omitempty" syl:"rare" help:"Refuse unless it goes to this window: id, title or app"`
	Strict       bool   `json:"strict,omitempty" syl:"rare" help:"Refuse as stale if any pixel differs from the obs"`
	tool.Settling
}

// Pixel is a place in the picture of the request's obs.
type Pixel struct {
	X *int `json:"x,omitempty" help:"Pixel of the last picture"`
	Y *int `json:"y,omitempty"`
}

// Target is a widget or a pixel. The widget wins.
type Target struct {
	Ref string `json:"ref,omitempty" syl:"arg,log" help:"A widget, such as e12"`
	Pixel
}

// Given reports whether there is a target.
func (t Target) Given() bool { return t.Ref != "" || t.X != nil || t.Y != nil }

func (t Target) check(prefix string, required bool) error {
	if t.Ref == "" && (required || t.Given()) && (t.X == nil || t.Y == nil) {
		return fmt.Errorf("give %[1]sref, or both %[1]sx and %[1]sy", prefix)
	}
	return nil
}

// Grip is the button, and the keys that are held with it.
type Grip struct {
	Button    string   `json:"button" default:"left" enum:"left,right,middle,back,forward" syl:"log"`
	Modifiers []string `json:"modifiers,omitempty" enum:"ctrl,shift,alt,super" syl:"commas,rare,log" help:"Keys to hold meanwhile"`
}

func checkPause(name string, pause wire.Duration) error {
	if time.Duration(pause) > maxPause {
		return fmt.Errorf("%s must be at most 1m", name)
	}
	return nil
}

// ClickRequest clicks.
type ClickRequest struct {
	Target
	Grip
	Count int           `json:"count" default:"1" min:"1" max:"3" help:"2 for a double click"`
	Hover wire.Duration `json:"hover,omitempty" syl:"rare" help:"Rest on the target this long first"`
	Guarded
}

// Validate wants a target.
func (r *ClickRequest) Validate() error {
	return cmp.Or(r.check("", true), checkPause("hover", r.Hover))
}

// MoveRequest moves the pointer.
type MoveRequest struct {
	Target
	Guarded
}

// Validate wants a target.
func (r *MoveRequest) Validate() error { return r.check("", true) }

// DragRequest drags.
type DragRequest struct {
	Target
	ToRef string `json:"to_ref,omitempty" syl:"log" help:"The widget to drop on"`
	ToX   *int   `json:"to_x,omitempty" help:"The pixel to drop on"`
	ToY   *int   `json:"to_y,omitempty"`
	Grip
	Duration wire.Duration `json:"duration" default:"200ms" syl:"rare" help:"How long the way takes"`
	Guarded
}

// To is where the drag ends.
func (r *DragRequest) To() Target { return Target{r.ToRef, Pixel{r.ToX, r.ToY}} }

// Validate wants both ends.
func (r *DragRequest) Validate() error {
	return cmp.Or(r.check("", true), r.To().check("to_", true), checkPause("duration", r.Duration))
}

// ScrollRequest turns the wheel.
type ScrollRequest struct {
	Target
	DY        int      `json:"dy,omitempty" min:"-100" max:"100" help:"Notches down; up if negative"`
	DX        int      `json:"dx,omitempty" min:"-100" max:"100" help:"Notches right; left if negative"`
	Modifiers []string `json:"modifiers,omitempty" enum:"ctrl,shift,alt,super" syl:"commas,rare,log" help:"Keys to hold meanwhile"`
	Guarded
}

// Validate wants a distance.
func (r *ScrollRequest) Validate() error {
	if r.DX == 0 && r.DY == 0 {
		return errors.New("give dy or dx")
	}
	return r.check("", false)
}

// TypeRequest types.
type TypeRequest struct {
	Text  string `json:"text" syl:"arg,required" help:"A newline presses Enter"`
	Ref   string `json:"ref,omitempty" syl:"log" help:"Click this widget first, unless it has the focus"`
	X     *int   `json:"x,omitempty" syl:"rare" help:"Click this pixel first"`
	Y     *int   `json:"y,omitempty" syl:"rare"`
	Paste bool   `json:"paste,omitempty" syl:"rare" help:"Go by the clipboard, and restore it"`
	Guarded
}

// Target is what to click first, if anything.
func (r *TypeRequest) Target() Target { return Target{r.Ref, Pixel{r.X, r.Y}} }

// Validate refuses text that could not arrive whole.
func (r *TypeRequest) Validate() error {
	if len(r.Text) > maxTyped && !r.Paste {
		return wire.Errorf(wire.CodeTooLarge, "the text is over 64 KiB").WithHint("use paste or set_text")
	}
	if r.Text == "" {
		return errors.New("there is no text to type")
	}
	_, err := keys.Typable(r.Text)
	return cmp.Or(err, r.Target().check("", false))
}

// KeyRequest presses keys.
type KeyRequest struct {
	Keys []string `json:"keys" syl:"arg,required" help:"In order, such as Enter, ctrl+s, F5"`
	Guarded
}

// Validate reads the keys.
func (r *KeyRequest) Validate() error {
	if len(r.Keys) == 0 || len(r.Keys) > maxChords {
		return fmt.Errorf("give from 1 to %d keys", maxChords)
	}
	_, err := Chords(r.Keys...)
	return err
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
	Pixel
	Button   string        `json:"button" default:"left" enum:"left,right,middle,back,forward" syl:"log"`
	Duration wire.Duration `json:"duration" default:"1s" help:"At most 1m"`
	Guarded
}

// Target is where the button is held, if anywhere.
func (r *HoldRequest) Target() Target { return Target{r.Ref, r.Pixel} }

// Validate wants something to hold.
func (r *HoldRequest) Validate() error {
	if r.Keys == "" && !r.Target().Given() {
		return errors.New("give keys, or a target for the button")
	}
	_, err := Held(r.Keys)
	return cmp.Or(err, r.Target().check("", false), checkPause("duration", r.Duration))
}

// PressRequest performs a widget's action.
type PressRequest struct {
	Ref    string `json:"ref" syl:"arg,required,log" help:"The widget"`
	Action string `json:"action,omitempty" syl:"log" help:"Which of its actions; the first by default"`
	Guarded
}

// SetTextRequest replaces a widget's text.
type SetTextRequest struct {
	Text string `json:"text" syl:"arg,required" help:"The new text; it may be empty"`
	Ref  string `json:"ref" syl:"required,log" help:"The widget"`
	Guarded
}

// Validate refuses what D-Bus cannot carry.
func (r *SetTextRequest) Validate() error {
	if strings.ContainsRune(r.Text, 0) {
		return errors.New("the text cannot hold a NUL")
	}
	return nil
}

// Outcome is what an action did. Text tells of windows that came, went or took the focus.
type Outcome struct {
	Effect wire.Effect `json:"effect"`
	Text   string      `json:"text,omitempty"`
	// Changed is the bounds of what changed, in pixels of the obs.
	Changed Box `json:"changed,omitempty"`
}

// Pointer is the pointer's place, in pixels of the obs.
type Pointer struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Window int `json:"window,omitempty"`
}
