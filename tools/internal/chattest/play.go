package chattest

import (
	"encoding/json"
	"sync/atomic"
	"testing"

	"github.com/syl-tools/syl/lib/chat"
)

// Play serves a model that makes some calls in turn and then says that it is done, and a verifier that
// agrees and quotes proof. Pictures counts those that the model was shown.
func Play(t *testing.T, proof string, calls ...chat.Call) (_ *Server, pictures *atomic.Int64) {
	pictures = new(atomic.Int64)
	quoted, _ := json.Marshal(proof)
	return Serve(t, Anthropic, func(request chat.Request) Turn {
		if request.Tools[0].Name == "verdict" {
			return Turn{Calls: []chat.Call{{Name: "verdict", Arguments: `{"complete":true,"quotes":[` + string(quoted) + `]}`}}}
		}
		next := chat.Call{Name: "done", Arguments: `{"summary":"Done.","evidence":"the last result"}`}
		if pictures.Add(int64(len(request.Messages[len(request.Messages)-1].Images))); len(calls) > 0 {
			next, calls = calls[0], calls[1:]
		}
		return Turn{Calls: []chat.Call{next}}
	}), pictures
}
