// Command syl-tmux drives terminal programs in private tmux panes.
package main

import (
	"log"
	"os"
	"runtime"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-tmux/cast"
	"github.com/syl-tools/syl/tools/syl-tmux/pane"
	"github.com/syl-tools/syl/tools/syl-tmux/shim"
	"github.com/syl-tools/syl/tools/syl-tmux/tmux"
)

func main() {
	// The work is a chain of short steps between processes. A second thread would only spin, on a core
	// that tmux and the program need.
	runtime.GOMAXPROCS(1)
	if len(os.Args) == 3 && os.Args[1] == shim.Flag {
		if err := shim.Main(os.Args[2]); err != nil {
			log.Fatal(err)
		}
		return
	}
	if len(os.Args) == 2 && os.Args[1] == shim.InsideFlag {
		if err := shim.Inside(); err != nil {
			log.Fatal(err)
		}
		return
	}
	tool.Main(tool.Tool{
		Name: "tmux", Summary: "terminal programs in private tmux panes", Surface: "terminal",
		Prefix: "tui_", Profiles: []string{"terminal"}, Check: tmux.Check, Driver: pane.New,
		Advice: "tui_* is for interactive or long-running terminal programs: editors, REPLs, servers. " +
			"Each call returns the screen; give until to wait for the text you expect.",
		Ops: []tool.Op{
			tool.Kept(tool.Spec{
				Name: "open", Kind: wire.Action, Core: true, Opens: true,
				Summary: "Start a program in a new terminal, and return its screen.", Example: "syl-tmux open -- vim notes.txt",
			}, (*pane.Pane).Open),
			tool.Kept(tool.Spec{
				Name: "send", Kind: wire.Action, Core: true, Input: []wire.Input{wire.InputKey, wire.InputText, wire.InputPaste},
				Summary: "Type text and press keys in the terminal, and return the screen once it has settled.",
				Example: "syl-tmux send 'make test' --keys Enter --until PASS\n" +
					`syl-tmux send --atoms '[{"text":"ihello"},{"key":"Escape"},{"text":":wq\n"}]'`,
			}, (*pane.Pane).Send),
			tool.Kept(tool.Spec{
				Name: "capture", Kind: wire.Read, Core: true, Image: true, Look: true, Watch: wire.WatchTerminal,
				Summary: "Return the terminal's screen.", Example: "syl-tmux capture --format png --out screen.png",
			}, (*pane.Pane).Capture),
			tool.Kept(tool.Spec{
				Name: "wait_for", Kind: wire.Read, Waits: true, Core: true, Overview: true,
				Summary: "Wait until text is on the terminal's screen, and return the screen.",
				Example: "syl-tmux wait-for --regex 'listening on :[0-9]+' --timeout 1m",
			}, (*pane.Pane).WaitFor),
			tool.Kept(tool.Spec{Name: "wait_idle", Kind: wire.Read, Waits: true, Overview: true, Summary: "Wait for a pause in the output, and return the screen."}, (*pane.Pane).WaitIdle),
			tool.Kept(tool.Spec{
				Name: "wait_exit", Kind: wire.Read, Waits: true, Overview: true,
				Summary: "Wait for the program to exit, and return its last screen. An exit code other than 0 fails.",
			}, (*pane.Pane).WaitExit),
			tool.Kept(pane.ListenerSpec, (*pane.Pane).Listener),
			tool.Kept(pane.StatusSpec, (*pane.Pane).Status),
			tool.Kept(tool.Spec{Name: "resize", Kind: wire.Action, Harmless: true, Summary: "Change the terminal's size, and return the screen."}, (*pane.Pane).Resize),
			tool.Kept(tool.Spec{Name: "save", Kind: wire.Action, Harmless: true, Summary: "Write the screen to a file, as text, ANSI or PNG."}, (*pane.Pane).Save),
			tool.Kept(tool.Spec{Name: "record_start", Kind: wire.Action, Harmless: true, Summary: "Start recording the terminal's output."}, (*pane.Pane).RecordStart),
			tool.Kept(tool.Spec{Name: "mark", Kind: wire.Action, Harmless: true, Summary: "Name this moment of the recording."}, (*pane.Pane).Mark),
			tool.Kept(tool.Spec{
				Name: "record_stop", Kind: wire.Control, Harmless: true,
				Summary: "End the recording, and write it as a file that asciinema plays.",
			}, (*pane.Pane).RecordStop),
			tool.Local(tool.Spec{
				Name: "export_video", Kind: wire.Action, Harmless: true, Sessionless: true, Timeout: 10 * time.Minute,
				Summary: "Turn a recording into a video, with ffmpeg.", Example: "syl-tmux export-video demo.cast demo.mp4",
			}, cast.Export),
			tool.Local(tool.Spec{Name: "list", Kind: wire.Read, Sessionless: true, Summary: "List the terminal sessions."}, pane.List),
			tool.Local(tool.Spec{Name: "close", Kind: wire.Control, Closes: true, Core: true, Summary: "End the terminal and everything in it."}, tool.Close[tool.None]),
		},
	})
}
