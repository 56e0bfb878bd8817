package browser

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

// TabsRequest lists the tabs.
type TabsRequest struct{ onPage }

// TabInfo is one tab in a list.
type TabInfo struct {
	Tab     int    `json:"tab"`
	Title   string `json:"title"`
	URL     string `json:"url"`
	Current bool   `json:"current,omitempty"`
}

// TabList is the tabs, oldest first.
type TabList struct {
	Text string    `json:"text"`
	Tabs []TabInfo `json:"tabs"`
}

// Tabs lists the tabs and popups. Those of the user's that the policy denies are left out.
func (b *Browser) Tabs(c *tool.Call, _ *TabsRequest) (*TabList, error) {
	tabs, err := b.listTabs(c)
	var rows []string
	for _, t := range tabs {
		row := fmt.Sprintf("tab %d %q %s", t.Tab, t.Title, t.URL)
		if t.Current {
			row += " current"
		}
		rows = append(rows, row)
	}
	return &TabList{strings.Join(rows, "\n"), tabs}, err
}

func (b *Browser) listTabs(c *tool.Call) ([]TabInfo, error) {
	rules, err := c.OriginRules()
	if err != nil {
		return nil, err
	}
	targets, err := devtools.Call(c, b.conn.Browser(), target.GetTargets, target.GetTargetsParams{})
	if err != nil {
		return nil, err
	}
	tabs := []TabInfo{}
	b.locked(func() {
		for _, t := range b.tabs {
			i := slices.IndexFunc(targets.TargetInfos, func(info *target.Info) bool { return info.TargetID == t.target })
			if i < 0 {
				continue
			}
			info := targets.TargetInfos[i]
			if !t.driven {
				t.url, t.origin = info.URL, originOf(info.URL)
				if !strings.HasPrefix(t.origin, "http") || (rules != nil && rules(t.origin) != nil) {
					continue
				}
			}
			tabs = append(tabs, TabInfo{t.id, wire.Shorten(b.secrets.mask(info.Title), 100), shortURL(b.secrets.mask(info.URL)), t == b.current})
		}
	})
	return tabs, nil
}

// TabRequest switches to a tab or closes it.
type TabRequest struct {
	Tab   int  `json:"tab" syl:"arg,required" min:"1"`
	Close bool `json:"close"`
	onPage
	afterwards
}

// Tab makes a tab the current one, or closes it.
func (b *Browser) Tab(c *tool.Call, r *TabRequest) (*Shown, error) {
	listed, err := b.listTabs(c)
	if err != nil {
		return nil, err
	}
	var chosen *tab
	b.locked(func() {
		i := slices.IndexFunc(b.tabs, func(t *tab) bool { return t.id == r.Tab })
		if i >= 0 && slices.ContainsFunc(listed, func(t TabInfo) bool { return t.Tab == r.Tab }) {
			if chosen = b.tabs[i]; b.current == nil {
				b.current = chosen
				b.drive(chosen)
			}
		}
	})
	if chosen == nil {
		return nil, wire.Errorf(wire.CodeNotFound, "there is no tab %d", r.Tab).WithHint("tabs lists them")
	}
	return b.act(c, r.afterwards, func(a *action) error {
		if err := a.dispatch(); err != nil {
			return err
		}
		if a.certain = wire.EffectVerified; !r.Close {
			a.locked(func() {
				a.current, a.afresh = chosen, true
				a.drive(chosen)
			})
			return devtools.Send(a.conn.Browser(), target.ActivateTarget, target.ActivateTargetParams{TargetID: chosen.target}).Err(c)
		}
		if err := devtools.Send(a.conn.Browser(), target.CloseTarget, target.CloseTargetParams{TargetID: chosen.target}).Err(c); err != nil {
			return err
		}
		_, err := a.await(c, forever, func() bool { return !slices.Contains(a.tabs, chosen) })
		return err
	})
}

// DialogRequest answers an alert, confirm, prompt or beforeunload dialog.
type DialogRequest struct {
	Answer string `json:"answer" syl:"arg,required" enum:"accept,dismiss"`
	Text   string `json:"text" syl:"arg"`
	onPage
	afterwards
}

// Dialog answers the open dialog, and returns what the page then did.
func (b *Browser) Dialog(c *tool.Call, r *DialogRequest) (*Shown, error) {
	var t *tab
	var open *page.EventJavascriptDialogOpening
	var seen *view
	b.locked(func() {
		if t = b.asking(); t != nil {
			open, seen = t.dialog, t.shown
		}
	})
	if t == nil {
		return nil, wire.Errorf(wire.CodeNotFound, "no dialog is open")
	}
	b.secrets.filled.add(r.Text)
	answer := page.HandleJavaScriptDialogParams{Accept: r.Answer == "accept", PromptText: r.Text}
	if r.Text == "" {
		answer.PromptText = open.DefaultPrompt
	}
	// The page is blocked, so what the caller last saw stands for how it was.
	a := &action{Browser: b, call: c, tab: t, settling: r.afterwards, before: seen, certain: wire.EffectChanged}
	if err := a.dispatch(); err != nil {
		return nil, err
	}
	if err := devtools.Send(t.session, page.HandleJavaScriptDialog, answer).Err(c); err != nil {
		return nil, err
	}
	if _, err := b.await(c, forever, func() bool { return t.dialog != open }); err != nil {
		return nil, err
	}
	ctx, stop := b.unblocked(c)
	defer stop()
	a.ctx = ctx
	return a.finish(nil)
}
