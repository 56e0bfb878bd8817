package browser

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/runtime"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

// EvalAllowed reports whether the operator lets models run script.
func EvalAllowed() bool { return tool.Setting("SYL_BROWSER_EVAL") == "1" }

// EvalRequest runs script in the page's own world.
type EvalRequest struct {
	Script string `json:"script" syl:"arg,required" help:"JavaScript; its last value is awaited"`
	onPage
}

// Evaluated is a script's value as JSON, in text.
type Evaluated struct {
	Text   string `json:"text"`
	Dialog string `json:"dialog,omitempty"`
}

// Eval runs a script. Nothing is known of what it did, so its effect is unknown.
func (b *Browser) Eval(c *tool.Call, r *EvalRequest) (*Evaluated, error) {
	if b.guardsVault(c) {
		return nil, errEvalSecret
	}
	ctx, stop := b.unblocked(c)
	defer stop()
	if err := b.adoptPolicy(c); err != nil {
		return nil, err
	}
	// The look learns the passwords that the script might return.
	v, err := b.look(ctx)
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
		b.secrets.scripted.Store(true)
	}
	ran, err := devtools.Call(ctx, v.doc.session, runtime.Evaluate, params)
	switch {
	case errors.Is(err, errDialog):
		shown := b.showDialog()
		return &Evaluated{shown.Text, shown.Dialog}, nil
	case err != nil:
		return nil, err
	case ran.ExceptionDetails != nil:
		return nil, tool.Proven(fmt.Errorf("the script threw %w", thrown(ran.ExceptionDetails)))
	}
	text := cmp.Or(string(ran.Result.UnserializableValue), string(ran.Result.Type))
	var value any
	if devtools.Decode(ran.Result.Value, &value) == nil {
		// Written anew, since the browser escapes all but ASCII, which would hide a password from the mask.
		plain, _ := wire.Marshal(value)
		text = string(plain)
	}
	return &Evaluated{Text: b.secrets.mask(text)}, nil
}
