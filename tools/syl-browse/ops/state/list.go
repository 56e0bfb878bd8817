package state

import (
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/browser"
)

// List asks each session's keeper for its facts, and waits for no page.
var List = tool.Local(tool.Spec{Name: "list", Kind: wire.Read, Sessionless: true, Operator: true, Summary: "List browser sessions."}, list)

type listing struct {
	Sessions []tool.Listed[browser.Facts] `json:"sessions"`
}

func list(c *tool.Call, _ *tool.None) (*listing, error) {
	sessions, err := tool.Sessions[browser.Facts](c, browser.FactsSpec)
	return &listing{sessions}, err
}
