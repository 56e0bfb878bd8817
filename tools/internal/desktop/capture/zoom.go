package capture

import (
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// Zoom is Shot of a region that is never scaled. It refuses a model one that its provider would shrink.
var Zoom = desktop.NewOp(tool.Spec{
	Name: "zoom", Kind: wire.Read, Image: true, AnySurface: true,
	Summary: "Take a picture of a region, pixel for pixel, to read small text.", Example: "syl-capture zoom 800,450,320,180",
}, zoom)

// ZoomRequest takes a picture that is never scaled.
type ZoomRequest struct {
	desktop.OnDesktop
	Region screen.Box `json:"region" syl:"arg,commas,required" help:"x,y,width,height"`
}

// Validate checks the region.
func (r *ZoomRequest) Validate() error { return r.Region.Check() }

func zoom(d *desktop.Session, c *tool.Call, r *ZoomRequest) (*screen.Picture, error) {
	return shoot(d, c, desktop.Part{Part: screen.Part{Region: r.Region}}, false)
}
