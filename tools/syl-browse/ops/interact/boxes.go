package interact

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/syl-tools/syl/tools/syl-browse/action"
	"github.com/syl-tools/syl/tools/syl-browse/gesture"
	"github.com/syl-tools/syl/tools/syl-browse/page"
)

// spansBoxes reports whether a text is meant for the field and the boxes that follow it, as a code is.
func (f *field) spansBoxes(text string, appending bool) (spans bool, err error) {
	if f.Kind != "text" || strings.ContainsFunc(text, unicode.IsControl) {
		return false, nil
	}
	err = f.Call("beginBoxes", utf8.RuneCountInString(text), appending).Into(f.action.Ctx, &spans)
	if secrets := &f.action.Browser.Secrets; spans {
		secrets.AddFilled(text)
		if f.Secret {
			secrets.AddPassword(text)
		}
	}
	return spans, err
}

// enterInBoxes gives each character to the box whose turn it is, and returns the last of those.
func (f *field) enterInBoxes(text string, give func(page.Element, rune) error) (box page.Element, err error) {
	if err := f.action.Focus(f.Element, f.patience, "all"); err != nil {
		return box, err
	}
	chars := []rune(text)
	for i, char := range chars {
		if box, err = f.askElement("nextBox"); err != nil {
			return box, stoppedAfter(i, len(chars), err)
		}
		if err := give(box, char); err != nil {
			return box, err
		}
	}
	return box, nil
}

func (f *field) pressIn(box page.Element, char rune) error {
	return f.action.SendTo(box, action.KeyDown, gesture.Character(char).Press)
}

// fillBoxes inserts the characters of a password inside the page, as planText does a whole one.
func (f *field) fillBoxes(text string) error {
	give := f.pressIn
	if f.Secret {
		give = func(box page.Element, char rune) error {
			return action.Delivered(box.Check(f.action.Ctx, "insertKey", string(char)))
		}
	}
	if _, err := f.enterInBoxes(text, give); err != nil {
		return err
	}
	return f.readBack("boxesHold", text)
}

// stoppedAfter is the error for a text of which a known part was sent.
func stoppedAfter(sent, all int, err error) error {
	return sentNothing(fmt.Errorf("after %d of %d characters: %w", sent, all, err))
}
