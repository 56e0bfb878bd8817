package inspect

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/syl-browse/browser"
	"github.com/syl-tools/syl/tools/syl-browse/page"
	"github.com/syl-tools/syl/tools/syl-browse/tab"
)

// condition is something about the page. All of its parts that are given must hold.
type condition struct {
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
func (r *condition) Validate() error {
	if ui.Fold(r.For+r.Gone+r.URL+r.Ref) == "" && !r.Idle {
		return errors.New("give for, gone, url, ref or idle")
	}
	if r.Ref == "" && (r.Value != nil || r.State != "visible") {
		return errors.New("is and value go with ref")
	}
	return nil
}

// Assess gives the origin of the element's own frame.
func (r *condition) Assess(c *tool.Call) (tool.Risk, error) { return browser.Assess(c, r.Ref) }

// shows goes by names and texts. What was typed in a field does not count.
func (r *condition) shows(v *tab.View, text string) bool {
	if r.Role == "" {
		return ui.Count(v.Outline(), text) > 0
	}
	name := ui.Match(text)
	return slices.ContainsFunc(v.Outline(), func(e ui.Element) bool { return e.HasRole(r.Role) && name.Fit(e.Name) != ui.NoFit })
}

// unmet says which part of the condition does not hold, or "". It quotes nothing that was asked for.
func (r *condition) unmet(ctx context.Context, b *browser.Browser, v *tab.View) (string, error) {
	switch {
	case r.For != "" && !r.shows(v, b.Secrets.Mask(r.For)):
		return "the text does not show", nil
	case r.Gone != "" && r.shows(v, b.Secrets.Mask(r.Gone)):
		return "the text still shows", nil
	case !strings.Contains(v.URL, b.Secrets.Mask(r.URL)):
		return "the URL is another", nil
	case r.Idle && !v.Tab.Idle():
		return "the network is not idle", nil
	case r.Ref == "":
		return "", nil
	}
	e, err := b.Tabs.ResolveFresh(ctx, r.Ref)
	if refusal, ok := errors.AsType[*wire.Error](err); ok && refusal.Code == wire.CodeStale && r.State == "hidden" {
		return stillThere(ctx, e)
	}
	if err != nil {
		return "", err
	}
	var shown bool
	if err := e.Call("isShown").Into(ctx, &shown); err != nil {
		return "", err
	}
	var l ui.Element
	if i := slices.IndexFunc(v.Outline(), func(l ui.Element) bool { return l.Node == e.Node() }); i >= 0 {
		l = v.Outline()[i]
	}
	on := l.Has("checked") || l.Has("pressed")
	holds := map[string]bool{
		"visible": shown, "hidden": !shown, "enabled": shown && !l.Has("disabled"), "disabled": l.Has("disabled"),
		"checked": on, "unchecked": shown && !on, "focused": l.Is(ui.Focused),
	}
	switch {
	case !holds[r.State]:
		return fmt.Sprintf("%s is not %s", e.Ref, r.State), nil
	case r.Value != nil && l.Is(ui.Secret):
		return "", wire.Errorf(wire.CodeDenied, "%s holds a password, which cannot be guessed at", e.Ref)
	case r.Value != nil && l.Value != b.Secrets.Mask(*r.Value):
		return e.Ref + " holds another value", nil
	}
	return "", nil
}

// stillThere tells an element that is gone from one that has only changed.
func stillThere(ctx context.Context, e page.Element) (string, error) {
	var shown bool
	if e.Doc != nil {
		if err := e.Call("isShown").Into(ctx, &shown); err != nil && !errors.Is(err, page.ErrGone) {
			return "", err
		}
	}
	if shown {
		return e.Ref + " is not hidden", nil
	}
	return "", nil
}

// check observes the page, and says which part of the condition does not hold there, or "".
func (r *condition) check(ctx context.Context, b *browser.Browser, c *tool.Call, detail page.Detail) (v *tab.View, unmet string, err error) {
	if v, err = b.Observe(ctx, c, detail); err != nil {
		return nil, "", err
	}
	unmet, err = r.unmet(ctx, b, v)
	return v, unmet, err
}
