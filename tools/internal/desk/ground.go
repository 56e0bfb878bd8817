package desk

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop/linux/atspi"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// The ops of syl-ground that need the desktop.
var (
	See = Op[SeeRequest, Scene]{tool.Spec{
		Name: "see", Kind: wire.Read, Core: true, Look: true, Image: true, AnySurface: true,
		Summary: "Look at the desktop: a picture, the windows, and each widget's ref and click point.",
	}}
	Tree = Op[TreeRequest, Scene]{tool.Spec{
		Name: "tree", Kind: wire.Read, Overview: true, AnySurface: true, Summary: "List the windows' widgets as a tree, with refs.",
	}}
	Read = Op[ReadRequest, Content]{tool.Spec{
		Name: "read", Kind: wire.Read, Summary: "Return a widget's whole text.", Example: "syl-ground find --role text | syl-ground read -",
	}}
	Find = Op[Query, screen.Found]{tool.Spec{
		Name: "find", Kind: wire.Read, Finds: true, AnySurface: true,
		Summary: "Find the place of a widget or a text.", Example: "syl-capture shot | syl-ground find OK - | syl-input click -",
	}}
	OCR = Op[Scope, screen.Reading]{tool.Spec{
		Name: "ocr", Kind: wire.Read, Overview: true, AnySurface: true, Summary: "Read the text in the pixels, line by line.",
	}}
	Wait = Op[Condition, Evidence]{tool.Spec{
		Name: "wait", Kind: wire.Read,
		Summary: "Wait for a text, a widget, a window, the focus or the clipboard.", Example: "syl-ground wait --window 'Save As'",
	}}
	Assert = Op[Condition, Evidence]{tool.Spec{
		Name: "assert", Kind: wire.Read, Image: true, AnySurface: true,
		Summary: "Check what wait would wait for, now, and return the evidence with a picture.", Example: "syl-ground assert Saved --out proof.png",
	}}
)

// SeeRequest looks at a part of the screen.
type SeeRequest struct {
	Part
	NoImage bool `json:"no_image,omitempty" syl:"rare" help:"Leave the picture out"`
}

// TreeRequest lists widgets.
type TreeRequest struct {
	OnDesktop
	Window string `json:"window,omitempty" help:"Only this window: its id, title or app"`
	All    bool   `json:"all,omitempty" help:"Include hidden widgets and bare containers"`
}

// Scene is what is on the screen. Its places are pixels of its obs.
type Scene struct {
	Text string `json:"text"`
	screen.Picture
	Windows []Window        `json:"windows"`
	Widgets []screen.Widget `json:"widgets"`
	// Problems says what could not be had, and the remedy.
	Problems []string `json:"problems,omitempty"`
}

// ReadRequest names a widget.
type ReadRequest struct {
	OnDesktop
	Ref string `json:"ref" syl:"arg,required,log" help:"The widget"`
}

// Content is a widget's text, or else its name.
type Content struct {
	Text string `json:"text"`
	Role string `json:"role"`
}

// Scope is where to look.
type Scope struct {
	Window   string     `json:"window,omitempty" help:"Only in this window: its id, title or app"`
	Region   screen.Box `json:"region,omitempty" syl:"commas,rare" help:"Only in x,y,width,height"`
	Language string     `json:"language,omitempty" syl:"rare" help:"For OCR, as tesseract names it: eng, deu+eng (SYL_OCR_LANG)"`
}

// Validate checks the region.
func (s *Scope) Validate() error { return s.Region.Check() }

// Query is what to find.
type Query struct {
	Text  string `json:"text,omitempty" syl:"arg" help:"Its name or text; for grid, a cell such as C4; for vlm, a description"`
	Role  string `json:"role,omitempty" syl:"log" help:"Only widgets of this role: button, text, check box, menu item, link…"`
	Via   string `json:"via,omitempty" enum:"auto,a11y,ocr,grid,vlm" syl:"log" help:"How; auto is the widget tree and then OCR"`
	Index int    `json:"index,omitempty" min:"1" help:"Which of several equal matches, from 1"`
	Scope
}

// Condition is something that holds or does not.
type Condition struct {
	OnDesktop
	Text      string `json:"text,omitempty" syl:"arg" help:"This text shows"`
	Widget    string `json:"widget,omitempty" help:"A widget of this name shows"`
	Role      string `json:"role,omitempty" syl:"log" help:"The widget has this role"`
	Window    string `json:"window,omitempty" help:"This window exists; with text or widget, look only there"`
	Focus     string `json:"focus,omitempty" help:"The window or widget of this name has the focus"`
	Clipboard string `json:"clipboard,omitempty" help:"The clipboard holds this text"`
	Gone      bool   `json:"gone,omitempty" help:"The opposite"`
}

// Validate allows one condition.
func (r *Condition) Validate() error {
	given := 0
	for _, value := range []string{r.Text, r.Widget + r.Role, r.Focus, r.Clipboard} {
		if strings.TrimSpace(value) != "" {
			given++
		}
	}
	if given > 1 || (given == 0 && r.Window == "") || (r.Window != "" && r.Focus+r.Clipboard != "") {
		return errors.New("give one of text, widget, window, focus and clipboard")
	}
	return CheckRole(r.Role)
}

// Evidence is what decided a Condition.
type Evidence struct {
	screen.Found
	screen.Picture
}

// Judge is the error of an assertion, given whether what it names is there.
func (r *Condition) Judge(there bool) error {
	if there != r.Gone {
		return nil
	}
	what := fmt.Sprintf("%.80q", cmp.Or(r.Text, r.Widget, r.Role, r.Focus, r.Clipboard, r.Window))
	if there {
		return wire.Errorf(ui.CodeMismatch, "%s is still there", what)
	}
	return wire.Errorf(ui.CodeMismatch, "%s is not there", what)
}

// Choose returns the one match that a query means.
func (q *Query) Choose(matches []screen.Widget, via string) (*screen.Found, error) {
	found, err := screen.Choose(matches, ui.Query{Name: q.Text, Role: q.Role}, q.Index, via)
	if wire.HasCode(err, wire.CodeAmbiguous) {
		err = wire.AsError(err).WithHint("choose with index, role, window or region")
	}
	return found, err
}

// CheckRole refuses a role that no widget can have.
func CheckRole(wanted string) error {
	if !slices.ContainsFunc(atspi.Roles(), func(role string) bool { return ui.Element{Role: role}.HasRole(wanted) }) {
		return fmt.Errorf("%.40q is not a role: the tree op shows those in use, such as button, text, check box and menu item", wanted)
	}
	return nil
}
