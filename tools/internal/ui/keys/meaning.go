package keys

import (
	"slices"
	"strings"
)

// SystemShortcut says what a chord means to the desktop rather than to the text in a window, or returns "".
func (c Chord) SystemShortcut() string {
	key, ctrl, alt := c[len(c)-1], slices.Contains(c, Ctrl), slices.Contains(c, Alt)
	switch {
	case slices.Contains(c, Super):
		return "keys with Super are the desktop's shortcuts"
	case ctrl && alt:
		return "keys with Ctrl+Alt are the desktop's shortcuts"
	case key.Symbol == "F4" && (alt || ctrl), ctrl && (key.Char == 'q' || key.Char == 'w'):
		return "those keys close a window"
	case key.Symbol == "Print", ctrl && key.Symbol == "Escape",
		alt && (strings.HasPrefix(key.Symbol, "F") || key.Char == '`' || slices.Contains([]string{"Tab", "Escape", "space"}, key.Symbol)):
		return "those keys are a shortcut of the desktop's"
	}
	return ""
}

// RunsLine reports whether a chord can make a shell run a line: by ending it, or by pasting one.
func (c Chord) RunsLine() bool {
	key := c[len(c)-1]
	return key.Symbol == "Return" || key.Symbol == "KP_Enter" || (key.Symbol == "Insert" && slices.Contains(c, Shift)) ||
		(slices.Contains(c, Ctrl) && key.Char != 0 && strings.ContainsRune("jmovdx", key.Char))
}
