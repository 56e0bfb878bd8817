package page

import (
	"context"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
	"github.com/syl-tools/syl/tools/syl-browse/pageworld"
)

// Helper is an object among the page's own scripts, for what an isolated world cannot do: replace a function
// that they call. It has a method restore, which undoes that.
type Helper struct {
	doc    *Document
	object runtime.RemoteObjectID
}

// passingHandles groups the debugger's handles that Install needs only while it runs.
const passingHandles = "syl-install"

// Install calls a module of package pageworld in the document. It returns the helper that the module made.
func (d *Document) Install(ctx context.Context, module pageworld.Module, args ...any) (*Helper, error) {
	s := d.Session
	defer devtools.Send(s, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: passingHandles})
	isolated, err := d.send(runtime.CallFunctionOnParams{
		FunctionDeclaration: "function(){return document}", ObjectID: d.agent, ObjectGroup: passingHandles,
	}).object(ctx)
	if err != nil {
		return nil, err
	}
	described, err := devtools.Call(ctx, s, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: isolated.ObjectID})
	if err != nil {
		return nil, goneIfRefused(err)
	}
	// A node is resolved in the page's own world unless another is named.
	own, err := devtools.Call(ctx, s, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: described.Node.BackendNodeID, ObjectGroup: passingHandles})
	if err != nil {
		return nil, goneIfRefused(err)
	}
	call := runtime.CallFunctionOnParams{FunctionDeclaration: module.Declaration(), ObjectID: own.Object.ObjectID, ObjectGroup: "syl-helper", Silent: new(true)}
	for _, arg := range args {
		value, _ := wire.Marshal(arg) // only plain data is passed
		call.Arguments = append(call.Arguments, &runtime.CallArgument{Value: value})
	}
	made, err := d.send(call).object(ctx)
	if err != nil {
		return nil, err
	}
	return &Helper{d, made.ObjectID}, nil
}

// Call sends a call of one of the helper's methods, without waiting.
func (h *Helper) Call(method string) Reply {
	return h.doc.send(runtime.CallFunctionOnParams{
		FunctionDeclaration: "function(){return this." + method + "()}", ObjectID: h.object, ReturnByValue: new(true), Silent: new(true),
	})
}

// Restore leaves the page as it was, without waiting.
func (h *Helper) Restore() {
	h.Call("restore")
	devtools.Send(h.doc.Session, runtime.ReleaseObject, runtime.ReleaseObjectParams{ObjectID: h.object})
}
