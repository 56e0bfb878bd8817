// Command syl-desktop runs private desktops, reaches the real one, and works their apps, windows and
// clipboard. Its keeper also serves syl-capture, syl-ground and syl-input.
package main

import (
	"os"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desk"
	"github.com/syl-tools/syl/tools/internal/desktop/system"
	"github.com/syl-tools/syl/tools/syl-desktop/session"
)

type desktop = session.Desktop

func main() {
	if system.RunHelper(os.Args[1:]) {
		return
	}
	tool.Main(tool.Tool{
		Name: "desktop", Summary: "desktops, their apps, windows and clipboard", Surface: desk.Surface,
		Prefix: "desktop_", Profiles: []string{desk.Profile}, Check: desk.Check, Driver: session.Driver(system.Native),
		Advice: "For graphical apps: desktop_start, desktop_launch, ui_see, then input_* by ref. A desktop is private, unless its session is real. Apps open and save in the workspace.",
		Ops: []tool.Op{
			tool.Kept(tool.Spec{
				Name: "start", Kind: wire.Action, Core: true, Opens: true, Harmless: true, Timeout: 2 * time.Minute,
				Summary: "Start a private desktop, unless it is running.", Example: "syl-desktop start --size 2560x1440 --scale 2\nSYL_ALLOW_REAL=1 syl-desktop start --session real --backend portal",
			}, (*desktop).Start),
			own(tool.Spec{
				Name: "launch", Kind: wire.Action, Core: true, Timeout: time.Minute,
				Summary: "Start an app on the desktop, and wait for its window.", Example: "syl-desktop launch editor\nsyl-desktop launch -- zenity --entry",
			}, (*desktop).Launch),
			tool.Local(tool.Spec{Name: "apps", Kind: wire.Read, Sessionless: true, Summary: "List the apps that can be launched by name."}, session.ListApps),
			own(tool.Spec{Name: "windows", Kind: wire.Read, Summary: "List the windows, the topmost first."}, (*desktop).Windows),
			own(tool.Spec{Name: "window_at", Kind: wire.Read, Seldom: true, Summary: "Say which window is at a place."}, (*desktop).WindowAt),
			own(tool.Spec{Name: "activate", Kind: wire.Action, Harmless: true, Summary: "Raise a window, and give it the focus."}, (*desktop).Activate),
			own(tool.Spec{Name: "move", Kind: wire.Action, Harmless: true, Summary: "Move a window's top left corner."}, (*desktop).MoveWindow),
			own(tool.Spec{Name: "resize", Kind: wire.Action, Harmless: true, Summary: "Change a window's size."}, (*desktop).Resize),
			own(tool.Spec{Name: "maximise", Kind: wire.Action, Harmless: true, Summary: "Make a window fill its output, or put it back."}, (*desktop).Maximise),
			own(tool.Spec{Name: "close_window", Kind: wire.Action, Summary: "Ask a window to close."}, (*desktop).CloseWindow),
			own(tool.Spec{Name: "workspace", Kind: wire.Action, Seldom: true, Harmless: true, Summary: "Switch to a workspace, or send a window there."}, (*desktop).Workspace),
			own(tool.Spec{Name: "clipboard_read", Kind: wire.Read, Summary: "Return the clipboard's text."}, (*desktop).ClipboardRead),
			own(tool.Spec{Name: "clipboard_write", Kind: wire.Action, Summary: "Put text on the clipboard."}, (*desktop).ClipboardWrite),
			own(tool.Spec{
				Name: "env", Kind: wire.Read, Operator: true,
				Summary: "Give the variables that put a program on the desktop.", Example: `eval "$(syl-desktop env --text)"`,
			}, (*desktop).Env),
			tool.Local(tool.Spec{Name: "list", Kind: wire.Read, Sessionless: true, Summary: "List the running desktops."}, session.List),
			tool.Local(tool.Spec{
				Name: "stop", Kind: wire.Control, Closes: true,
				Summary: "End a private desktop and its apps, and say where the files in its home were moved; or let go of the real one.",
			}, session.Stop),
			tool.Local(tool.Spec{
				Name: "check", Kind: wire.Read, Sessionless: true, Seldom: true, Summary: "Say which backends work here, and whether a person's input can be seen, with each fix.",
			}, session.Check),
			tool.Local(tool.Spec{
				Name: "install_extension", Kind: wire.Action, Sessionless: true, Operator: true, Summary: "Install syl's extension of GNOME Shell, for the next login.",
			}, session.InstallExtension),
			tool.Kept(session.StatusSpec, (*desktop).Status), serve(desk.Vet, (*desktop).Vet),

			serve(desk.Shot, (*desktop).Shot), serve(desk.Zoom, (*desktop).Zoom),
			serve(desk.WaitChange, (*desktop).WaitChange), serve(desk.WaitSettle, (*desktop).WaitSettle),
			serve(desk.RecordStart, (*desktop).RecordStart), serve(desk.RecordStop, (*desktop).RecordStop),

			serve(desk.See, (*desktop).See), serve(desk.Tree, (*desktop).Tree), serve(desk.Read, (*desktop).Read),
			serve(desk.Find, (*desktop).Find), serve(desk.OCR, (*desktop).OCR),
			serve(desk.Wait, (*desktop).Wait), serve(desk.Assert, (*desktop).Assert),

			serve(desk.Click, (*desktop).Click), serve(desk.Move, (*desktop).Move), serve(desk.Drag, (*desktop).Drag),
			serve(desk.Scroll, (*desktop).Scroll), serve(desk.Position, (*desktop).Position),
			serve(desk.Type, (*desktop).Type), serve(desk.Key, (*desktop).Key), serve(desk.Hold, (*desktop).Hold),
			serve(desk.Press, (*desktop).Press), serve(desk.SetText, (*desktop).SetText),
		},
	})
}

func own[Req, Res any](spec tool.Spec, run func(*desktop, *tool.Call, *Req) (*Res, error)) tool.Op {
	return tool.Kept(spec, session.Running(spec.Kind, run))
}

func serve[Req, Res any](op desk.Op[Req, Res], run func(*desktop, *tool.Call, *Req) (*Res, error)) tool.Op {
	return desk.Serve(op, session.Running(op.Kind, run))
}
