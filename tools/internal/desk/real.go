package desk

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

const (
	// Real is the name of the session that is the user's own screen.
	Real = "real"
	// Gate opens it.
	Gate = "SYL_ALLOW_REAL"
	// Unmonitored lets it take input while a person's own might go unseen.
	Unmonitored = "SYL_ALLOW_NO_INPUT_MONITOR"
)

// OnDesktop is embedded in every request that works on a desktop. It is an op without other fields too.
type OnDesktop struct {
	// Terms has no name, so that only Assess can set it.
	Terms Terms `json:",omitzero"`
}

// Terms is what the caller's environment says of the real desktop. The keeper's own has no say.
type Terms struct {
	Unmonitored bool          `json:"unmonitored,omitempty"`
	Pause       wire.Duration `json:"idle,omitzero"`
}

// Idle is how long a person must have done nothing.
func (t Terms) Idle() time.Duration { return cmp.Or(time.Duration(t.Pause), time.Second) }

// CallersTerms gives the keeper the terms of any request.
func (o *OnDesktop) CallersTerms() Terms { return o.Terms }

// Span reads a setting that is a duration, or a number of seconds. It is zero if unset.
func Span(setting string, least, most time.Duration) (time.Duration, error) {
	text := strings.TrimSpace(tool.Setting(setting))
	if text == "" {
		return 0, nil
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	span, err := time.ParseDuration(strings.ToLower(text))
	if err != nil || span < least || span > most {
		return 0, wire.Errorf(wire.CodeInvalid, "%s is %.40q, not a time from %v to %v", setting, text, least, most)
	}
	return span, nil
}

// IsReal reports whether a request is for the user's own screen.
func IsReal(c *tool.Call) bool {
	_, session, _ := c.Subject()
	return session == Real
}

// Gates refuses what is no desktop, and names the gate of the real one.
func Gates(c *tool.Call) (tool.Risk, error) {
	if surface, _, _ := c.Subject(); surface != Surface {
		return tool.Risk{}, wire.Errorf(wire.CodeInvalid, "this works on a desktop, and was given a %.40s session", surface)
	}
	if IsReal(c) {
		return tool.Risk{Gates: []string{Gate}}, nil
	}
	return tool.Risk{}, nil
}

// Input is what an action would send, for the keeper to judge by what is on the screen.
type Input struct {
	// Targets are pressed on, with Button. Without one it is by their own action.
	Targets []screen.Target `json:"targets,omitempty"`
	Button  string          `json:"button,omitempty"`
	// Keys and Text go to the focus, or to Into.
	Keys []string      `json:"keys,omitempty"`
	Text string        `json:"text,omitempty"`
	Into screen.Target `json:"into,omitzero"`
	// Pastes says that text goes there at once, and not as keys.
	Pastes bool `json:"pastes,omitempty"`
}

// VetRequest is a request that is being assessed.
type VetRequest struct {
	OnDesktop
	Input *Input `json:"input,omitempty"`
}

// Verdict is why a person should be asked about some input, if at all.
type Verdict struct {
	Reasons []string `json:"reasons,omitempty"`
}

// Vet waits briefly for a person to pause, and judges input. Only an assessment asks for it.
var Vet = Op[VetRequest, Verdict]{tool.Spec{Name: "vet", Kind: wire.Read}}

// Assess is that of a request that sends no input.
func (o *OnDesktop) Assess(c *tool.Call) (tool.Risk, error) { return o.assess(c, nil) }

func (o *OnDesktop) assess(c *tool.Call, input *Input) (tool.Risk, error) {
	risk, err := Gates(c)
	if err != nil || !IsReal(c) || os.Getenv(Gate) != "1" { // a shut gate is refused next, and nothing may be touched before
		return risk, err
	}
	idle, err := Span("SYL_IDLE", 100*time.Millisecond, time.Minute)
	if err != nil {
		return risk, err
	}
	if _, _, obs := c.Subject(); input != nil && obs == "" {
		return risk, wire.Errorf(wire.CodeInvalid, "input to the real desktop needs the obs of a look at it").
			WithHint("look first, as in: syl-ground see --session real | syl-input key Tab -")
	}
	o.Terms = Terms{os.Getenv(Unmonitored) == "1", wire.Duration(idle)}
	request := &VetRequest{*o, input}
	verdict, err := Vet.Ask(c, request)
	if err != nil && !c.Watching() && notOpen(wire.AsError(err)) {
		if err = open(c); err == nil {
			verdict, err = Vet.Ask(c, request)
		}
	}
	if err == nil {
		risk.Ask, risk.Reasons = len(verdict.Reasons) > 0, verdict.Reasons
	}
	return risk, err
}

// ErrStarting refuses an op on a desktop that is not up yet.
var ErrStarting = wire.Errorf(wire.CodeBusy, "the desktop is still starting")

// notOpen relies on Vet itself never answering not_found.
func notOpen(err *wire.Error) bool {
	return err.Code == wire.CodeNotFound || err.Message == ErrStarting.Message
}

// open has syl-desktop start the keeper of the real desktop, which is there without being started.
func open(c *tool.Call) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	out, err := exec.CommandContext(c, filepath.Join(filepath.Dir(self), "syl-desktop"), "start", "--json", "--session", Real).Output()
	var result wire.Result
	switch {
	case c.Err() != nil:
		return wire.Errorf(wire.CodeTimeout, "the real desktop was not reached in time").WithHint("it may be asking for consent: run syl-desktop start --session real")
	case json.Unmarshal(out, &result) != nil:
		return fmt.Errorf("syl-desktop must be beside %s: %w", self, err)
	case result.Error != nil:
		return result.Error
	}
	return nil
}

// together is modifiers as the one chord that they are held as.
func together(modifiers []string) []string {
	if len(modifiers) == 0 {
		return nil
	}
	return []string{strings.Join(modifiers, "+")}
}

// Assess judges the target.
func (r *ClickRequest) Assess(c *tool.Call) (tool.Risk, error) {
	return r.assess(c, &Input{Targets: []screen.Target{r.Target}, Button: r.Button, Keys: together(r.Modifiers)})
}

// Assess wants only an obs.
func (r *MoveRequest) Assess(c *tool.Call) (tool.Risk, error) { return r.assess(c, &Input{}) }

// Assess judges both ends: a drop on the trash deletes.
func (r *DragRequest) Assess(c *tool.Call) (tool.Risk, error) {
	return r.assess(c, &Input{Targets: []screen.Target{r.Target, r.To()}, Button: r.Button, Keys: together(r.Modifiers)})
}

// Assess judges the modifiers.
func (r *ScrollRequest) Assess(c *tool.Call) (tool.Risk, error) {
	return r.assess(c, &Input{Keys: together(r.Modifiers)})
}

// Assess judges the text by where it goes. On a private desktop that concerns only the agent's terminals.
func (r *TypeRequest) Assess(c *tool.Call) (tool.Risk, error) {
	input := &Input{Text: r.Text, Into: r.Target(), Pastes: r.Paste}
	risk, err := r.assess(c, input)
	if err != nil || IsReal(c) || !c.FromAgent() {
		return risk, err
	}
	verdict, err := Vet.Ask(c, &VetRequest{Input: input})
	if err != nil {
		return risk, err
	}
	return tool.Risk{Ask: len(verdict.Reasons) > 0, Reasons: verdict.Reasons}, nil
}

// Assess judges the keys by where they go.
func (r *KeyRequest) Assess(c *tool.Call) (tool.Risk, error) {
	return r.assess(c, &Input{Keys: r.Keys})
}

// Assess judges the keys and the target.
func (r *HoldRequest) Assess(c *tool.Call) (tool.Risk, error) {
	input := &Input{Button: r.Button}
	if r.Keys != "" {
		input.Keys = []string{r.Keys}
	}
	if r.Target().Given() {
		input.Targets = []screen.Target{r.Target()}
	}
	return r.assess(c, input)
}

// Assess judges the widget, and the name of its action.
func (r *PressRequest) Assess(c *tool.Call) (tool.Risk, error) {
	risk, err := r.assess(c, &Input{Targets: []screen.Target{{Ref: r.Ref}}})
	if word := RiskyWord(r.Action); IsReal(c) && word != "" {
		risk.Ask, risk.Reasons = true, append(risk.Reasons, "the action's name says "+word)
	}
	return risk, err
}

// Assess judges the widget.
func (r *SetTextRequest) Assess(c *tool.Call) (tool.Risk, error) {
	return r.assess(c, &Input{Into: screen.Target{Ref: r.Ref}, Pastes: true})
}
