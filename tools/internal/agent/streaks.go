package agent

import (
	"crypto/sha256"
	"encoding/json"
	"strings"

	"github.com/syl-tools/syl/lib/chat"
	"github.com/syl-tools/syl/lib/client"
)

// maxSameLooks is how many looks in a row may show the same before the model must decide.
const maxSameLooks = 3

// streaks notices a model that goes round in circles.
type streaks struct {
	failure  string
	failures int
	seen     map[[sha256.Size]byte]bool
	looks    int
}

// failed returns how many times in a row this call has now failed in this way.
func (s *streaks) failed(call chat.Call, view client.View, ok bool) int {
	_, code, _ := strings.Cut(view.Text, "\nerror ")
	code, _, _ = strings.Cut(code, ":")
	if failure := call.Name + string(without(json.RawMessage(call.Arguments))) + code; ok || failure != s.failure {
		s.failure, s.failures = failure, 0
	}
	if !ok {
		s.failures++
	}
	return s.failures
}

// looked reports whether a look is one too many. It is judged by what it showed, so that watching
// something that changes is never refused.
func (s *streaks) looked(view client.View) (tooMany bool) {
	shown := view.Text
	if _, data, has := strings.Cut(shown, "\n<data"); has || view.Image != nil {
		shown = data // the status has ages and file names
	}
	sum := sha256.Sum256(append([]byte(shown), view.Image...))
	if s.seen == nil {
		s.seen = map[[sha256.Size]byte]bool{}
	}
	if !s.seen[sum] {
		s.seen[sum], s.looks = true, 0
	}
	s.looks++
	return s.looks > maxSameLooks
}

func (s *streaks) acted() { s.seen, s.looks = nil, 0 }
