package ground

import (
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop"
)

// Read first checks that the widget is still shown, and is no password field. It waits only for the app's answer.
var Read = desktop.NewOp(tool.Spec{
	Name: "read", Kind: wire.Read, Summary: "Return a widget's whole text.", Example: "syl-ground find --role text | syl-ground read -",
}, read)

// ReadRequest names a widget.
type ReadRequest struct {
	desktop.OnDesktop
	Ref string `json:"ref" syl:"arg,required,log" help:"The widget"`
}

// Content is a widget's text, or else its name.
type Content struct {
	Text string `json:"text"`
	Role string `json:"role"`
}

func read(d *desktop.Session, c *tool.Call, r *ReadRequest) (*Content, error) {
	all, err := d.Backend.Windows.List(c)
	if err != nil {
		return nil, err
	}
	_, w, err := d.Resolve(c, all, r.Ref)
	if err != nil {
		return nil, err
	}
	if w.Secret() {
		return nil, wire.Errorf(wire.CodeDenied, "%s is a password field, which is not read", r.Ref)
	}
	text, ok, err := d.Backend.Tree.Text(c, w.ID)
	if !ok {
		text = w.Label
	}
	return &Content{Text: text, Role: w.Role}, err
}
