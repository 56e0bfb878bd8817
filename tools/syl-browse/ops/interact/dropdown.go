package interact

import (
	"cmp"
	"slices"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/action"
	"github.com/syl-tools/syl/tools/syl-browse/gesture"
	"github.com/syl-tools/syl/tools/syl-browse/page"
)

// dropdown is a select that the page draws itself, as surveyDropdown in dropdowns.js finds it.
type dropdown struct {
	Opener  int      `json:"opener"`
	Open    bool     `json:"open"`
	Options []option `json:"options"`
	// Search is the id of a field that has the focus and narrows the options, and Query what it holds.
	Search int    `json:"search"`
	Query  string `json:"query"`
	// Escapes says that the list is open, and that Escape would close nothing else.
	Escapes bool `json:"escapes"`
}

// listWait is how long a list is given to fill before it is searched, or taken to be complete.
const listWait = 300 * time.Millisecond

// chooseDrawn clicks each of the options that is not chosen yet, and leaves the list closed.
func (f *field) chooseDrawn(wanted []string) error {
	if err := f.Call("beginChoice").Into(f.action.Ctx, nil); err != nil {
		return sentNothing(err)
	}
	var labels []string
	for _, text := range wanted {
		label, err := f.chooseOne(text)
		if err != nil {
			return err
		}
		labels = append(labels, label)
	}
	if err := f.closeList(); err != nil {
		return err
	}
	// A search that was typed has had its results, so its timer is not waited for again.
	late := f.action.Expect.Late
	defer func() { f.action.Expect.Late = late }()
	return f.readBack("showsChoice", labels)
}

func (f *field) survey() (*dropdown, error) {
	var d *dropdown
	err := f.Call("surveyDropdown").Into(f.action.Ctx, &d)
	if err == nil && d == nil {
		err = f.Refusal(removed)
	}
	return d, sentNothing(err)
}

func (f *field) clickOther(id int) error {
	e, err := f.other(id)
	if err != nil {
		return err
	}
	inputs := f.action.Inputs()
	err = f.action.ClickAsStep(e, f.patience)
	if err != nil && f.action.Inputs() == inputs {
		return sentNothing(err)
	}
	if err != nil {
		return err
	}
	return action.Delivered(f.Doc.AwaitPaint(f.action.Ctx))
}

func (f *field) chooseOne(wanted string) (label string, err error) {
	// Some lists leave out what is chosen.
	var chosen bool
	if err := f.Call("hasChoice", wanted).Into(f.action.Ctx, &chosen); err != nil || (chosen && f.Kind == "dropdown") {
		return wanted, sentNothing(cmp.Or(err, f.action.Baseline()))
	}
	d, err := f.survey()
	switch {
	case err != nil:
	case d.Open:
		err = f.action.Baseline()
	default:
		err = f.clickOther(d.Opener)
	}
	if err != nil {
		return "", err
	}
	search := optionSearch{field: f, wanted: wanted}
	for attempt := 1; ; attempt++ {
		choice, err := search.run()
		if err != nil || choice.Chosen {
			return choice.Label, err
		}
		// A list that is being narrowed draws its options anew.
		err = f.clickOther(choice.ID)
		if attempt == 3 || !tool.IsProven(err) || !wire.HasCode(err, wire.CodeStale) {
			return choice.Label, err
		}
	}
}

func (f *field) closeList() error {
	var d *dropdown
	if err := f.Call("surveyDropdown").Into(f.action.Ctx, &d); err != nil || d == nil || !d.Escapes {
		return action.Delivered(err)
	}
	escape, _ := gesture.ParseChord("Escape")
	return f.action.Send(escape.Press)
}

// optionSearch looks for an option in an open list: among those that show, by typing, and by scrolling.
type optionSearch struct {
	*field
	wanted string
	// seen has every option that has shown.
	seen []option
	// typedIn is the field that took the search, and oldQuery what it held before.
	typedIn  *field
	oldQuery string
	scrolled bool
}

func (s *optionSearch) run() (option, error) {
	a := s.action
	began := time.Now()
	for since := began; ; {
		looked := time.Now()
		d, err := s.survey()
		if err != nil {
			return option{}, err
		}
		choice, refused := pickOption(d.Options, s.wanted)
		if refused == nil {
			return choice, nil
		}
		if refused.Code != wire.CodeNotFound {
			return choice, s.giveUp(refused)
		}
		s.note(d.Options)
		filled := slices.ContainsFunc(d.Options, func(o option) bool { return !o.Disabled })
		if a.Watch != nil && a.Watch.Loading(began) {
			since = looked
		}
		waited := looked.Sub(since)
		var acted bool
		if d.Search != 0 && s.typedIn == nil && (filled || waited > listWait) {
			acted, err = true, s.typeQuery(d)
		} else if filled {
			acted, err = s.scrollOn()
		}
		switch {
		case err != nil:
			return choice, err
		case acted:
			since = time.Now()
		case waited > max(time.Duration(s.patience), listWait), filled && s.typedIn == nil && waited > listWait:
			return choice, s.giveUp(noSuchOption(s.seen))
		default:
			if err := a.Browser.Tabs.AwaitNextLook(a.Ctx, looked); err != nil {
				return choice, sentNothing(err)
			}
		}
	}
}

// note keeps the options that can be chosen. A list may show "No results" as one more.
func (s *optionSearch) note(options []option) {
	if s.typedIn != nil && len(s.seen) > 0 {
		return
	}
	for _, o := range options {
		if !slices.ContainsFunc(s.seen, func(old option) bool { return old.Label == o.Label }) && (s.typedIn == nil || !o.Disabled) {
			s.seen = append(s.seen, o)
		}
	}
}

func (s *optionSearch) typeQuery(d *dropdown) error {
	e, err := s.other(d.Search)
	if err != nil {
		return err
	}
	s.action.Browser.Secrets.AddFilled(s.wanted)
	s.typedIn = &field{Kind: "text", Element: e, action: s.action, patience: s.patience}
	s.oldQuery = d.Query
	return s.replaceQuery(s.wanted)
}

// replaceQuery ends with a key, as some lists are narrowed only when one comes up.
func (s *optionSearch) replaceQuery(text string) error {
	if err := s.typedIn.Check(s.action.Ctx, "focusField", "all"); err != nil {
		return sentNothing(err)
	}
	if err := s.typedIn.insertOverSelection(text); err != nil {
		return err
	}
	return s.action.Send(idleKey)
}

func (s *optionSearch) scrollOn() (moved bool, err error) {
	ctx := s.action.Ctx
	if !s.scrolled {
		s.scrolled = true
		err = s.Call("scrollOptions", true).Into(ctx, &moved)
	}
	if err == nil && !moved {
		err = s.Call("scrollOptions", false).Into(ctx, &moved)
	}
	if err == nil && moved {
		err = s.Doc.AwaitPaint(ctx)
	}
	return moved, sentNothing(err)
}

// giveUp takes back what was typed, closes the list, and returns the refusal.
func (s *optionSearch) giveUp(refused *page.Problem) error {
	d, err := s.survey()
	if err == nil && s.typedIn != nil && d.Search != 0 && d.Query != s.oldQuery {
		err = s.replaceQuery(s.oldQuery)
	}
	if err == nil {
		err = s.closeList()
	}
	if err != nil && !tool.IsProven(err) {
		return err
	}
	return tool.Proven(s.Refusal(refused))
}
