package ground

import (
	"cmp"
	"context"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop"
)

// Wait tests its condition at once, and again whenever the screen changes or a poll is due, until it holds.
var Wait = desktop.NewOp(tool.Spec{
	Name: "wait", Kind: wire.Read, Waits: true,
	Summary: "Wait for a text, a widget, a window, the focus or the clipboard.", Example: "syl-ground wait --window 'Save As'",
}, wait)

func wait(d *desktop.Session, c *tool.Call, r *Condition) (*Evidence, error) {
	w, last := &watch{Session: d, Condition: r, c: c}, "nothing was seen yet"
	for {
		f, g, err := w.test()
		if err == nil && f.holds != r.Gone {
			d.Remember(c, g.Look, g.View)
			return &Evidence{Found: f.Found}, nil
		}
		if err == nil {
			last = f.Text
			g.Look.AwaitChange(c)
		}
		if err = cmp.Or(context.Cause(c), err); err != nil {
			return nil, wire.AsError(err).WithHint("at the last look: %s", last)
		}
	}
}
