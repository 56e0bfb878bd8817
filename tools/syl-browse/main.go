// Command syl-browse drives Chromium over its debugging protocol.
package main

import (
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/vault"
	"github.com/syl-tools/syl/tools/syl-browse/browser"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

type driver = browser.Browser

func action(name, summary, example string) tool.Spec {
	return tool.Spec{Name: name, Kind: wire.Action, Summary: summary, Example: example}
}

func read(name, summary, example string) tool.Spec {
	return tool.Spec{Name: name, Kind: wire.Read, Summary: summary, Example: example}
}

// overview is a read that shows the page as a whole.
func overview(name, summary, example string) tool.Spec {
	spec := read(name, summary, example)
	spec.Overview = true
	return spec
}

func main() {
	tool.Main(tool.Tool{
		Name: "browse", Summary: "web pages in Chromium", Surface: "browser",
		Prefix: "browser_", Profiles: []string{"browser"}, Driver: browser.New,
		Check: func() error { _, err := devtools.Find(); return err },
		Advice: "browser_* acts on refs such as e12, from a snapshot or find. Each action returns what changed (+ new, - gone, ~ changed), " +
			"so no snapshot is needed after it; give until to wait for the text you expect." + vault.Advice(),
		Ops: []tool.Op{
			browser.Op(tool.Spec{
				Name: "open", Kind: wire.Action, Core: true, Opens: true,
				Summary: "Go to a URL, and return its snapshot.", Example: "syl-browse open localhost:3000",
			}, (*driver).Open),
			browser.Op(tool.Spec{
				Name: "snapshot", Kind: wire.Read, Core: true, Look: true,
				Summary: "Outline the page, with refs.", Example: "syl-browse snapshot --interactive",
			}, (*driver).Snapshot),
			browser.Op(tool.Spec{
				Name: "find", Kind: wire.Read, Finds: true,
				Summary: "Get an element's ref by its name.", Example: "syl-browse find Delete --role button --near Alice | syl-browse click -",
			}, (*driver).Find),
			browser.Op(tool.Spec{
				Name: "click", Kind: wire.Action, Core: true, Click: true, Input: []wire.Input{wire.InputClick},
				Summary: "Click, and return what changed.", Example: "syl-browse click e12 --until Saved",
			}, (*driver).Click),
			browser.Op(tool.Spec{
				Name: "fill", Kind: wire.Action, Core: true,
				Summary: "Set a field, select or checkbox (true/false).", Example: "syl-browse fill e3 'Ada Lovelace'",
			}, (*driver).Fill),
			browser.Op(action("fill_form", "Fill several fields.", `syl-browse fill-form '[{"ref":"e3","value":"Ada"},{"ref":"e5","value":"true"}]'`), (*driver).FillForm),
			browser.Op(tool.Spec{
				Name: "type", Kind: wire.Action, Input: []wire.Input{wire.InputPaste},
				Summary: "Add text key by key.", Example: "syl-browse type Lond --ref e4 --until London",
			}, (*driver).Type),
			browser.Op(tool.Spec{
				Name: "press", Kind: wire.Action, Core: true, Input: []wire.Input{wire.InputKey, wire.InputText},
				Summary: "Press a key.", Example: "syl-browse press Enter",
			}, (*driver).Press),
			browser.Op(action("select", "Choose an option.", "syl-browse select e7 Norway"), (*driver).Select),
			browser.Op(action("check", "Check a box, or uncheck it.", "syl-browse check e8 --off"), (*driver).Check),
			browser.Op(action("hover", "Point at an element.", ""), (*driver).Hover),
			browser.Op(tool.Spec{
				Name: "scroll", Kind: wire.Action, Input: []wire.Input{wire.InputScroll},
				Summary: "Scroll.", Example: "syl-browse scroll down --ref e20",
			}, (*driver).Scroll),
			browser.Op(tool.Spec{
				Name: "drag", Kind: wire.Action, Input: []wire.Input{wire.InputDrag},
				Summary: "Drag and drop.", Example: "syl-browse drag e4 e9",
			}, (*driver).Drag),
			browser.Op(action("upload", "Give files to an input or button.", "syl-browse upload e6 report.pdf"), (*driver).Upload),
			browser.Op(action("download", "Save a download.", "syl-browse download e9 report.csv"), (*driver).Download),
			browser.Op(tool.Spec{
				Name: "dialog", Kind: wire.Action, Input: []wire.Input{wire.InputDialog},
				Summary: "Answer a dialog.", Example: "syl-browse dialog accept",
			}, (*driver).Dialog),
			browser.Op(action("back", "Go back.", ""), (*driver).Back),
			browser.Op(action("forward", "Go forward.", ""), (*driver).Forward),
			browser.Op(action("reload", "Reload.", ""), (*driver).Reload),
			browser.Op(read("tabs", "List tabs.", ""), (*driver).Tabs),
			browser.Op(action("tab", "Switch to a tab, or close it.", "syl-browse tab 2 --close"), (*driver).Tab),
			browser.Op(overview("wait", "Wait for all that is given.", "syl-browse wait --for 'Order placed' --timeout 1m"), (*driver).Wait),
			browser.Op(read("assert", "Fail unless text shows now.", "syl-browse assert --ref e8 --is checked"), (*driver).Assert),
			browser.Op(overview("read", "Read the page as Markdown.", ""), (*driver).Read),
			browser.Op(tool.Spec{
				Name: "screenshot", Kind: wire.Read, Core: true, Overview: true, Image: true, Watch: wire.WatchPicture,
				Summary: "Take a picture.", Example: "syl-browse screenshot --labels --out page.png",
			}, (*driver).Screenshot),
			browser.Op(tool.Spec{Name: "pdf", Kind: wire.Action, Harmless: true, Summary: "Print to a file.", Example: "syl-browse pdf page.pdf"}, (*driver).PDF),
			browser.Op(read("logs", "Show a log.", "syl-browse logs network --errors"), (*driver).Logs),
			browser.Op(tool.Spec{
				Name: "emulate", Kind: wire.Action, Harmless: true, Summary: "Set the device or viewport.", Example: "syl-browse emulate 'Pixel 5'",
			}, (*driver).Emulate),
			browser.Op(read("cookies", "List the page's cookies.", ""), (*driver).Cookies),
			browser.Op(tool.Spec{Name: "set_cookie", Kind: wire.Action, Operator: true, Summary: "Set or remove a cookie of the page's host."}, (*driver).SetCookie),
			browser.Op(tool.Spec{Name: "save_state", Kind: wire.Action, Operator: true, Summary: "Write cookies and local storage to a file."}, (*driver).SaveState),
			browser.Op(tool.Spec{Name: "load_state", Kind: wire.Action, Operator: true, Summary: "Add the cookies and local storage of a file."}, (*driver).LoadState),
			browser.Op(tool.Spec{
				Name: "eval", Kind: wire.Action, Operator: !browser.EvalAllowed(),
				Summary: "Run script in the page.", Example: "syl-browse eval document.title",
			}, (*driver).Eval),
			browser.Op(tool.Spec{
				Name: "compose", Kind: wire.Action, Opens: true,
				Summary: "Open a filled mail draft.", Example: "syl-browse compose --profile mail --to team@example.com --subject Hello --body 'See you at 3.'",
			}, (*driver).Compose),
			browser.Op(browser.FactsSpec, (*driver).Facts),
			tool.Local(tool.Spec{Name: "list", Kind: wire.Read, Sessionless: true, Operator: true, Summary: "List browser sessions."}, browser.List),
			tool.Local(tool.Spec{Name: "close", Kind: wire.Control, Closes: true, Core: true, Summary: "End the browser."}, tool.Close[tool.None]),
		},
	})
}
