package navigate

import (
	"fmt"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/browser"
)

// Tabs lists the tabs and popups, oldest first, and waits for none. Those of the user's that the policy
// denies are left out.
var Tabs = browser.Op(tool.Spec{Name: "tabs", Kind: wire.Read, Summary: "List tabs."}, listTabs)

type tabsRequest struct{ browser.OnPage }

// tabInfo is one tab in a list.
type tabInfo struct {
	Tab     int    `json:"tab"`
	Title   string `json:"title"`
	URL     string `json:"url"`
	Current bool   `json:"current,omitempty"`
}

// tabList is the tabs, oldest first.
type tabList struct {
	Text string    `json:"text"`
	Tabs []tabInfo `json:"tabs"`
}

func listTabs(b *browser.Browser, c *tool.Call, _ *tabsRequest) (*tabList, error) {
	listed, err := b.Tabs.List(c)
	if err != nil {
		return &tabList{}, err
	}
	tabs := []tabInfo{}
	var rows []string
	for _, t := range listed {
		info := tabInfo{t.Tab.ID, wire.Shorten(b.Secrets.Mask(t.Title), 100), browser.ShortURL(b.Secrets.Mask(t.URL)), t.Current}
		row := fmt.Sprintf("tab %d %q %s", info.Tab, info.Title, info.URL)
		if t.Current {
			row += " current"
		}
		tabs = append(tabs, info)
		rows = append(rows, row)
	}
	return &tabList{strings.Join(rows, "\n"), tabs}, nil
}
