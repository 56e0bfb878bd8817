package ops

import (
	"reflect"

	"github.com/syl-tools/syl/lib/internal/keeper"
	"github.com/syl-tools/syl/lib/wire"
)

// Common holds the fields that any op may have, and that no driver acts on. The first [Framing] are on every
// line; which of the others an op has depends on its Spec.
type Common struct {
	ID wire.ID `json:"id"`
	Op string  `json:"op"`
	V  int     `json:"v" max:"1"`
	// Indirect is set by syl-mcp on a request that the client did not approve by its own name.
	Indirect bool `json:"indirect"`
	// Traceparent is the W3C context of the front end's span.
	Traceparent string `json:"traceparent"`

	Session      string        `json:"session,omitempty" help:"Session name"`
	Surface      string        `json:"surface,omitempty" syl:"rare" help:"The kind of session"`
	Obs          string        `json:"obs,omitempty" syl:"rare" help:"Refuse as stale if the session was acted on after this observation"`
	ExpectChange bool          `json:"expect_change,omitempty" syl:"rare" help:"Fail if nothing visibly changes"`
	OneShot      string        `json:"one_shot,omitempty" syl:"rare" help:"A label for what must not happen twice, such as a payment"`
	Keep         bool          `json:"keep,omitempty" syl:"rare" help:"Leave the session open when the stream ends"`
	Out          string        `json:"out,omitempty" syl:"rare,path" help:"Keep the picture in this file"`
	Inline       bool          `json:"inline,omitempty" syl:"rare" help:"Also give the picture as image_base64"`
	Timeout      wire.Duration `json:"timeout,omitempty" help:"Give up after this long"`
	MaxText      int           `json:"max_text,omitempty" syl:"rare" min:"256" max:"8388608" help:"Most bytes of text to return (12288)"`
}

// Framing is how many of Common's fields belong to the line rather than to the op.
const Framing = 5

// Request is one decoded line. With Err set it holds only what could be read, to label the refusal.
type Request struct {
	Common
	// Def is the definition of the op that the line names, or nil if there is none.
	Def *Op
	// Value points to the op's request struct.
	Value reflect.Value
	Err   error
	// OwnSession is true if the request named no session, or that of SYL_SESSION.
	OwnSession bool
}

// Key names the request's session.
func (r *Request) Key() keeper.Key { return keeper.Key{Surface: r.Surface, Name: r.Session} }

// Validator is a request struct with rules that its tags cannot state.
type Validator interface{ Validate() error }

// SessionNamer is a request struct whose own fields name its session.
type SessionNamer interface{ SessionName() string }
