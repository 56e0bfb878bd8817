package interact

import (
	"github.com/chromedp/cdproto/input"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/action"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
	"github.com/syl-tools/syl/tools/syl-browse/page"
	"github.com/syl-tools/syl/tools/syl-browse/pageworld"
)

// codeNotTaken is the code of files that a page has refused or ignored when they were dragged to it.
const codeNotTaken wire.Code = "not_taken"

// dropFiles drags files over the element as from a file manager, and lets go if the page accepts them there.
func (f *field) dropFiles(paths []string) error {
	a := f.action
	if err := a.Browser.Tabs.HoldFiles(a.Ctx); err != nil {
		return err
	}
	watch, err := f.Doc.Install(a.Ctx, pageworld.Drop)
	if err != nil {
		return tool.Proven(err)
	}
	defer watch.Restore()
	at, err := a.Aim(f.Element, f.patience, action.Enabled)
	if err != nil {
		return tool.Proven(err)
	}
	if err := a.Dispatch(); err != nil {
		return err
	}
	files := fileDrag{a, paths}
	accepted, err := files.hover(at, f.Doc, watch)
	if err != nil {
		return tool.Proven(err) // nothing was dropped
	}
	if !accepted {
		// Out of the window first, so that the page sees the files leave.
		_ = files.send(page.Point{X: -1, Y: -1}, "dragOver", "dragCancel")
		return tool.Proven(wire.Errorf(codeNotTaken, "%s does not accept dropped files", f.Ref))
	}
	a.Expect.Effect = wire.EffectUnknown
	if err := files.send(at, "drop"); err != nil {
		return action.Delivered(err)
	}
	var taken bool
	if err := watch.Call("taken").Into(a.Ctx, &taken); err != nil || taken {
		return action.Delivered(err)
	}
	return tool.Proven(wire.Errorf(codeNotTaken, "the files were dropped on %s, but the page did not read them", f.Ref))
}

// fileDrag is files under the pointer.
type fileDrag struct {
	action *action.Action
	paths  []string
}

// hover holds the files over a point, and reports whether the page would take them.
func (d fileDrag) hover(at page.Point, doc *page.Document, watch *page.Helper) (accepted bool, err error) {
	if err := d.send(at, "dragEnter", "dragOver"); err != nil {
		return false, err
	}
	// Many pages now draw the layer that takes the drop. The first move only enters that.
	if err := doc.AwaitPaint(d.action.Ctx); err != nil {
		return false, err
	}
	if err := d.send(at, "dragOver", "dragOver"); err != nil {
		return false, err
	}
	err = watch.Call("accepts").Into(d.action.Ctx, &accepted)
	return accepted, err
}

func (d fileDrag) send(at page.Point, kinds ...input.DispatchDragEventType) error {
	const copyOperation = 1
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: d.paths, DragOperationsMask: copyOperation}
	for _, kind := range kinds {
		event := input.DispatchDragEventParams{Type: kind, X: at.X, Y: at.Y, Data: data}
		if err := devtools.Send(d.action.Tab.Session, input.DispatchDragEvent, event).Err(d.action.Ctx); err != nil {
			return err
		}
	}
	return nil
}
