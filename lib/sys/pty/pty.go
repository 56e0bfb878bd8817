// Package pty creates pseudo-terminals, inspects those of other programs, and reads from the user's own.
package pty

import (
	"os"

	"golang.org/x/term"
)

// IsTerminal reports whether a reader or writer is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Size is a terminal's, in cells.
type Size struct{ Cols, Rows int }

// Mode is how the kernel treats a terminal's input and output.
type Mode struct {
	// Canonical is true if input is collected into whole lines. The byte EOF then hands over an unfinished one.
	Canonical bool
	EOF       byte
	Echo      bool
	// RawOutput is true if output passes through unchanged.
	RawOutput bool
}

// Terminal is the program's side of another program's terminal.
type Terminal struct{ *os.File }
