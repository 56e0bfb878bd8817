// Command syl-input works a desktop's pointer, keyboard and widgets. syl-desktop's keeper does the work.
package main

import (
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/tools/internal/desk"
)

func main() {
	tool.Main(tool.Tool{
		Name: "input", Summary: "pointer, keyboard and widget actions", Surface: desk.Surface, Prefix: "input_", Profiles: []string{desk.Profile}, Check: desk.Check,
		Advice: "Prefer a ref to x and y. An effect of none means that the input changed nothing.",
		Ops: []tool.Op{
			desk.Click.Forward(), desk.Type.Forward(), desk.Key.Forward(), desk.Move.Forward(), desk.Drag.Forward(), desk.Scroll.Forward(),
			desk.Hold.Forward(), desk.Press.Forward(), desk.SetText.Forward(), desk.Position.Forward(),
		},
	})
}
