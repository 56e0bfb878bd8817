// Package windows is the ops of syl-desktop: desktops, and their apps, windows and clipboard. Each op is in the file of
// its name.
package windows

import (
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop"
	"github.com/syl-tools/syl/tools/internal/desktop/scene"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// Windows lists the windows as they are now.
var Windows = desktop.Own(tool.Spec{Name: "windows", Kind: wire.Read, Summary: "List the windows, the topmost first."}, listWindows)

// WindowList is windows, the topmost first, in screen units.
type WindowList struct {
	Text    string         `json:"text"`
	Windows []scene.Window `json:"windows"`
}

func listWindows(d *desktop.Session, c *tool.Call, _ *desktop.OnDesktop) (*WindowList, error) {
	all, err := d.Backend.Windows.List(c)
	return describeAll(all), err
}

func describeAll(all scene.Windows) *WindowList {
	list := &WindowList{Windows: []scene.Window{}}
	for i, w := range all {
		list.Windows = append(list.Windows, scene.DescribeWindow(w, screen.Units))
		list.Text += list.Windows[i].String() + "\n"
	}
	return list
}
