package pane

import (
	"os"

	"github.com/syl-tools/syl/lib/sys/pty"
)

// terminal is the program's side of the pane's tty. It is never read or written, and stays open for the
// keeper's life. Once tmux has closed it, it has no mode, no queued input and no size.
type terminal struct{ *pty.Terminal }

func openTerminal(path string) (*terminal, error) {
	tty, err := pty.Open(path, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	return &terminal{tty}, nil
}

func (t *terminal) mode() pty.Mode {
	mode, _ := t.Mode()
	return mode
}

func (t *terminal) queued() int {
	n, _ := t.Queued()
	return n
}

func (t *terminal) hasSize(cols, rows int) bool {
	size, _ := t.Size()
	return size == pty.Size{Cols: cols, Rows: rows}
}
