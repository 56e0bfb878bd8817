package action

import (
	"fmt"
	"slices"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/tools/internal/deed"
	"github.com/syl-tools/syl/tools/syl-browse/page"
)

// claims is what an action has told Call.Once that its input presses, so that nothing sends or pays twice.
type claims struct {
	made bool
	// unsure says that for each of them, the input may as well have pressed nothing.
	unsure bool
}

// mainControl returns the control that counts: any that is certain, or else the first that sends or pays.
func mainControl(p page.Pressed) (page.Control, bool) {
	i := slices.IndexFunc(p.Controls, func(c page.Control) bool { return !c.Unsure || deed.IsOneShot(c.Name) })
	if i < 0 {
		return page.Control{}, false
	}
	return p.Controls[i], true
}

func (a *Action) deedOf(c page.Control, d *page.Document, times int) tool.Deed {
	mask := a.Browser.Secrets.Mask
	return deed.Control{
		Place: d.Origin(), Role: c.Role, Name: mask(c.Name), Item: mask(c.Item), Stage: c.Stage,
		Handle: fmt.Sprint(a.Browser.Session.Nonce(), " ", d.ID, " ", c.Serial),
	}.Pressed(times)
}

// claim passes what is about to be pressed to Once.
func (a *Action) claim(p page.Pressed, times int) error {
	c, found := mainControl(p)
	// Line ends in a text that have led to nothing so far are only line ends.
	if !found || (c.Unsure && a.claims.unsure && !a.inputHadEvent()) {
		return nil
	}
	a.claims.unsure = c.Unsure && (a.claims.unsure || !a.claims.made)
	a.claims.made = true
	return a.Call.Once(a.deedOf(c, p.Doc, times))
}

func (a *Action) inputHadEvent() bool { return a.Watch != nil && a.Watch.Signs().Event }

// withdrawUnsureClaims takes back a deed that the input might have done, if the page then sent nothing anywhere.
func (a *Action) withdrawUnsureClaims(err error) {
	if a.claims.unsure && (err == nil || tool.IsProven(err)) && !a.inputHadEvent() {
		a.Call.NotDone()
	}
}

// claimClick comes before the clicks on an element, or without one on a point of the viewport.
func (a *Action) claimClick(e page.Element, at page.Point, times int) error {
	if !a.Call.TracksDeeds() {
		return nil
	}
	p, err := a.underPointer(e, at)
	if err != nil {
		return err
	}
	return a.claim(p, times)
}

func (a *Action) underPointer(e page.Element, at page.Point) (page.Pressed, error) {
	if e.Doc == nil {
		return a.Before.Doc.PressedAt(a.Ctx, at)
	}
	if a.guard.armsEarly && a.guard.aimed != nil && e.Doc.IsMain() {
		if p, said := e.PressedAtAim(a.Ctx, *a.guard.aimed); said {
			return p, nil
		}
	}
	return e.PressedByClick(a.Ctx)
}

// ClaimDrag comes before a drag. One that ends on the control where it began counts as the click that it is.
func (a *Action) ClaimDrag(e page.Element, from page.Point, goal page.Element, to page.Point) error {
	if !a.Call.TracksDeeds() {
		return nil
	}
	if goal != e {
		goal = page.Element{}
	}
	end, err := a.underPointer(goal, to)
	if err != nil {
		return err
	}
	start, err := a.underPointer(e, from)
	if err != nil || start.Doc != end.Doc || !slices.Equal(start.Controls, end.Controls) {
		return err
	}
	return a.claim(start, 1)
}

// underKey returns what a key would press on an element, or without one where the focus is.
func (a *Action) underKey(e page.Element, key string) (page.Pressed, error) {
	if e.Doc == nil {
		err := a.Browser.Tabs.InMain(a.Ctx, func(d *page.Document) error {
			e.Doc = d
			return nil
		})
		if err != nil {
			return page.Pressed{}, err
		}
	}
	return e.PressedByKey(a.Ctx, key)
}

// ClaimKey comes before a key, as [gesture.Chord.Presses] names it, and returns where that will go.
func (a *Action) ClaimKey(e page.Element, key string) (deed.Focus, error) {
	if !a.Call.TracksDeeds() || key == "" {
		return deed.InLines, nil
	}
	p, err := a.underKey(e, key)
	if err != nil {
		return deed.Anywhere, err
	}
	// A chat sends on Enter from a field of many lines, so each line end there needs its own check.
	if _, found := mainControl(p); p.Lines == deed.InLines && (found || key == " ") {
		p.Lines = deed.InLine
	}
	return p.Lines, a.claim(p, 1)
}

// ForeseeKey lets a person be asked about a key that comes later in the action, before anything is sent.
func (a *Action) ForeseeKey(e page.Element, key string) error {
	if !a.Call.TracksDeeds() || key == "" {
		return nil
	}
	p, err := a.underKey(e, key)
	if c, found := mainControl(p); err == nil && found {
		return a.Call.Foresee(a.deedOf(c, p.Doc, 1))
	}
	return err
}
