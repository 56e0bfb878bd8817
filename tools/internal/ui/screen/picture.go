package screen

import (
	"errors"

	"github.com/syl-tools/syl/lib/frame"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

// Part is a part of the screen. Without one it is what the obs showed, or else the focused output.
type Part struct {
	Output string `json:"output,omitempty" syl:"rare,log" help:"An output's name or number, or all"`
	Window string `json:"window,omitempty" help:"A window's id, title or app"`
	Region Box    `json:"region,omitempty" syl:"commas" help:"x,y,width,height"`
}

// Validate allows one way to name the part.
func (p *Part) Validate() error {
	if (p.Output != "" && p.Window != "") || (p.Region != nil && p.Output+p.Window != "") {
		return errors.New("give only one of output, window and region")
	}
	return p.Region.Check()
}

// ShotRequest takes a picture.
type ShotRequest struct {
	Part
	Fit bool `json:"fit,omitempty" syl:"operator" help:"Shrink it to what models see, as is done for front ends"`
}

// Picture is a frame, and the window that had the focus.
type Picture struct {
	frame.Frame
	App   string `json:"app,omitempty"`
	Title string `json:"title,omitempty"`
}

// Pictured is what an action did, with the picture after it.
type Pictured struct {
	Outcome
	Picture
}

// Action is the spec of an action that answers with the screen.
func Action(s tool.Spec) tool.Spec {
	s.Kind, s.Image = wire.Action, true
	return s
}
