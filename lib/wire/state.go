// Package wire is the envelope that every syl tool speaks: results, events and descriptions as
// NDJSON, and the exit codes that follow from them.
package wire

import (
	"errors"
	"fmt"
	"slices"
)

// Version is the "v" of every line and stored record.
const Version = 1

// State says what is proven about a request.
type State string

// The five states of a result.
const (
	Confirmed     State = "confirmed"     // completion is proven
	Failed        State = "failed"        // refusal or non-completion is proven
	Stale         State = "stale"         // the caller's view was out of date; nothing was dispatched
	Cancelled     State = "cancelled"     // stopped before dispatch
	Indeterminate State = "indeterminate" // dispatched, and completion cannot be established
)

// Effect says what an action was seen to do.
type Effect string

// The effects of an action.
const (
	EffectVerified Effect = "verified" // read back
	EffectChanged  Effect = "changed"  // something visibly changed
	EffectNone     Effect = "none"     // nothing did
	EffectUnknown  Effect = "unknown"
)

// Kind decides which guards an op passes.
type Kind string

// The kinds of op.
const (
	Read    Kind = "read"
	Action  Kind = "action"
	Control Kind = "control" // never refused by a halt or a taint
)

// Code names a cause. Tools may add codes of their own to the shared ones.
type Code string

// The shared error codes.
const (
	CodeInvalid          Code = "invalid"
	CodeNotFound         Code = "not_found"
	CodeAmbiguous        Code = "ambiguous"
	CodeUnavailable      Code = "unavailable"
	CodeDenied           Code = "denied"
	CodeApprovalRequired Code = "approval_required"
	CodeBusy             Code = "busy"
	CodeHalted           Code = "halted"
	CodeTainted          Code = "tainted"
	CodeTimeout          Code = "timeout"
	CodeExitStatus       Code = "exit_status"
	CodeTooLarge         Code = "too_large"
	CodeStale            Code = "stale"
	CodeCancelled        Code = "cancelled"
	CodeNoEffect         Code = "no_effect"
	CodeNeedsPerson      Code = "needs_person"    // exits 2
	CodeConnectionLost   Code = "connection_lost" // it ended before its answer
	CodeRefused          Code = "refused"         // the other machine answered no
)

// Exit codes.
const (
	ExitConfirmed     = 0
	ExitFailed        = 1
	ExitNeedsPerson   = 2
	ExitUsage         = 64
	ExitIndeterminate = 125
	ExitCancelled     = 130
)

// Worst returns the exit code that a parent of both children exits with.
func Worst(a, b int) int {
	order := []int{ExitConfirmed, ExitFailed, ExitUsage, ExitNeedsPerson, ExitCancelled, ExitIndeterminate}
	if slices.Index(order, b) > slices.Index(order, a) {
		return b
	}
	return a
}

// Error is why a result is not confirmed, and what to do about it.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	// Usage marks a bad command line, so that a pipeline which passes the result on also exits 64.
	Usage bool `json:"usage,omitempty"`
}

// Errorf returns an Error with a formatted message.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// WithHint returns a copy of e that says what to do next.
func (e *Error) WithHint(format string, args ...any) *Error {
	hinted := *e
	hinted.Hint = fmt.Sprintf(format, args...)
	return &hinted
}

func (e *Error) Error() string { return e.Message }

// HasCode reports whether there is an error, and [AsError] gives it that code.
func HasCode(err error, code Code) bool { return err != nil && AsError(err).Code == code }

// AsError returns the code and hint of the Error in err's chain, or CodeUnavailable without one,
// with the message of the whole chain.
func AsError(err error) *Error {
	out := Error{Code: CodeUnavailable}
	if coded, ok := errors.AsType[*Error](err); ok {
		out = *coded
	}
	out.Message = err.Error()
	return &out
}
