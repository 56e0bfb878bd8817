package browser

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

// The bounds on a full snapshot. Clients refuse a tool's output of more than about 25,000 tokens.
const (
	maxFull         = 8 << 20
	maxFullForModel = 64 << 10
)

// Shown is what a result says of the page.
type Shown struct {
	Text   string      `json:"text"`
	Effect wire.Effect `json:"effect,omitempty"`
	// URL is left out of a diff unless it changed.
	URL string `json:"url,omitempty"`
	// Status is that of a page that was loaded, or of a request of the action that failed.
	Status int `json:"status,omitempty"`
	// Tab is given when there are several.
	Tab   int `json:"tab,omitempty"`
	Pages int `json:"pages,omitempty"`
	// Dialog is the type of the dialog that is open.
	Dialog string `json:"dialog,omitempty"`
	// Path is a file that was saved.
	Path string `json:"path,omitempty"`
}

func (b *Browser) printer(budget int) ui.Printer {
	return ui.Printer{Ref: b.ref, Budget: max(budget, 200)}
}

// observe looks at the page for a result, which gets a new obs.
func (b *Browser) observe(ctx context.Context, c *tool.Call) (*view, error) {
	return b.observeWith(ctx, c, detail{})
}

func (b *Browser) observeWith(ctx context.Context, c *tool.Call, wanted detail) (*view, error) {
	c.Observe()
	v, err := b.takeView(ctx, wanted)
	if err == nil && b.answeredDuring(v) {
		v, err = b.takeView(ctx, wanted)
	}
	if err == nil {
		c.Remember(v.picture())
	}
	return v, err
}

// whole shows one page of lines, under the page's title.
func (b *Browser) whole(v *view, lines []ui.Element, page, budget int) *Shown {
	s := &Shown{URL: shortURL(v.url)}
	title := "page " + strconv.QuoteToGraphic(wire.Shorten(v.title, min(200, budget/16))) + "\n"
	s.Text, s.Pages = b.printer(budget-len(title)).Page(lines, page)
	if s.Text = strings.TrimSuffix(title+s.Text, "\n"); s.Pages == 1 {
		s.Pages = 0
	}
	b.locked(func() {
		if s.Status = v.doc.tab.status; len(b.tabs) > 1 {
			s.Tab = v.doc.tab.id
		}
	})
	return s
}

// news shows what the caller has not seen: a diff, or all of a page that is new or mostly so.
func (b *Browser) news(v *view, budget int, afresh bool) *Shown {
	old := b.markShown(v)
	if afresh || old == nil || old.doc != v.doc {
		return b.whole(v, v.lines, 1, budget)
	}
	s := &Shown{Text: b.printer(budget).Diff(old.lines, v.lines)}
	if len(s.Text) > budget*3/4 {
		return b.whole(v, v.lines, 1, budget)
	}
	if old.url != v.url {
		s.URL = shortURL(v.url)
	}
	return s
}

func (b *Browser) markShown(v *view) (old *view) {
	b.locked(func() { old, v.doc.tab.shown = v.doc.tab.shown, v })
	return old
}

// showDialog stands in for a view while a dialog blocks the page.
func (b *Browser) showDialog() *Shown {
	s := &Shown{}
	b.locked(func() {
		if t := b.asking(); t != nil {
			s.Dialog = string(t.dialog.Type)
			s.Text = fmt.Sprintf("%s %q is open: answer it with dialog", s.Dialog, wire.Shorten(b.secrets.mask(t.dialog.Message), 1000))
		}
	})
	return s
}

// Look shows what has changed, for a request whose obs was stale.
func (b *Browser) Look(c *tool.Call) (any, error) {
	return b.Snapshot(c, &SnapshotRequest{Diff: true, Page: 1})
}

// SnapshotRequest asks for the page's outline.
type SnapshotRequest struct {
	Ref         string `json:"ref" syl:"arg,log" help:"Only inside this"`
	Interactive bool   `json:"interactive"`
	Page        int    `json:"page" default:"1" min:"1"`
	Diff        bool   `json:"diff" syl:"rare" help:"Only what changed since the last result"`
	Full        bool   `json:"full" syl:"rare" help:"Every line at once"`
}

// Validate refuses a diff of a part.
func (r *SnapshotRequest) Validate() error {
	if r.Diff && (r.Ref != "" || r.Interactive || r.Page > 1) {
		return errors.New("diff is of the whole page: give no ref, interactive or page with it")
	}
	return nil
}

// Assess makes room for a full snapshot.
func (r *SnapshotRequest) Assess(c *tool.Call) (tool.Risk, error) {
	widen(c, r.Full)
	return assess(c, r.Ref)
}

func widen(c *tool.Call, full bool) {
	if full && c.FromModel() {
		c.WidenText(maxFullForModel)
	} else if full {
		c.WidenText(maxFull)
	}
}

// Snapshot outlines the page.
func (b *Browser) Snapshot(c *tool.Call, r *SnapshotRequest) (*Shown, error) {
	ctx, stop := b.unblocked(c)
	defer stop()
	v, err := b.observe(ctx, c)
	if errors.Is(err, errDialog) {
		return b.showDialog(), nil
	}
	if errors.Is(err, devtools.ErrCrashed) {
		// That is all there is to see, and having seen it clears the taint that would refuse a reload.
		return &Shown{Text: "the page has crashed: reload it"}, nil
	}
	if errors.Is(c.Err(), context.DeadlineExceeded) {
		return nil, wire.Errorf(wire.CodeTimeout, "the page does not answer").WithHint("if its script never ends, close the session and open it again")
	}
	if err != nil {
		return nil, err
	}
	if r.Diff {
		return b.withOpenWrites(c, v, b.news(v, c.MaxText(), false)), nil
	}
	if r.Ref != "" || r.Interactive {
		c.Partial()
	}
	lines := v.lines
	if r.Ref == "" {
		b.markShown(v)
	} else if lines, err = b.scope(ctx, v, r.Ref); err != nil {
		return nil, err
	}
	if r.Interactive {
		lines = ui.Controls(lines)
	}
	s := b.whole(v, lines, r.Page, c.MaxText())
	if r.Page > max(1, s.Pages) {
		return nil, wire.Errorf(wire.CodeNotFound, "the last page is %d", max(1, s.Pages))
	}
	return b.withOpenWrites(c, v, s), nil
}

// scope returns the lines inside a ref, or all of them without one.
func (b *Browser) scope(ctx context.Context, v *view, ref string) ([]ui.Element, error) {
	if ref == "" {
		return v.lines, nil
	}
	e, err := b.fresh(ctx, ref)
	if err != nil {
		return nil, err
	}
	if lines := ui.Under(v.lines, e.node()); lines != nil {
		return lines, nil
	}
	return nil, wire.Errorf(wire.CodeNotFound, "%s is hidden, or has no line of its own", e.ref)
}
