package state

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/browser"
	"github.com/syl-tools/syl/tools/syl-browse/network"
	"github.com/syl-tools/syl/tools/syl-browse/page"
)

// SaveState first checks that the logins are not borrowed. It writes every cookie, and the local storage of the
// pages that are open, as they are now.
var SaveState = browser.Op(tool.Spec{Name: "save_state", Kind: wire.Action, Operator: true, Summary: "Write cookies and local storage to a file."}, saveState)

func saveState(b *browser.Browser, c *tool.Call, r *stateRequest) (_ *browser.Shown, err error) {
	if err := b.CheckExport(); err != nil {
		return nil, err
	}
	ctx, stop := b.Tabs.UntilDialog(c)
	defer stop()
	// The look puts the script into every frame.
	if _, err := b.Tabs.Look(ctx, page.Detail{}); err != nil {
		return nil, err
	}
	saved := file{V: wire.Version, Origins: []localStorage{}}
	for _, d := range b.Pages.Documents() {
		var s localStorage
		if err := d.Call("storage").Into(ctx, &s); err != nil && !errors.Is(err, page.ErrGone) {
			return nil, err
		}
		known := slices.ContainsFunc(saved.Origins, func(other localStorage) bool { return other.Origin == s.Origin })
		if len(s.Items) > 0 && network.IsWeb(s.Origin) && !known {
			saved.Origins = append(saved.Origins, s)
		}
	}
	if saved.Cookies, err = b.Cookies(ctx); err != nil {
		return nil, err
	}
	data, err := json.MarshalIndent(saved, "", " ")
	if err != nil {
		return nil, err
	}
	return browser.SaveFile(c, r.Path, append(data, '\n'))
}
