package interact

import (
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/action"
	"github.com/syl-tools/syl/tools/syl-browse/page"
	"github.com/syl-tools/syl/tools/syl-browse/pageworld"
	"github.com/syl-tools/syl/tools/syl-browse/tab"
)

// The pickers that a page's script can open without a file input.
const (
	openPicker   = "showOpenFilePicker"
	savePicker   = "showSaveFilePicker"
	folderPicker = "showDirectoryPicker"
)

// pickers is a document's file choosers while they are passed on to an action, with the stand-ins of pickers.js.
type pickers struct {
	action   *action.Action
	ref      string
	answered string
	helper   *page.Helper
	stop     func()
}

// standInFor answers one of the pickers in an element's document, until restore is called.
func standInFor(a *action.Action, e page.Element, answered string) (*pickers, error) {
	helper, err := e.Doc.Install(a.Ctx, pageworld.Pickers, answered)
	if err != nil {
		return nil, err
	}
	return &pickers{a, e.Ref, answered, helper, a.Browser.Tabs.InterceptChooser(e.Doc)}, nil
}

func (p *pickers) restore() {
	p.helper.Restore()
	p.stop()
}

// explain is the error for a chooser that the action cannot answer. It names the picker, if the chooser was one.
func (p *pickers) explain(chooser *tab.FileChooser) error {
	if !chooser.Cancelled() {
		return tool.Proven(wire.Errorf(wire.CodeInvalid, "%s asks for a file instead of giving one", p.ref).WithHint("use upload"))
	}
	var called string
	_ = p.helper.Call("called").Into(p.action.Ctx, &called) // a page that is gone names none
	err := wire.Errorf(wire.CodeInvalid, "%s opened %s, which was cancelled", p.ref, called)
	switch {
	case called == folderPicker:
		err = wire.Errorf(wire.CodeUnavailable, "%s asks for a folder with %s, which cannot be answered", p.ref, called)
	case called == savePicker && called != p.answered:
		err.Hint = "it saves a file: use download"
	case called == openPicker && called != p.answered:
		err.Hint = "it asks for a file: use upload"
	default:
		err = wire.Errorf(wire.CodeUnavailable, "%s opened %s or its like from another frame or by a saved reference, where it cannot be answered", p.ref, p.answered)
	}
	return tool.Proven(err)
}
