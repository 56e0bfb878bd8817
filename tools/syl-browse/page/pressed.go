package page

import (
	"context"

	"github.com/syl-tools/syl/tools/internal/deed"
)

// Control is one that input may press, as pressed.js describes it.
type Control struct {
	Role   string `json:"role"`
	Name   string `json:"name"`
	Item   string `json:"item"`
	Stage  string `json:"stage"`
	Serial int    `json:"serial"`
	// Unsure says that the input may as well press nothing.
	Unsure bool `json:"unsure"`
}

// Pressed is what some input would press, and the document that it would reach.
type Pressed struct {
	Doc      *Document  `json:"-"`
	Controls []Control  `json:"controls"`
	Lines    deed.Focus `json:"lines"`
}

// pressedHere is one document's answer, which may pass the question on to a point of one of its frames.
type pressedHere struct {
	Pressed
	Frame int     `json:"frame"`
	X     float64 `json:"x"`
	Y     float64 `json:"y"`
}

// PressedAt returns what a click on a point of the document's viewport would press.
func (d *Document) PressedAt(ctx context.Context, at Point) (Pressed, error) {
	return d.followFrames(ctx, askAt(d, at), askAt)
}

// PressedByClick returns what a click on the element would press.
func (e Element) PressedByClick(ctx context.Context) (Pressed, error) {
	return e.Doc.followFrames(ctx, e.Call("pressedOn"), askAt)
}

// PressedAtAim is PressedByClick without a round trip, if the reply of aimGuarded in guard.js has the whole answer.
func (e Element) PressedAtAim(ctx context.Context, aim Reply) (p Pressed, said bool) {
	var found struct {
		Pressed *pressedHere `json:"pressed"`
	}
	if aim.Into(ctx, &found) != nil || found.Pressed == nil || found.Pressed.Frame != 0 {
		return p, false
	}
	found.Pressed.Doc = e.Doc
	return found.Pressed.Pressed, true
}

// PressedByKey returns what "Enter" or " " would press on an element, or in a whole document where the focus is.
func (e Element) PressedByKey(ctx context.Context, key string) (Pressed, error) {
	return e.Doc.followFrames(ctx, e.Call("pressedByKey", key), func(child *Document, _ Point) Reply {
		return Element{Doc: child}.Call("pressedByKey", key)
	})
}

func askAt(d *Document, at Point) Reply { return d.Call("pressedAt", at.X, at.Y) }

// followFrames takes a document's answer down through the frames that it names, with a question for each.
func (d *Document) followFrames(ctx context.Context, first Reply, ask func(*Document, Point) Reply) (Pressed, error) {
	answer := pressedHere{Pressed: Pressed{Doc: d}}
	err := first.Into(ctx, &answer)
	for depth := 0; err == nil && answer.Frame != 0 && depth < maxFrames; depth++ {
		outer := answer
		_, err = outer.Doc.inFrame(ctx, outer.Frame, func(ctx context.Context, child *Document) error {
			answer = pressedHere{Pressed: Pressed{Doc: child}}
			return ask(child, Point{outer.X, outer.Y}).Into(ctx, &answer)
		})
	}
	return answer.Pressed, err
}
