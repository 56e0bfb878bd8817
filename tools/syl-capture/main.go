// Command syl-capture gives the pixels of a desktop. syl-desktop's keeper does the work.
package main

import (
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/tools/internal/desk"
)

func main() {
	tool.Main(tool.Tool{
		Name: "capture", Summary: "pixels of a desktop", Surface: desk.Surface, Prefix: "screen_", Profiles: []string{desk.Profile}, Check: desk.Check,
		Advice: "Pictures are shrunk to fit; screen_zoom shows a region unshrunk.",
		Ops: []tool.Op{
			desk.Shot.Forward(), desk.Zoom.Forward(), desk.WaitChange.Forward(), desk.WaitSettle.Forward(),
			desk.RecordStart.Forward(), desk.RecordStop.Forward(),
		},
	})
}
