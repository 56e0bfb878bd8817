package agent

import (
	"crypto/sha256"
	"encoding/json"

	"github.com/syl-tools/syl/lib/chat"
	"github.com/syl-tools/syl/lib/client"
	"github.com/syl-tools/syl/tools/internal/agent/jsonargs"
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
func (s *streaks) failed(call chat.Call, answer reply) int {
	failure := call.Name + string(jsonargs.Without(json.RawMessage(call.Arguments))) + answer.code
	if !answer.failed || failure != s.failure {
		s.failure, s.failures = failure, 0
	}
	if answer.failed {
		s.failures++
	}
	return s.failures
}

// looked reports whether a look is one too many. It is judged by what it showed, so that watching
// something that changes is never refused.
func (s *streaks) looked(view client.View) (tooMany bool) {
	shown := view.Text
	if data := client.DataOf(shown); data != "" || view.Image != nil {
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
