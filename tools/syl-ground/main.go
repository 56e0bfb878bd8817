// Command syl-ground goes from words to a place on a screen. syl-desktop's keeper answers for a desktop;
// the frames of other tools, and picture files, are read here.
package main

import (
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desk"
)

func main() {
	find := desk.Find.Spec
	find.Timeout = 2 * time.Minute // a model may be slow
	tool.Main(tool.Tool{
		Name: "ground", Summary: "from words to a place: accessibility tree, OCR, grid, model", Surface: desk.Surface,
		Prefix: "ui_", Profiles: []string{desk.Profile}, Check: desk.Check,
		Advice: "ui_see lists refs; where a window has no widget tree, ui_find reads its pixels.",
		Ops: []tool.Op{
			desk.See.Forward(), desk.Tree.Forward(), tool.Local(find, locate), desk.Read.Forward(), tool.Local(desk.OCR.Spec, recognise),
			tool.Local(tool.Spec{
				Name: "annotate", Kind: wire.Read, Image: true, AnySurface: true,
				Summary: "Draw numbered marks on what can be clicked, or a labelled grid.", Example: "syl-ground annotate --out marks.png",
			}, annotate),
			desk.Wait.Forward(), tool.Local(desk.Assert.Spec, assert),
		},
	})
}
