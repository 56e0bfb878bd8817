package main

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"

	"github.com/syl-tools/syl/lib/tool"
)

// drainWait bounds the reading after a command has ended: a daemon that it started may hold its output open.
const drainWait = 250 * time.Millisecond

// streams are the two ends of a command's input and output.
type streams struct {
	stdout, stderr tool.Output
	limit          int
	terminal       bool
	ours, theirs   []*os.File
	reading        sync.WaitGroup
}

func connect(cmd *exec.Cmd, r *request, limit int) (*streams, error) {
	s := &streams{stdout: tool.NewOutput(limit), stderr: tool.NewOutput(limit), limit: limit, terminal: r.PTY}
	attach := s.attachPipes
	if r.PTY {
		attach = s.attachTerminal
	}
	if err := attach(cmd, r.Stdin); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// attachPipes puts the command in a session without a terminal, where a password prompt fails at once
// instead of stopping it, and where it cannot type an answer to an approval question.
func (s *streams) attachPipes(cmd *exec.Cmd, input string) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	for stream, output := range map[*io.Writer]tool.Output{&cmd.Stdout: s.stdout, &cmd.Stderr: s.stderr} {
		ours, theirs, err := os.Pipe()
		if err != nil {
			return err
		}
		*stream = theirs
		s.read(ours, theirs, output)
	}
	if input == "" {
		return nil
	}
	theirs, ours, err := os.Pipe()
	if err != nil {
		return err
	}
	cmd.Stdin, s.ours, s.theirs = theirs, append(s.ours, ours), append(s.theirs, theirs)
	go func() {
		_, _ = ours.WriteString(input) // a command need not read its input
		_ = ours.Close()
	}()
	return nil
}

func (s *streams) attachTerminal(cmd *exec.Cmd, input string) error {
	blocking, theirs, err := pty.Open()
	if err != nil {
		return err
	}
	defer blocking.Close()
	// pty leaves its file blocking, where deadlines do not work, so a copy of it is polled instead.
	fd, _, errno := syscall.Syscall(syscall.SYS_FCNTL, blocking.Fd(), syscall.F_DUPFD_CLOEXEC, 0)
	if errno != 0 {
		_ = theirs.Close()
		return errno
	}
	_ = syscall.SetNonblock(int(fd), true)
	ours := os.NewFile(fd, "pty")
	s.read(ours, theirs, s.stdout)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirs, theirs, theirs
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	// Ctrl-D is a terminal's end of input. After an unfinished line, the first one only sends that line.
	if input != "" && !strings.HasSuffix(input, "\n") {
		input += "\x04"
	}
	go func() { _, _ = ours.WriteString(input + "\x04") }()
	return pty.Setsize(theirs, &pty.Winsize{Cols: 120, Rows: 40})
}

func (s *streams) read(ours, theirs *os.File, into tool.Output) {
	s.ours, s.theirs = append(s.ours, ours), append(s.theirs, theirs)
	s.reading.Go(func() { _, _ = io.Copy(into, ours) })
}

// started closes the command's ends here, so that its exit ends the reading.
func (s *streams) started() { closeAll(s.theirs) }

func (s *streams) collect() tool.Streams {
	giveUp := time.AfterFunc(drainWait, func() {
		for _, f := range s.ours {
			_ = f.SetReadDeadline(time.Now().Add(drainWait))
		}
	})
	defer giveUp.Stop()
	s.reading.Wait()
	out := tool.Bound(s.stdout, s.stderr, s.limit)
	if s.terminal {
		out.Stdout = strings.ReplaceAll(out.Stdout, "\r\n", "\n")
	}
	return out
}

func (s *streams) close() { closeAll(append(s.theirs, s.ours...)) }

func closeAll(files []*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}
