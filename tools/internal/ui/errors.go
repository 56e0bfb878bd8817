package ui

import "github.com/syl-tools/syl/lib/wire"

// The error codes of surfaces with a screen, beyond those of package wire.
const (
	CodeCovered   wire.Code = "covered"
	CodeDisabled  wire.Code = "disabled"
	CodeUnfocused wire.Code = "unfocused"
	CodeMismatch  wire.Code = "mismatch"
	CodeDialog    wire.Code = "dialog"
)

// ErrModal ends a wait for a text that cannot show until someone answers a dialog.
var ErrModal = &wire.Error{Code: CodeDialog, Message: "a modal dialog waits for an answer"}

// Stale is the error for a screen that is no longer as the caller saw it.
func Stale(format string, args ...any) error {
	return wire.Errorf(wire.CodeStale, format, args...).WithHint("look again, and decide from what is there now")
}
