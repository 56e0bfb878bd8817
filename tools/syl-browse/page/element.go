package page

import (
	"context"

	"github.com/chromedp/cdproto/runtime"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

// Element is what a ref means. The zero value is no element, and one with only a Doc is that whole document.
type Element struct {
	Doc *Document
	Ref string
	id  int
}

// Node is the element as outlines name it.
func (e Element) Node() ui.Node { return ui.Node{Doc: e.Doc.ID, ID: e.id} }

// Call sends a call of a function of the script whose first argument is the element.
func (e Element) Call(method string, args ...any) Reply {
	return e.Doc.Call(method, append([]any{e.id}, args...)...)
}

// Check calls a method that returns a Problem or null, and returns that as an error.
func (e Element) Check(ctx context.Context, method string, args ...any) error {
	var p *Problem
	if err := e.Call(method, args...).Into(ctx, &p); err != nil {
		return err
	}
	return e.Refusal(p)
}

// Handle returns the debugger's handle on the element, and a function that lets go of it.
func (e Element) Handle(ctx context.Context) (runtime.RemoteObjectID, func(), error) {
	object, err := e.Doc.send(e.Doc.invocation("fieldOf", e.id)).object(ctx)
	if err != nil {
		return "", nil, err
	}
	if object.ObjectID == "" {
		return "", nil, ErrGone
	}
	return object.ObjectID, func() {
		devtools.Send(e.Doc.Session, runtime.ReleaseObject, runtime.ReleaseObjectParams{ObjectID: object.ObjectID})
	}, nil
}

// Problem is the script's reason for refusing an element.
type Problem struct {
	Code    wire.Code `json:"code"`
	Message string    `json:"message"`
	// Other is the id of an element that is in the way.
	Other int `json:"other"`
	// Temporary problems are worth waiting out.
	Temporary bool `json:"temporary"`
}

// Refusal is the error for a problem with the element, or nil without one.
func (e Element) Refusal(p *Problem) error { return e.refusalIn(e.Doc, p) }

// refusalIn words a problem that was found in a document, which is e's own or one around it.
func (e Element) refusalIn(d *Document, p *Problem) error {
	if p == nil {
		return nil
	}
	registry := d.page.registry
	message := wire.Shorten(registry.secrets.MaskMessage(p.Message), 1000)
	err := wire.Errorf(p.Code, "%s %s", e.Ref, message)
	if p.Other != 0 {
		other := registry.Ref(ui.Node{Doc: d.ID, ID: p.Other})
		err = wire.Errorf(p.Code, "%s %s (%s)", e.Ref, wire.Shorten(message, 160), other).WithHint("close %s first", other)
	}
	if p.Code == wire.CodeStale {
		err.Hint = hintLook
	}
	return err
}
