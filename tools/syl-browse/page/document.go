package page

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

// ErrGone is the error of a call to a document that has been navigated away from or closed.
var ErrGone = &wire.Error{Code: wire.CodeStale, Message: "the page has navigated away", Hint: hintLook}

const hintLook = "decide again from what is there now"

// Document is one document of one frame, with the script inside it.
type Document struct {
	// ID is the Doc of its nodes.
	ID      int
	Session devtools.Session

	page    *Page
	frame   cdp.FrameID
	context runtime.ExecutionContextID
	agent   runtime.RemoteObjectID
	// parent is nil for a tab's main document.
	parent *Document
	// kept is used only inside [Page.InMain].
	kept keptOutline

	// The registry's lock guards the rest.

	// owner is the id of the frame's element in parent.
	owner int
	// origin is that of the document's address, and sandboxed says that it is denied that origin's rights.
	origin    string
	sandboxed bool
	// refs maps the ids of elements to the numbers of their refs.
	refs map[int]int
	// ticks are the lines that were last seen to change between two calls, and ticked is when.
	ticks  ui.Ticks
	ticked time.Time
}

// IsMain reports whether the document is a tab's own, and not that of a frame inside it.
func (d *Document) IsMain() bool { return d.parent == nil }

// Top is the main document that d is in, or is.
func (d *Document) Top() *Document {
	for d.parent != nil {
		d = d.parent
	}
	return d
}

// frameElement is the element of the parent document that holds d.
func (d *Document) frameElement() (e Element) {
	d.page.registry.locked(func() { e = Element{Doc: d.parent, id: d.owner} })
	return e
}

// Origin is the origin that receives what is put into the document, as of the last look.
func (d *Document) Origin() (origin string) {
	d.page.registry.locked(func() { origin = d.origin })
	return origin
}

// Sandboxed reports whether the document is denied the rights of its origin.
func (d *Document) Sandboxed() (sandboxed bool) {
	d.page.registry.locked(func() { sandboxed = d.sandboxed })
	return sandboxed
}

func goneIfRefused(err error) error {
	if devtools.Refused(err) || errors.Is(err, devtools.ErrDetached) {
		return ErrGone
	}
	return err
}

// Thrown is the error for a script's exception.
func Thrown(details *runtime.ExceptionDetails) error {
	if e := details.Exception; e != nil {
		return wire.Errorf("exception", "%s", e.Description+strings.Trim(string(e.Value), `"`))
	}
	return wire.Errorf("exception", "%s", details.Text)
}

// invocation is a call of a function that the script exports. Its arguments travel as data, never as source,
// and in one list, since the protocol's encoder leaves out a value that is empty. Handles go last.
func (d *Document) invocation(method string, args ...any) runtime.CallFunctionOnParams {
	data, arguments := []any{nil}, []*runtime.CallArgument{{}}
	for _, arg := range args {
		if object, ok := arg.(runtime.RemoteObjectID); ok {
			arguments = append(arguments, &runtime.CallArgument{ObjectID: object})
		} else {
			data = append(data, arg)
		}
	}
	arguments[0].Value, _ = wire.Marshal(data) // only plain data is passed
	return runtime.CallFunctionOnParams{
		FunctionDeclaration: "function([,...data],...handles){return this." + method + "(...data,...handles)}",
		ObjectID:            d.agent, Arguments: arguments, Silent: new(true),
	}
}

// Reply is a call into a document that has been sent.
type Reply struct {
	pending devtools.Pending[runtime.CallFunctionOnResult]
}

// Call sends a call of a function that the script exports, without waiting.
func (d *Document) Call(method string, args ...any) Reply {
	params := d.invocation(method, args...)
	params.ReturnByValue, params.AwaitPromise = new(true), new(true)
	return d.send(params)
}

func (d *Document) send(params runtime.CallFunctionOnParams) Reply {
	return Reply{devtools.Send(d.Session, runtime.CallFunctionOn, params)}
}

func (r Reply) object(ctx context.Context) (*runtime.RemoteObject, error) {
	returned, err := r.pending.Wait(ctx)
	if err != nil {
		return nil, goneIfRefused(err)
	}
	if returned.ExceptionDetails != nil {
		return nil, Thrown(returned.ExceptionDetails)
	}
	return returned.Result, nil
}

// Into waits, and decodes what was returned, if result is not nil.
func (r Reply) Into(ctx context.Context, result any) error {
	object, err := r.object(ctx)
	if err != nil || result == nil || len(object.Value) == 0 {
		return err
	}
	return devtools.Decode(object.Value, result)
}

// AwaitPaint returns once what has been laid out is on the screen.
func (d *Document) AwaitPaint(ctx context.Context) error { return d.Call("painted").Into(ctx, nil) }
