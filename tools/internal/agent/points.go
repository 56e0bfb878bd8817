package agent

import (
	"encoding/json"
	"math"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/chat"
	"github.com/syl-tools/syl/lib/client"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/agent/jsonargs"
)

// toPixels converts the points of a model that counts in thousandths of a session's last picture. It is for
// the model's own arguments: a point that a find has given is in pixels already.
func (r *run) toPixels(op *client.Op, args json.RawMessage) (_ json.RawMessage, err error) {
	if r.setup.Coordinates != chat.Thousandths || !r.setup.Vision || op == nil || !op.Has("obs") {
		return args, nil
	}
	s := r.screenOf(op, args)
	args = jsonargs.Rewrite(args, func(key string, value, _ gjson.Result) json.RawMessage {
		side, isAxis := map[string]float64{"x": s.width, "y": s.height}[key[strings.LastIndexByte(key, '_')+1:]]
		if !isAxis || value.Type != gjson.Number {
			return nil
		}
		if side == 0 {
			err = wire.Errorf(wire.CodeInvalid, "x and y are thousandths of a picture, and there is none of this session").WithHint("take one first")
		}
		pixel := math.Round(value.Num * side / 1000)
		if value.Num <= 1000 {
			pixel = min(pixel, side-1)
		}
		return jsonargs.Encode(pixel)
	})
	return args, err
}
