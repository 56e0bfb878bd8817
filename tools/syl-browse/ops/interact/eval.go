package interact

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/runtime"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/browser"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
	"github.com/syl-tools/syl/tools/syl-browse/page"
	"github.com/syl-tools/syl/tools/syl-browse/tab"
)

// Eval first checks that a model's script could meet no secret of the vault. It runs the script in the page's own
// world, and waits only for its value. Nothing is known of what it did, so its effect is unknown.
var Eval = browser.Op(tool.Spec{
	Name: "eval", Kind: wire.Action, Operator: !evalAllowed(),
	Summary: "Run script in the page.", Example: "syl-browse eval document.title",
}, eval)

// evalAllowed reports whether the operator lets models run script.
func evalAllowed() bool { return tool.Setting("SYL_BROWSER_EVAL") == "1" }

type evalRequest struct {
	Script string `json:"script" syl:"arg,required" help:"JavaScript; its last value is awaited"`
	browser.OnPage
}

// evaluated is a script's value as JSON, in text.
type evaluated struct {
	Text   string `json:"text"`
	Dialog string `json:"dialog,omitempty"`
}

func eval(b *browser.Browser, c *tool.Call, r *evalRequest) (*evaluated, error) {
	if b.Secrets.Restricts(c) {
		return nil, wire.Errorf(wire.CodeDenied, "a model runs no script in a session that has had a secret of the vault")
	}
	ctx, stop := b.Tabs.UntilDialog(c)
	defer stop()
	if err := b.Tabs.AdoptPolicy(c); err != nil {
		return nil, err
	}
	// The look learns the passwords that the script might return.
	v, err := b.Tabs.Look(ctx, page.Detail{})
	if err != nil {
		return nil, err
	}
	params := runtime.EvaluateParams{Expression: r.Script, ReturnByValue: new(true), AwaitPromise: new(true), UserGesture: new(true)}
	if deadline, ok := c.Deadline(); ok {
		params.Timeout = runtime.TimeDelta(time.Until(deadline).Milliseconds() + 100) // or an endless loop would keep the page for good
	}
	if err := c.Dispatch(); err != nil {
		return nil, err
	}
	if c.FromModel() {
		b.Secrets.NoteScript()
	}
	ran, err := devtools.Call(ctx, v.Doc.Session, runtime.Evaluate, params)
	switch {
	case errors.Is(err, tab.ErrDialog):
		shown := b.ShowDialog()
		return &evaluated{shown.Text, shown.Dialog}, nil
	case err != nil:
		return nil, err
	case ran.ExceptionDetails != nil:
		return nil, tool.Proven(fmt.Errorf("the script threw %w", page.Thrown(ran.ExceptionDetails)))
	}
	text := cmp.Or(string(ran.Result.UnserializableValue), string(ran.Result.Type))
	var value any
	if devtools.Decode(ran.Result.Value, &value) == nil {
		// Written anew, since the browser escapes all but ASCII, which would hide a password from the mask.
		plain, _ := wire.Marshal(value)
		text = string(plain)
	}
	return &evaluated{Text: b.Secrets.Mask(text)}, nil
}
