package state

import (
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/browser"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
	"github.com/syl-tools/syl/tools/syl-browse/network"
	"github.com/syl-tools/syl/tools/syl-browse/page"
)

// LoadState first checks the whole file. It adds its cookies and local storage to the session, and asks no
// server. Pages see them when they next load.
var LoadState = browser.Op(tool.Spec{Name: "load_state", Kind: wire.Action, Operator: true, Summary: "Add the cookies and local storage of a file."}, loadState)

func loadState(b *browser.Browser, c *tool.Call, r *stateRequest) (*browser.Shown, error) {
	saved, err := readFile(r.Path)
	if err != nil {
		return nil, err
	}
	if err := c.Dispatch(); err != nil {
		return nil, err
	}
	if err := b.SetCookies(c, saved.Cookies); devtools.Refused(err) {
		return nil, tool.Proven(wire.Errorf(wire.CodeInvalid, "%s has a cookie that the browser does not take", r.Path))
	} else if err != nil {
		return nil, err
	}
	var origins []string
	for _, s := range saved.Origins {
		origins = append(origins, network.Origin(s.Origin))
	}
	if len(origins) > 0 {
		store := func(i int, d *page.Document) error { return d.Call("store", saved.Origins[i].Items).Into(c, nil) }
		if err := b.Tabs.VisitOffline(c, origins, store); err != nil {
			return nil, err
		}
	}
	return &browser.Shown{Effect: wire.EffectChanged}, nil
}
