package action

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	cdppage "github.com/chromedp/cdproto/page"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/syl-browse/browser"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
	"github.com/syl-tools/syl/tools/syl-browse/page"
	"github.com/syl-tools/syl/tools/syl-browse/tab"
)

// finish turns the error of an action's input, if any, into its result.
func (a *Action) finish(err error) (*browser.Shown, error) {
	switch {
	case err == nil:
	case a.Watch == nil:
		return a.showRefusal(), tool.Proven(err)
	case !tool.IsProven(err):
		return nil, err
	default:
		// Some input was sent and the rest is known to have failed, so there is nothing to expect.
		a.settling.Until = ""
		a.settling.Brief = false
		a.checks = nil
		a.Expect.Effect = wire.EffectUnknown
	}
	shown, later := a.conclude()
	if wire.HasCode(later, tab.CodeUnanswered) {
		return shown, later
	}
	return shown, cmp.Or(err, later)
}

// showRefusal saves the caller of a refused action a snapshot.
func (a *Action) showRefusal() *browser.Shown {
	if a.Tab == nil || a.Call.Err() != nil || a.Call.AwaitsApproval() {
		return nil
	}
	v, err := a.observe()
	if errors.Is(err, tab.ErrDialog) {
		return a.Browser.ShowDialog()
	}
	if err != nil {
		return nil
	}
	candidates := wire.Shorten(a.candidates, a.Call.MaxText()/2)
	s := a.Browser.ShowChanges(v, a.Call.MaxText()-len(candidates)-1)
	s.Text = strings.Trim(candidates+"\n"+s.Text, "\n")
	return s
}

func (a *Action) observe() (*tab.View, error) { return a.Browser.Observe(a.Ctx, a.Call, page.Detail{}) }

// conclude waits for the page, checks what the input did, and shows it.
func (a *Action) conclude() (*browser.Shown, error) {
	if a.Watch == nil {
		a.Watch = a.Browser.Tabs.Watch()
	}
	after, err := a.awaitOutcome()
	if lost := a.lostClick(); lost != nil && a.untilShowed {
		a.notes = append(a.notes, lost.Error())
	} else if lost != nil && (err == nil || tool.IsProven(err)) {
		err = lost
	}
	if err == nil {
		err = a.runChecks()
	}
	var s *browser.Shown
	switch {
	case errors.Is(err, tab.ErrDialog):
		a.Call.Observe()
		s = a.Browser.ShowDialog()
		err = a.untilInDialog(s)
		s.Text = strings.Join(append([]string{s.Text}, a.notes...), "\n")
		s.Effect = wire.EffectChanged
	case errors.Is(err, tab.ErrNoTab):
		s = &browser.Shown{Text: "the last tab has closed", Effect: wire.EffectChanged}
		err = nil
	case after == nil:
		return nil, err
	default:
		s = a.show(after, err == nil && a.Watch.NavigationError() == nil)
	}
	return s, cmp.Or(a.Watch.NavigationError(), err)
}

func (a *Action) runChecks() error {
	verified := len(a.checks) > 0
	for _, check := range a.checks {
		if err := check(); errors.Is(err, ErrUnread) {
			verified = false
		} else if err != nil {
			return err
		}
	}
	if verified {
		a.Expect.Effect = wire.EffectVerified
	}
	return nil
}

// untilInDialog is the error of an action whose wait was ended by a script's dialog, which is shown.
func (a *Action) untilInDialog(shown *browser.Shown) error {
	until := a.settling.Until
	if until == "" || a.untilShowed || ui.Occurrences(ui.Fold(shown.Text), ui.Fold(a.Browser.Secrets.Mask(until))) > 0 {
		return nil
	}
	return cmp.Or(a.Watch.WriteInDoubt(), tool.UntilMissed(tab.ErrDialog))
}

func (a *Action) show(after *tab.View, wentWell bool) *browser.Shown {
	b := a.Browser
	effect := a.effect(after)
	unseen, failedStatus := a.Watch.Notes(effect == wire.EffectUnknown)
	a.notes = append(a.notes, unseen...)
	if focused, ok := after.Focused(); ok && a.Expect.FocusCounts && a.focusMoved(after) && ui.Same(ui.Apart(a.Before.Lines, after.Lines)) {
		a.notes = append(a.notes, "~ "+focused.Line(b.Pages.Show(focused), 200))
	}
	if a.Expect.WholePage || after.Tab != a.Tab {
		after.Tab.SetShown(nil)
	}
	notes := b.Secrets.Mask(strings.Join(a.notes, "\n"))
	s := &browser.Shown{}
	if wentWell && a.mayBeBrief(after, effect) {
		after.Tab.SetLatest(after.View)
	} else {
		s = b.ShowChanges(after, a.Call.MaxText()-len(notes)-1)
	}
	s.Text = strings.Trim(s.Text+"\n"+notes, "\n")
	s.Effect = effect
	s.Status = cmp.Or(failedStatus, s.Status)
	return s
}

// mayBeBrief is false for a result that may stop a sequence, and for one that has to tell its caller which fields were passwords.
func (a *Action) mayBeBrief(after *tab.View, effect wire.Effect) bool {
	if !a.settling.Brief || effect == wire.EffectNone || effect == tool.EffectAmbient || after.Tab.State().Status >= 400 {
		return false
	}
	return !a.Expect.GaveText || !slices.ContainsFunc(after.Outline(), func(e ui.Element) bool { return e.Is(ui.Secret) })
}

// effect is none only if there was no sign of anything: a request or a change of style is unknown, and a clock
// or a spinner is ambient.
func (a *Action) effect(after *tab.View) wire.Effect {
	known := a.Expect.Effect
	if known == wire.EffectVerified || known == wire.EffectChanged {
		return known
	}
	if a.untilShowed || a.changed(after) || a.pixelsChanged() {
		return wire.EffectChanged
	}
	switch signs := a.Watch.Signs(); {
	case known == wire.EffectUnknown, signs.Request, after.Mutations != a.Before.Mutations:
		return wire.EffectUnknown
	case signs.Mutation, len(a.ticks) > 0:
		return tool.EffectAmbient
	}
	return wire.EffectNone
}

// changed reports whether anything that a snapshot or the driver can see is different.
func (a *Action) changed(after *tab.View) bool {
	before := a.Before
	if before == nil || before.Doc != after.Doc || before.URL != after.URL || before.Viewport != after.Viewport {
		return true
	}
	if !before.TitleTicks && !a.ticks.Same(before.TitleLine(), after.TitleLine()) {
		return true
	}
	if a.Watch.Signs().File || !a.ticks.Same(ui.Apart(before.Lines, after.Lines)) {
		return true
	}
	if a.Expect.FocusCounts && before.CaretMoves != after.CaretMoves {
		return true
	}
	focused, _ := after.Focused()
	inField := strings.HasSuffix(focused.Role, "box") && focused.Role != "checkbox"
	return (a.Expect.FocusCounts || inField) && a.focusMoved(after)
}

func (a *Action) focusMoved(after *tab.View) bool {
	if a.Before == nil {
		return false
	}
	was, _ := a.Before.Focused()
	is, _ := after.Focused()
	return was.Node != is.Node
}

// capturePixels takes a picture that is only ever compared.
func (a *Action) capturePixels() ([]byte, error) {
	shot, err := devtools.Call(a.Ctx, a.Tab.Session, cdppage.CaptureScreenshot, cdppage.CaptureScreenshotParams{OptimizeForSpeed: new(true)})
	return shot.Data, err
}

func (a *Action) pixelsChanged() bool {
	if a.pixels == nil {
		return false
	}
	now, err := a.capturePixels()
	if err == nil && !bytes.Equal(now, a.pixels) {
		a.Expect.Effect = wire.EffectChanged
	}
	return a.Expect.Effect == wire.EffectChanged
}
