package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
)

// idleTime is how long the network must have been still to be idle.
const idleTime = 500 * time.Millisecond

// Condition is something about the page. All of its parts that are given must hold.
type Condition struct {
	For   string  `json:"for" help:"Text that shows"`
	Gone  string  `json:"gone" syl:"rare" help:"Text that does not show"`
	URL   string  `json:"url" help:"Part of the URL"`
	Ref   string  `json:"ref" syl:"rare,log" help:"An element that is visible, or as is says"`
	State string  `json:"is" enum:"visible,hidden,enabled,disabled,checked,unchecked,focused" default:"visible" syl:"rare" help:"With ref"`
	Value *string `json:"value" syl:"rare" help:"With ref: what it holds"`
	Role  string  `json:"role" syl:"rare,log" help:"With for or gone: the text names an element of this role"`
	Idle  bool    `json:"idle" syl:"rare" help:"No request for half a second"`
}

// Validate asks for something to check.
func (r *Condition) Validate() error {
	if ui.Fold(r.For+r.Gone+r.URL+r.Ref) == "" && !r.Idle {
		return errors.New("give for, gone, url, ref or idle")
	}
	if r.Ref == "" && (r.Value != nil || r.State != "visible") {
		return errors.New("is and value go with ref")
	}
	return nil
}

// Assess gives the origin of the element's own frame.
func (r *Condition) Assess(c *tool.Call) (tool.Risk, error) { return assess(c, r.Ref) }

func (r *Condition) shows(v *view, text string) bool {
	if r.Role != "" {
		_, fit := ui.Find(v.lines, ui.Query{Name: text, Role: r.Role})
		return fit != ui.NoFit
	}
	return ui.Count(v.lines, text) > 0
}

// unmet says which part of the condition does not hold, or "". It quotes nothing that was asked for.
func (b *Browser) unmet(ctx context.Context, r *Condition, v *view) (string, error) {
	switch {
	case r.For != "" && !r.shows(v, b.secrets.mask(r.For)):
		return "the text does not show", nil
	case r.Gone != "" && r.shows(v, b.secrets.mask(r.Gone)):
		return "the text still shows", nil
	case !strings.Contains(v.url, b.secrets.mask(r.URL)):
		return "the URL is another", nil
	case r.Idle && !b.idle(v.doc.tab):
		return "the network is not idle", nil
	case r.Ref == "":
		return "", nil
	}
	e, err := b.fresh(ctx, r.Ref)
	if refusal, ok := errors.AsType[*wire.Error](err); ok && refusal.Code == wire.CodeStale && r.State == "hidden" {
		return b.stillThere(ctx, e)
	}
	if err != nil {
		return "", err
	}
	var shown bool
	if err := e.doc.send("isShown", e.id).into(ctx, &shown); err != nil {
		return "", err
	}
	var l ui.Element
	if i := slices.IndexFunc(v.lines, func(l ui.Element) bool { return l.Node == e.node() }); i >= 0 {
		l = v.lines[i]
	}
	on := l.Has("checked") || l.Has("pressed")
	holds := map[string]bool{
		"visible": shown, "hidden": !shown, "enabled": shown && !l.Has("disabled"), "disabled": l.Has("disabled"),
		"checked": on, "unchecked": shown && !on, "focused": l.Is(ui.Focused),
	}
	switch {
	case !holds[r.State]:
		return fmt.Sprintf("%s is not %s", e.ref, r.State), nil
	case r.Value != nil && l.Is(ui.Secret):
		return "", wire.Errorf(wire.CodeDenied, "%s holds a password, which cannot be guessed at", e.ref)
	case r.Value != nil && l.Value != b.secrets.mask(*r.Value):
		return e.ref + " holds another value", nil
	}
	return "", nil
}

// stillThere tells an element that is gone from one that has only changed.
func (b *Browser) stillThere(ctx context.Context, e element) (string, error) {
	var shown bool
	if e.doc != nil {
		if err := e.doc.send("isShown", e.id).into(ctx, &shown); err != nil && !errors.Is(err, errGone) {
			return "", err
		}
	}
	if shown {
		return e.ref + " is not hidden", nil
	}
	return "", nil
}

func (b *Browser) idle(t *tab) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return t.loading.IsZero() && !slices.ContainsFunc(b.traffic, func(r *Request) bool {
		unanswered := !r.done && r.answered.IsZero() && r.loader != ""
		return r.tab == t && (unanswered || time.Since(r.started) < idleTime || time.Since(r.answered) < idleTime)
	})
}

// Wait returns what has changed, as soon as a condition holds.
func (b *Browser) Wait(c *tool.Call, r *Condition) (*Shown, error) {
	ctx, stop := b.unblocked(c)
	defer stop()
	var last *view
	var lack string
	for {
		began := time.Now()
		v, err := b.observeWith(ctx, c, r.wanted())
		if err == nil {
			var now string
			if now, err = b.unmet(ctx, r, v); err == nil && now == "" {
				return b.withOpenWrites(c, v, b.news(v, c.MaxText(), false)), nil
			} else if err == nil {
				last, lack, err = v, now, b.awaitChange(ctx, began)
			}
		}
		switch {
		case errors.Is(err, errDialog):
			return b.showDialog(), err
		case err != nil && last != nil && c.Err() != nil:
			return b.withOpenWrites(c, last, b.news(last, c.MaxText(), false)), fmt.Errorf("%s: %w", lack, err)
		case err != nil:
			return nil, err
		}
	}
}

// wanted lets a search by role see the lines that have no ref of their own, such as an alert.
func (r *Condition) wanted() detail {
	if r.Role == "" {
		return detail{}
	}
	return toFind(cmp.Or(r.For, r.Gone))
}

// AssertRequest is a Condition that must hold now. Models are shown only its commonest part.
type AssertRequest struct {
	For   string  `json:"for" syl:"arg"`
	Gone  string  `json:"gone" syl:"rare" help:"Text that does not show"`
	URL   string  `json:"url" syl:"rare" help:"Part of the URL"`
	Ref   string  `json:"ref" syl:"rare,log" help:"An element that is visible, or as is says"`
	State string  `json:"is" enum:"visible,hidden,enabled,disabled,checked,unchecked,focused" default:"visible" syl:"rare" help:"With ref"`
	Value *string `json:"value" syl:"rare" help:"With ref: what it holds"`
	Role  string  `json:"role" syl:"rare,log" help:"With for or gone: the text names an element of this role"`
	Idle  bool    `json:"idle" syl:"rare" help:"No request for half a second"`
}

// Validate asks for something to check.
func (r *AssertRequest) Validate() error { return (*Condition)(r).Validate() }

// Assess gives the origin of the element's own frame.
func (r *AssertRequest) Assess(c *tool.Call) (tool.Risk, error) { return assess(c, r.Ref) }

// Assert fails unless a condition holds now.
func (b *Browser) Assert(c *tool.Call, r *AssertRequest) (*tool.None, error) {
	ctx, stop := b.unblocked(c)
	defer stop()
	v, err := b.observeWith(ctx, c, (*Condition)(r).wanted())
	if err != nil {
		return nil, err
	}
	lack, err := b.unmet(ctx, (*Condition)(r), v)
	if err == nil && lack != "" {
		err = wire.Errorf(ui.CodeMismatch, "%s", lack)
	}
	return &tool.None{}, err
}
