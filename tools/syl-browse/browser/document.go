package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
	"github.com/syl-tools/syl/tools/syl-browse/inpage"
)

// world names the isolated world that the script runs in.
const world = "syl"

// errGone is the error of a call to a document that has been navigated away from or closed.
var errGone = &wire.Error{Code: wire.CodeStale, Message: "the page has navigated away", Hint: hintLook}

const hintLook = "decide again from what is there now"

// document is one document of one frame, with the script inside it.
type document struct {
	id      int
	tab     *tab
	frame   cdp.FrameID
	session devtools.Session
	context runtime.ExecutionContextID
	agent   runtime.RemoteObjectID
	// parent is nil for a tab's main document.
	parent *document

	// Guarded by the browser's lock: the id of the frame's element in parent, the origin of the document's
	// address and whether it is denied that origin's rights, and the numbers of the refs given to its ids.
	owner     int
	origin    string
	sandboxed bool
	refs      map[int]int
	// ticks are the lines that were last seen to change between two calls, and ticked is when.
	ticks  ui.Ticks
	ticked time.Time
}

// named is a ref that has been given out.
type named struct {
	number int
	node   ui.Node
}

// element is what a ref means.
type element struct {
	doc *document
	id  int
	ref string
}

// enter returns the document of a frame, after putting the script in it if it is new. The caller holds t.looking.
func (b *Browser) enter(ctx context.Context, t *tab, frame cdp.FrameID, parent *document) (*document, error) {
	d := &document{tab: t, frame: frame, session: t.session, parent: parent, refs: map[int]int{}}
	if parent != nil {
		d.session = parent.session
	}
	b.mu.Lock()
	known, crashed := t.documents[frame], t.crashed
	if remote, ok := b.remote[frame]; ok {
		d.session = remote
	}
	b.mu.Unlock()
	if crashed {
		return nil, devtools.ErrCrashed
	}
	if known != nil {
		return known, nil
	}
	created, err := devtools.Call(ctx, d.session, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: frame, WorldName: world})
	if err != nil {
		return nil, goneIfRefused(err)
	}
	d.context = created.ExecutionContextID
	made, err := devtools.Call(ctx, d.session, runtime.Evaluate, runtime.EvaluateParams{Expression: inpage.Source(), ContextID: d.context, Silent: new(true)})
	if err != nil {
		return nil, goneIfRefused(err)
	}
	if made.ExceptionDetails != nil {
		return nil, thrown(made.ExceptionDetails)
	}
	d.agent = made.Result.ObjectID
	b.locked(func() {
		b.lastDoc++
		d.id = b.lastDoc
		b.documents[d.id], t.documents[frame] = d, d
	})
	return d, nil
}

// forget drops the document of a frame and those inside it, which makes their refs stale.
func (b *Browser) forget(t *tab, frame cdp.FrameID) {
	d := t.documents[frame]
	if d == nil {
		return
	}
	delete(t.documents, frame)
	delete(b.documents, d.id)
	b.refs = slices.DeleteFunc(b.refs, func(r named) bool { return r.node.Doc == d.id })
	for _, child := range t.documents {
		if child.parent == d {
			b.forget(t, child.frame)
		}
	}
}

func goneIfRefused(err error) error {
	if devtools.Refused(err) || errors.Is(err, devtools.ErrDetached) {
		return errGone
	}
	return err
}

func thrown(details *runtime.ExceptionDetails) error {
	if e := details.Exception; e != nil {
		return wire.Errorf("exception", "%s", e.Description+strings.Trim(string(e.Value), `"`))
	}
	return wire.Errorf("exception", "%s", details.Text)
}

// invocation is a call of one of the methods of agent.js. Its arguments travel as data, never as source,
// and in one list, since the protocol's encoder leaves out a value that is empty. Handles go last.
func (d *document) invocation(method string, args ...any) runtime.CallFunctionOnParams {
	data, arguments := []any{nil}, []*runtime.CallArgument{{}}
	for _, arg := range args {
		if object, ok := arg.(runtime.RemoteObjectID); ok {
			arguments = append(arguments, &runtime.CallArgument{ObjectID: object})
		} else {
			data = append(data, arg)
		}
	}
	arguments[0].Value, _ = wire.Marshal(data) // only strings, numbers and lists of them are passed
	return runtime.CallFunctionOnParams{
		FunctionDeclaration: "function([,...data],...handles){return this." + method + "(...data,...handles)}",
		ObjectID:            d.agent, Arguments: arguments, Silent: new(true),
	}
}

// reply is a call into a document that has been sent.
type reply struct {
	devtools.Pending[runtime.CallFunctionOnResult]
}

func (d *document) send(method string, args ...any) reply {
	params := d.invocation(method, args...)
	params.ReturnByValue, params.AwaitPromise = new(true), new(true)
	return reply{devtools.Send(d.session, runtime.CallFunctionOn, params)}
}

func (r reply) object(ctx context.Context) (*runtime.RemoteObject, error) {
	returned, err := r.Wait(ctx)
	if err != nil {
		return nil, goneIfRefused(err)
	}
	if returned.ExceptionDetails != nil {
		return nil, thrown(returned.ExceptionDetails)
	}
	return returned.Result, nil
}

// into decodes what was returned, if result is not nil.
func (r reply) into(ctx context.Context, result any) error {
	object, err := r.object(ctx)
	if err != nil || result == nil || len(object.Value) == 0 {
		return err
	}
	return devtools.Decode(object.Value, result)
}

// handle returns the debugger's handle on the element of an id, and a function that lets go of it.
func (d *document) handle(ctx context.Context, id int) (runtime.RemoteObjectID, func(), error) {
	object, err := reply{devtools.Send(d.session, runtime.CallFunctionOn, d.invocation("element", id))}.object(ctx)
	if err != nil {
		return "", nil, err
	}
	if object.ObjectID == "" {
		return "", nil, errGone
	}
	return object.ObjectID, func() {
		devtools.Send(d.session, runtime.ReleaseObject, runtime.ReleaseObjectParams{ObjectID: object.ObjectID})
	}, nil
}

// ref gives a node its ref, for good. Only nodes that are shown get one, which keeps refs short.
func (b *Browser) ref(node ui.Node) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	d := b.documents[node.Doc]
	if d != nil && d.refs[node.ID] != 0 {
		return "e" + strconv.Itoa(d.refs[node.ID])
	}
	if b.lastRef++; d != nil {
		d.refs[node.ID], b.refs = b.lastRef, append(b.refs, named{b.lastRef, node})
	}
	return "e" + strconv.Itoa(b.lastRef)
}

// resolve returns what a ref means, written as e12, @e12 or [e12].
func (b *Browser) resolve(ref string) (element, error) {
	digits, isRef := strings.CutPrefix(strings.ToLower(strings.Trim(ref, "@[] ")), "e")
	number, err := strconv.Atoi(digits)
	b.mu.Lock()
	defer b.mu.Unlock()
	if !isRef || err != nil || number < 1 {
		return element{}, wire.Errorf(wire.CodeInvalid, "a ref looks like e12").WithHint("take one from snapshot or find")
	}
	ref = fmt.Sprint("e", number)
	if number > b.lastRef {
		return element{}, wire.Errorf(wire.CodeNotFound, "%s was never given out", ref).WithHint("take a ref from snapshot or find")
	}
	i, found := slices.BinarySearchFunc(b.refs, number, func(r named, n int) int { return r.number - n })
	if !found {
		return element{}, wire.Errorf(wire.CodeStale, "%s was on a page that has navigated away", ref).WithHint(hintLook)
	}
	d := b.documents[b.refs[i].node.Doc]
	if d.tab != b.current {
		return element{}, wire.Errorf(wire.CodeStale, "%s is in tab %d, which is not the current one", ref, d.tab.id).WithHint("switch to that tab first")
	}
	return element{d, b.refs[i].node.ID, ref}, nil
}

func (e element) node() ui.Node { return ui.Node{Doc: e.doc.id, ID: e.id} }

// problem is the script's reason for refusing an element.
type problem struct {
	Code    wire.Code `json:"code"`
	Message string    `json:"message"`
	// Other is the id of an element that is in the way.
	Other int `json:"other"`
	// Passing problems are worth waiting out.
	Passing bool `json:"passing"`
}

// refusal words a problem that was found in a document, which is e's own or one around it.
func (b *Browser) refusal(e element, in *document, p *problem) error {
	if p == nil {
		return nil
	}
	message := wire.Shorten(b.secrets.filled.masker()(b.secrets.mask(p.Message)), 1000)
	err := wire.Errorf(p.Code, "%s %s", e.ref, message)
	if p.Other != 0 {
		other := b.ref(ui.Node{Doc: in.id, ID: p.Other})
		err = wire.Errorf(p.Code, "%s %s (%s)", e.ref, wire.Shorten(message, 160), other).WithHint("close %s first", other)
	}
	if p.Code == wire.CodeStale {
		err.Hint = hintLook
	}
	return err
}

// ask calls a method that takes e's id first and returns a problem or null.
func (b *Browser) ask(ctx context.Context, e element, method string, args ...any) error {
	var p *problem
	if err := e.doc.send(method, append([]any{e.id}, args...)...).into(ctx, &p); err != nil {
		return err
	}
	return b.refusal(e, e.doc, p)
}

// fresh resolves a ref that must still mean what it did.
func (b *Browser) fresh(ctx context.Context, ref string) (element, error) {
	e, err := b.resolve(ref)
	if err != nil {
		return e, err
	}
	return e, b.ask(ctx, e, "staleness")
}
