package input

import (
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop"
)

// Position says where the pointer is, without a wait. It refuses if a person may have moved it and the desktop does not
// tell where to.
var Position = desktop.NewOp(tool.Spec{Name: "position", Kind: wire.Read, Seldom: true, Summary: "Say where the pointer is."}, position)

// Pointer is the pointer's place, in pixels of the obs.
type Pointer struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Window int `json:"window,omitempty"`
}

func position(d *desktop.Session, c *tool.Call, _ *desktop.OnDesktop) (*Pointer, error) {
	g, err := d.BeginSearch(c, desktop.Scope{})
	if err != nil {
		return nil, err
	}
	at, err := d.PointerPlace(c)
	if err != nil {
		return nil, err
	}
	pixel := g.View.ToPixel(at.X, at.Y)
	pointer := &Pointer{X: pixel.X, Y: pixel.Y}
	if d.CheckPlaced() == nil {
		pointer.Window = g.Windows.At(at.Unit()).ID
	}
	return pointer, nil
}
