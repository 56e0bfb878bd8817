package pane

import "golang.org/x/sys/unix"

// terminal is the program's side of the pane's tty. It is never read or written,
// and stays open for the keeper's life.
type terminal struct{ fd int }

func openTerminal(path string) (*terminal, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	return &terminal{fd}, err
}

// lineMode is how the kernel treats input.
type lineMode struct {
	// canonical is true if it collects whole lines, and then flush hands over an unfinished one.
	canonical bool
	flush     byte
	echo      bool
}

func (t *terminal) mode() lineMode {
	termios, err := unix.IoctlGetTermios(t.fd, unix.TCGETS)
	if err != nil {
		return lineMode{}
	}
	return lineMode{termios.Lflag&unix.ICANON != 0, termios.Cc[unix.VEOF], termios.Lflag&unix.ECHO != 0}
}

// queued is how many bytes are waiting for the program. In line mode only whole lines count.
func (t *terminal) queued() int {
	n, _ := unix.IoctlGetUint32(t.fd, unix.TIOCINQ)
	return int(n)
}

func (t *terminal) hasSize(cols, rows int) bool {
	size, err := unix.IoctlGetWinsize(t.fd, unix.TIOCGWINSZ)
	return err == nil && int(size.Col) == cols && int(size.Row) == rows
}

func (t *terminal) setSize(cols, rows int) error {
	return unix.IoctlSetWinsize(t.fd, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(cols), Row: uint16(rows)})
}
