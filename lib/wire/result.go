package wire

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/internal/jsonobj"
)

// Result answers one request. On the wire it is one flat object: the envelope below, and beside it
// the op's own Fields.
type Result struct {
	V          int     `json:"v"`
	ID         ID      `json:"id,omitempty"`
	Tool       string  `json:"tool"`
	Op         string  `json:"op,omitempty"`
	Surface    string  `json:"surface,omitempty"`
	Session    string  `json:"session,omitempty"`
	State      State   `json:"state"`
	Dispatched *bool   `json:"dispatched,omitempty"` // absent from reads
	Effect     Effect  `json:"effect,omitempty"`
	Obs        string  `json:"obs,omitempty"`
	Error      *Error  `json:"error,omitempty"`
	Cleanup    *Error  `json:"cleanup_error,omitempty"`
	Text       string  `json:"text,omitempty"`
	MS         float64 `json:"ms"`
	// Elements describes the refs that the result mentions. Only syl-agent is given it, and no View has it. It is
	// nil if the tool does not say, and empty if there are none.
	Elements []Element `json:"shown_elements,omitzero"`
	// Fields is a JSON object of the op's own fields, or empty.
	Fields json.RawMessage `json:"-"`
}

// Element is what a ref stands for.
type Element struct {
	Ref  string `json:"ref"`
	Role string `json:"role,omitempty"`
	Name string `json:"name,omitempty"`
	// Password marks a field that its app declares to be for one, and Masked a field whose value is not shown.
	Password bool `json:"password,omitempty"`
	Masked   bool `json:"masked,omitempty"`
	Focused  bool `json:"focused,omitempty"`
}

type envelope Result

var envelopeKeys = map[string]bool{
	"v": true, "id": true, "tool": true, "op": true, "surface": true, "session": true, "state": true,
	"dispatched": true, "effect": true, "obs": true, "error": true, "cleanup_error": true, "text": true, "ms": true,
	"shown_elements": true,
}

// WasDispatched reports whether the moment of dispatch had passed.
func (r Result) WasDispatched() bool { return r.Dispatched != nil && *r.Dispatched }

// Failure is the code of the error, or "" if there is none.
func (r Result) Failure() string {
	if r.Error == nil {
		return ""
	}
	return string(r.Error.Code)
}

// Decode fills v from the op's own fields.
func (r Result) Decode(v any) error {
	if len(r.Fields) == 0 {
		return nil
	}
	return json.Unmarshal(r.Fields, v)
}

// ExitCode is the code that a process exits with when r is its only result.
func (r Result) ExitCode() int {
	switch {
	case r.State == Confirmed:
		return ExitConfirmed
	case r.State == Indeterminate:
		return ExitIndeterminate
	case r.State == Cancelled:
		return ExitCancelled
	case r.Error != nil && r.Error.Usage:
		return ExitUsage
	case r.Error != nil && r.Error.Code == CodeNeedsPerson:
		return ExitNeedsPerson
	}
	return ExitFailed
}

// MarshalJSON writes the flat object.
func (r Result) MarshalJSON() ([]byte, error) {
	line, err := Marshal(envelope(r))
	if err != nil {
		return nil, err
	}
	return jsonobj.Merge(line, r.Fields), nil
}

// UnmarshalJSON reads the flat object, keeping whatever is not envelope in Fields.
func (r *Result) UnmarshalJSON(line []byte) error {
	if err := json.Unmarshal(line, (*envelope)(r)); err != nil {
		return err
	}
	switch r.State {
	case Confirmed, Failed, Stale, Cancelled, Indeterminate:
	default:
		return errors.New("the line has no valid state")
	}
	r.Fields = jsonobj.Filter(line, func(key string, _ gjson.Result) bool { return !envelopeKeys[key] })
	return nil
}

// ID is a request's id, kept as the caller wrote it: a JSON string or number.
type ID string

// String returns the id without quotes.
func (id ID) String() string { return gjson.Parse(string(id)).String() }

// MarshalJSON writes the id as it came.
func (id ID) MarshalJSON() ([]byte, error) { return []byte(id), nil }

// UnmarshalJSON accepts a string or a number.
func (id *ID) UnmarshalJSON(raw []byte) error {
	switch gjson.ParseBytes(raw).Type {
	case gjson.String, gjson.Number:
		*id = ID(raw)
	case gjson.Null:
	default:
		return errors.New("an id is a string or a number")
	}
	return nil
}

// Event is a line that may come before a request's result.
type Event struct {
	V     int    `json:"v"`
	Event string `json:"event"`
	ID    ID     `json:"id,omitempty"`
	Tool  string `json:"tool,omitempty"`
	Op    string `json:"op,omitempty"`
	Text  string `json:"text,omitempty"`
}

// EventApproval is the event of an [Approval].
const EventApproval = "approval"

// Approval asks a front end whether one request may go ahead. Text is the whole question, safe to
// print on a terminal. The answer is {"op":"approve","nonce":…} or {"op":"deny","nonce":…}.
type Approval struct {
	Event
	Nonce    string   `json:"nonce"`
	Command  string   `json:"command,omitempty"`
	Class    string   `json:"class,omitempty"`
	Reasons  []string `json:"reasons,omitempty"`
	Rollback string   `json:"rollback,omitempty"`
	// Repeat marks a question about doing a one-shot action again.
	Repeat bool `json:"repeat,omitempty"`
	// Lasts is true if a yes holds for the rest of the task, so that the person may answer Once instead.
	Lasts bool `json:"lasts,omitempty"`
}

// Answer is a person's to an Approval.
type Answer int

// The answers. Once is a yes that does not last.
const (
	No Answer = iota
	Yes
	Once
)

// Marshal is json.Marshal without the HTML escapes, which cost a model tokens.
func Marshal(v any) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		return nil, err
	}
	return buf.Bytes()[:buf.Len()-1], nil
}
