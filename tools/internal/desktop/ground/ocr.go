package ground

import (
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// OCR checks that the window and the region exist, and reads the pixels of the obs, or without one those of now.
var OCR = tool.Local(tool.Spec{
	Name: "ocr", Kind: wire.Read, Overview: true, AnySurface: true, Summary: "Read the text in the pixels, line by line.",
}, recognise)

// OCRLive is the part of OCR that the keeper does, for a desktop. A picture is read in the caller's process.
var OCRLive = desktop.NewOp(tool.Spec{Name: "ocr", Kind: wire.Read}, recogniseLive)

type ocrRequest struct {
	desktop.Scope
	Source
}

func recognise(c *tool.Call, r *ocrRequest) (*screen.Reading, error) {
	live, err := r.live(c)
	if err != nil {
		return nil, err
	}
	r.Language = language(r.Language)
	if live {
		return OCRLive.Ask(c, &r.Scope)
	}
	p, err := r.open(c, false, r.Scope)
	if err != nil {
		return nil, err
	}
	lines, fresh, err := p.read(c)
	if err != nil {
		return nil, err
	}
	return screen.ReadingOf(lines, fresh), nil
}

func recogniseLive(d *desktop.Session, c *tool.Call, r *desktop.Scope) (*screen.Reading, error) {
	g, err := d.BeginSearch(c, *r)
	if err != nil {
		return nil, err
	}
	lines, fresh, err := d.ReadPixels(c, g, r.Language)
	if err != nil {
		return nil, err
	}
	return screen.ReadingOf(lines, fresh), nil
}
