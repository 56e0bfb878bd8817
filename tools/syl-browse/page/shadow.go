package page

import (
	"context"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

// adoptClosedRoots hands the script the closed shadow roots of the elements that it suspects, and
// reports whether there were any. Deep serialization shows them for a whole list in one round trip.
func (d *Document) adoptClosedRoots(ctx context.Context) (bool, error) {
	const group = "roots"
	defer devtools.Send(d.Session, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: group})
	params := d.invocation("suspected")
	params.ObjectGroup = group
	params.SerializationOptions = &runtime.SerializationOptions{
		Serialization: runtime.SerializationOptionsSerializationDeep, AdditionalParameters: []byte(`{"maxNodeDepth":0,"includeShadowTree":"all"}`),
	}
	list, err := d.send(params).object(ctx)
	if err != nil || list.DeepSerializedValue == nil {
		return false, err
	}
	var hosts []struct {
		Value struct {
			Root struct {
				Value struct {
					Node cdp.BackendNodeID `json:"backendNodeId"`
				} `json:"value"`
			} `json:"shadowRoot"`
		} `json:"value"`
	}
	if err := devtools.Decode(list.DeepSerializedValue.Value, &hosts); err != nil {
		return false, err
	}
	var resolving []devtools.Pending[dom.ResolveNodeResult]
	for _, host := range hosts {
		if root := host.Value.Root.Value.Node; root != 0 {
			resolving = append(resolving, devtools.Send(d.Session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: root, ExecutionContextID: d.context, ObjectGroup: group}))
		}
	}
	var roots []any
	for _, pending := range resolving {
		if resolved, err := pending.Wait(ctx); err == nil {
			roots = append(roots, resolved.Object.ObjectID)
		}
	}
	if len(roots) == 0 {
		return false, nil
	}
	return true, d.Call("adopt", roots...).Into(ctx, nil)
}
