package browser

import (
	"github.com/chromedp/cdproto/page"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

// PDFRequest prints the page.
type PDFRequest struct {
	Path      string `json:"path" syl:"arg,required,path"`
	Paper     string `json:"paper" default:"a4" enum:"a4,letter" syl:"rare" help:"Paper size"`
	Landscape bool   `json:"landscape" syl:"rare" help:"Turn the paper"`
	onPage
}

// PDF writes the page to a file.
func (b *Browser) PDF(c *tool.Call, r *PDFRequest) (*Shown, error) {
	ctx, stop := b.unblocked(c)
	defer stop()
	v, err := b.look(ctx)
	if err == nil {
		err = v.checkPicture(c)
	}
	if err != nil {
		return nil, err
	}
	inches := map[string]point{"a4": {8.27, 11.69}, "letter": {8.5, 11}}[r.Paper]
	printed, err := devtools.Call(ctx, v.doc.session, page.PrintToPDF, page.PrintToPDFParams{
		PaperWidth: inches.X, PaperHeight: inches.Y, Landscape: &r.Landscape, PrintBackground: new(true),
	})
	if err != nil {
		return nil, err
	}
	return save(c, r.Path, printed.Data)
}

func save(c *tool.Call, path string, data []byte) (*Shown, error) {
	if err := c.Dispatch(); err != nil {
		return nil, err
	}
	if err := c.WriteFile(path, data); err != nil {
		return nil, tool.Proven(err)
	}
	return &Shown{Path: path, Effect: wire.EffectVerified}, nil
}
