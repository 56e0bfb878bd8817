package pane

import (
	"slices"
	"strings"
)

// program is what has the pane's keyboard.
type program struct {
	pid  int
	name string
	args []string
}

// family is the name without a version or variant: python3.12 and vim.basic are python and vim.
func (p program) family() string {
	name, _, _ := strings.Cut(p.name, ".")
	return strings.TrimRight(name, "0123456789")
}

// patient reports whether the program is known to take Enter as Enter however soon it follows text.
// Many others, coding agents among them, take a burst for a paste and the Enter for part of it. An
// interpreter counts only at its own prompt: with a script it could be anything.
func (p program) patient() bool {
	switch p.family() {
	case "vi", "vim", "nvim", "nano", "less", "more", "cat", "gdb", "psql", "sqlite":
		return true
	case "sh", "bash", "dash", "zsh", "ksh", "python":
		return !slices.ContainsFunc(p.args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	}
	return false
}

// answers reports whether the program says anything of its own. For one that does not, the echo of
// the input is all there is to wait for.
func (p program) answers() bool { return p.name != "cat" && p.name != "tee" }
