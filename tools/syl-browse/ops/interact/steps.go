package interact

import (
	"errors"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
	"github.com/syl-tools/syl/tools/syl-browse/page"
)

// Some fields take several inputs, of which some go to other elements: the next box, or an option of a list.

// askElement calls a method that gives the id of an element, or a problem with the field.
func (f *field) askElement(method string, args ...any) (page.Element, error) {
	var found struct {
		ID      int           `json:"id"`
		Problem *page.Problem `json:"problem"`
	}
	err := f.Call(method, args...).Into(f.action.Ctx, &found)
	if err == nil {
		err = f.Refusal(found.Problem)
	}
	if err != nil {
		return page.Element{}, sentNothing(err)
	}
	return f.other(found.ID)
}

// other is the element of an id in the field's document.
func (f *field) other(id int) (page.Element, error) {
	b := f.action.Browser
	return b.Tabs.Resolve(b.Pages.Ref(ui.Node{Doc: f.Doc.ID, ID: id}))
}

// sentNothing marks an error that came between two inputs. Those before it have arrived, so it leaves no doubt.
func sentNothing(err error) error {
	if errors.Is(err, devtools.ErrLost) || errors.Is(err, devtools.ErrCrashed) {
		return err
	}
	return tool.Proven(err)
}
