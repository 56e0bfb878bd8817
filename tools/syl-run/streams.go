package main

import (
	"cmp"
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/syl-tools/syl/lib/sys/pty"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/tools/internal/hostcmd"
)

// drainWait bounds the reading after a command has ended: a daemon that it started may hold its output open.
const drainWait = 250 * time.Millisecond

// streams are the two ends of a command's input and output.
type streams struct {
	stdout, stderr tool.Output
	limit          int
	terminal       bool
	// theirs are the command's stdin, stdout and stderr.
	theirs  [3]*os.File
	ours    []*os.File
	reading sync.WaitGroup
	// unfinished gets each output that something still had open when the reading was given up.
	unfinished chan *os.File
}

func connect(r *request, limit int) (*streams, error) {
	s := &streams{stdout: tool.NewOutput(limit), stderr: tool.NewOutput(limit), limit: limit, terminal: r.PTY, unfinished: make(chan *os.File, 2)}
	s.stdout = s.stdout.From(cmp.Or(r.Shell, hostcmd.Line(nil, r.Argv)))
	attach := s.attachPipes
	if r.PTY {
		attach = s.attachTerminal
	}
	if err := attach(r.Stdin); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *streams) attachPipes(input string) (err error) {
	for i, output := range []tool.Output{s.stdout, s.stderr} {
		var ours *os.File
		if ours, s.theirs[1+i], err = os.Pipe(); err != nil {
			return err
		}
		s.read(ours, output)
	}
	if input == "" {
		s.theirs[0], err = os.Open(os.DevNull)
		return err
	}
	var ours *os.File
	if s.theirs[0], ours, err = os.Pipe(); err != nil {
		return err
	}
	s.ours = append(s.ours, ours)
	go func() {
		_, _ = ours.WriteString(input) // a command need not read its input
		_ = ours.Close()
	}()
	return nil
}

func (s *streams) attachTerminal(input string) error {
	ours, theirs, err := pty.New(pty.Size{Cols: 120, Rows: 40})
	if err != nil {
		return err
	}
	s.read(ours, s.stdout)
	s.theirs = [3]*os.File{theirs, theirs, theirs}
	// Ctrl-D is a terminal's end of input. After an unfinished line, the first one only sends that line.
	if input != "" && !strings.HasSuffix(input, "\n") {
		input += "\x04"
	}
	go func() { _, _ = ours.WriteString(input + "\x04") }()
	return nil
}

func (s *streams) read(ours *os.File, into tool.Output) {
	s.ours = append(s.ours, ours)
	s.reading.Go(func() {
		if _, err := io.Copy(into, ours); errors.Is(err, os.ErrDeadlineExceeded) {
			s.unfinished <- ours
		}
	})
}

// stillOpen returns, after collect, the outputs that a background job can still write to.
func (s *streams) stillOpen() (open []*os.File) {
	for len(s.unfinished) > 0 {
		open = append(open, <-s.unfinished)
	}
	return open
}

// started closes the command's ends here, so that its exit ends the reading.
func (s *streams) started() { closeAll(s.theirs[:]) }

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

func (s *streams) close() { closeAll(append(s.theirs[:], s.ours...)) }

func closeAll(files []*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}
