// Command syl-connect makes the HTTP calls that the operator's manifests grant, and no others.
package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

func main() {
	connectors, broken := load()
	t := tool.Tool{
		Name: "connect", Summary: "HTTP calls that a manifest grants", Prefix: "connect_",
		Check: func() error { return broken },
	}
	var names []string
	for _, con := range connectors {
		names = append(names, con.name)
		for _, call := range con.calls {
			t.Ops = append(t.Ops, call.op())
		}
	}
	t.Ops = append(t.Ops,
		tool.Local(tool.Spec{
			Name: "list", Kind: wire.Read, Operator: true, Example: "syl-connect list\nsyl-connect tracker-list-issues --project syl",
			Summary: "Check the manifests in the config folder's connectors/, and list their calls. Each is an op, CONNECTOR-CALL.",
		}, func(*tool.Call, *tool.None) (*listResult, error) { return list(connectors), broken }),
		tool.Declared(tool.Spec{
			Name: "reconcile", Kind: wire.Control, Reconciles: true, Operator: len(names) == 0,
			Summary: "Let a connector write again after a doubt, and show what was in doubt. First read whether it happened.",
		}, []tool.Param{{Name: "connector", Type: "string", Required: true, Positional: true, Help: "The connector's name"}},
			func(_ *tool.Call, args tool.Args) (tool.Risk, error) {
				name := strings.ToLower(text(args["connector"]))
				if !slices.Contains(names, name) {
					return tool.Risk{}, wire.Errorf(wire.CodeNotFound, "there is no connector %.60q", name)
				}
				return tool.Risk{Resource: resource(name)}, nil
			}, reconcile))
	tool.Main(t)
}

func resource(connector string) string { return "connector:" + connector }

type reconciled struct {
	Cleared []tool.Doubt `json:"cleared"`
}

func reconcile(c *tool.Call, _ tool.Args) (*reconciled, error) { return &reconciled{c.Doubts()}, nil }

type listResult struct {
	Text string `json:"text"`
}

func list(connectors []*connector) *listResult {
	var result listResult
	for _, con := range connectors {
		for _, call := range con.calls {
			result.Text += fmt.Sprintf("%s  %s %s%s\n", strings.ReplaceAll(call.name, "_", "-"), call.Method, con.base, call.Path)
		}
	}
	return &result
}
