package ground

import (
	"cmp"
	"image"

	"github.com/syl-tools/syl/lib/frame"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop"
	"github.com/syl-tools/syl/tools/internal/desktop/capture"
	"github.com/syl-tools/syl/tools/internal/ocr"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// Source is a picture in place of the desktop: a file, or the frame that a pipeline hands on.
type Source struct {
	Image     string          `json:"image,omitempty" syl:"frame,rare" help:"A PNG or JPEG to look at in place of the desktop"`
	Transform frame.Transform `json:"transform,omitzero" syl:"operator" help:"The frame's place on its screen, as a pipeline gives it"`
}

// live reports whether the desktop's keeper is to answer. It still has the pixels of its own frames.
func (s *Source) live(c *tool.Call) (bool, error) {
	surface, _, obs := c.Subject()
	switch {
	case surface != desktop.Surface && s.Image == "":
		return false, wire.Errorf(wire.CodeInvalid, "the %.40s result has no picture", surface).WithHint("pipe in one that has an image")
	case surface != desktop.Surface || (s.Image != "" && obs == ""):
		return false, nil
	case s.Image != "" && s.Transform.Scale == 0:
		return false, wire.Errorf(wire.CodeInvalid, "a place in that image would pass for one in the picture of the obs").WithHint("give only one of them")
	}
	return true, nil
}

// Assess assesses a read of the desktop, if that is to answer. A picture needs no gate.
func (s *Source) Assess(c *tool.Call) (tool.Risk, error) {
	if live, err := s.live(c); !live {
		return tool.Risk{}, err
	}
	return new(desktop.OnDesktop).Assess(c)
}

// picture is an image that is no live desktop, and the part of it to look in.
type picture struct {
	*image.RGBA
	frame.Frame
	within   image.Rectangle
	language string
}

// open loads the picture. For a desktop it takes one, unless the pipeline brought one.
func (s *Source) open(c *tool.Call, live bool, scope desktop.Scope) (*picture, error) {
	p := &picture{Frame: frame.Frame{Image: s.Image, Transform: s.Transform}, language: scope.Language}
	if live && (s.Image == "" || scope.Window != "") {
		shot, err := capture.Shot.Ask(c, &capture.ShotRequest{ShotRequest: screen.ShotRequest{Part: screen.Part{Window: scope.Window}}})
		if err != nil {
			return nil, err
		}
		p.Frame = shot.Frame
	} else if scope.Window != "" {
		return nil, wire.Errorf(wire.CodeInvalid, "a picture has no windows").WithHint("give a region")
	}
	var err error
	if p.RGBA, err = frame.Load(p.Image); err != nil {
		return nil, err
	}
	p.Width, p.Height = p.Rect.Dx(), p.Rect.Dy()
	p.within, err = scope.Region.Within(p.Rect)
	return p, err
}

func (p *picture) read(c *tool.Call) ([]ocr.Line, int, error) {
	return new(ocr.Reader).Read(c, p.RGBA, p.within, p.density(), language(p.language))
}

// density is how many pixels a unit of type has. A phone's frame counts bare pixels, and is known by its shape.
func (p *picture) density() float64 {
	const phoneWidth = 400
	if p.Rect.Dy() > p.Rect.Dx()*3/2 {
		return max(1, p.Transform.Scale, float64(p.Rect.Dx())/phoneWidth)
	}
	return max(1, p.Transform.Scale)
}

func language(given string) string { return cmp.Or(given, tool.Setting("SYL_OCR_LANG")) }
