package desktop

import (
	"encoding/json"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

// Op is an op that another tool offers, and syl-desktop's keeper carries out.
type Op[Req, Res any] struct {
	spec tool.Spec
	body func(*Session, *tool.Call, *Req) (*Res, error)
}

// NewOp defines an Op. Its body runs in the keeper.
func NewOp[Req, Res any](spec tool.Spec, body func(*Session, *tool.Call, *Req) (*Res, error)) Op[Req, Res] {
	return Op[Req, Res]{spec, body}
}

// inner is the op as the keeper knows it. The prefix keeps it apart from syl-desktop's own.
func (o Op[Req, Res]) inner() tool.Spec {
	return tool.Spec{Name: "for_" + o.spec.Name, Kind: o.spec.Kind, Internal: true}
}

// Ask has the keeper carry the op out.
func (o Op[Req, Res]) Ask(c *tool.Call, request *Req) (result *Res, err error) {
	err = c.Ask(o.inner(), request, &result)
	return result, err
}

// Forward defines the op for the tool that offers it, and passes the keeper's result on unread.
func (o Op[Req, Res]) Forward() tool.Op {
	return tool.Local(o.spec, func(c *tool.Call, request *Req) (result *json.RawMessage, err error) {
		err = c.Ask(o.inner(), request, &result)
		return result, err
	})
}

// Serve defines the op for the keeper.
func (o Op[Req, Res]) Serve() tool.Op { return Own(o.inner(), o.body) }

// Own defines an op that syl-desktop both offers and carries out.
func Own[Req, Res any](spec tool.Spec, body func(*Session, *tool.Call, *Req) (*Res, error)) tool.Op {
	return tool.Kept(spec, whenRunning(spec.Kind, body))
}

// whenRunning makes an op refuse a desktop that is still starting, and puts it under the rules of the real one.
func whenRunning[Req, Res any](kind wire.Kind, op func(*Session, *tool.Call, *Req) (*Res, error)) func(*Session, *tool.Call, *Req) (*Res, error) {
	return func(d *Session, c *tool.Call, r *Req) (*Res, error) {
		if !d.up.Load() {
			return nil, ErrStarting
		}
		if d.OnReal() {
			done, err := d.enterReal(c, kind, r)
			defer done()
			if err != nil {
				return nil, err
			}
		}
		return op(d, c, r)
	}
}
