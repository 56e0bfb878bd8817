package interact

import (
	"cmp"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/action"
	"github.com/syl-tools/syl/tools/syl-browse/browser"
	"github.com/syl-tools/syl/tools/syl-browse/gesture"
	"github.com/syl-tools/syl/tools/syl-browse/locate"
	"github.com/syl-tools/syl/tools/syl-browse/page"
)

// SelectText first finds its words, as click does. It drags from their start to their end, or to that of later words,
// waits for the page to settle, and reads the selection back.
var SelectText = browser.Op(tool.Spec{
	Name: "select_text", Kind: wire.Action, Seldom: true,
	Summary: "Select words, in a page or an editor.", Example: "syl-browse select-text 'Dear Ann' --to 'regards'",
}, selectText)

type selectTextRequest struct {
	locate.Target
	To string `json:"to" syl:"log" help:"Select on to the end of these later words"`
	action.Waiting
}

// Validate asks for the words.
func (r *selectTextRequest) Validate() error { return cmp.Or(r.Require(), r.last().Validate()) }

func (r *selectTextRequest) last() locate.Target {
	if r.To == "" {
		return locate.Target{}
	}
	return locate.Target{Text: r.To, Within: r.Within}
}

// Assess gives the origin of the words' own frame.
func (r *selectTextRequest) Assess(c *tool.Call) (tool.Risk, error) {
	return locate.Assess(c, locate.ToSelect, &r.Target)
}

func selectText(b *browser.Browser, c *tool.Call, r *selectTextRequest) (*browser.Shown, error) {
	return action.Run(b, c, r.Settling, func(a *action.Action) error {
		first, err := a.Find(r.Target, locate.ToSelect, r.Patience)
		if err != nil {
			return err
		}
		f, err := describeField(a, first, r.Patience)
		if err != nil {
			return err
		}
		if f.Kind == "text" {
			return r.selectInField(f)
		}
		last := first
		if r.To != "" {
			if last, err = a.Find(r.last(), locate.ToSelect, r.Patience); err != nil {
				return err
			}
		}
		if _, err := a.Aim(first, r.Patience, action.AnyState); err != nil {
			return err
		}
		if err := dragOver(f, last); err != nil {
			return err
		}
		return f.readBack("hasSelected", last.Node().ID)
	})
}

// selectInField selects in a native field, and all of it if the field was given without words.
func (r *selectTextRequest) selectInField(f *field) error {
	words := cmp.Or(r.Text, r.Ref)
	if r.IsRef() {
		words = ""
	}
	var held string
	if err := f.Call("textToSelectIn").Into(f.action.Ctx, &held); err != nil {
		return err
	}
	if f.action.Browser.Secrets.Mask(held) != held {
		return wire.Errorf(wire.CodeDenied, "%s holds a password, which cannot be guessed at", f.Ref)
	}
	return f.set("selectInField", []string{words, cmp.Or(r.To, words)}, "hasSelectedInField")
}

// dragOver selects from the start of one text to the end of another.
func dragOver(first *field, last page.Element) error {
	a, lastID := first.action, last.Node().ID
	var inOrder, selected bool
	if first.Doc == last.Doc {
		if err := first.Call("inOrder", lastID).Into(a.Ctx, &inOrder); err != nil {
			return err
		}
	}
	if !inOrder {
		return wire.Errorf(wire.CodeInvalid, "the words of to must come later, in the same frame")
	}
	from, _, err := first.Locate(a.Ctx, first.Call("edgeOfText", false))
	if err == nil { // a drag that stays on one element ends in a click on it
		err = a.ClaimDrag(first.Element, from, first.Element, from)
	}
	if err == nil {
		err = a.Dispatch()
	}
	if err == nil {
		err = first.Call("selectsItself", lastID).Into(a.Ctx, &selected)
	}
	if err != nil || selected {
		return err
	}
	return a.Hold(first.Element, from, func(hand *gesture.Hand) error {
		to, _, err := last.Locate(a.Ctx, last.Call("edgeOfText", true))
		if err != nil {
			return err
		}
		return hand.Glide(a.Ctx, to, 2)
	})
}
