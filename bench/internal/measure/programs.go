package measure

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"

	"github.com/syl-tools/syl/lib/wire"
)

// Run runs a program to its end, and returns its output.
func Run(name string, args ...string) (string, error) {
	cmd := exec.Command(name, args...)
	out, err := cmd.Output()
	if meter.bytes.Add(int64(len(out))); cmd.ProcessState != nil {
		meter.resident(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10)
	}
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s %q: %w: %s%s", name, args, err, out, failed.Stderr)
	}
	return string(out), err
}

// Stream is a running program that answers lines with lines.
type Stream struct {
	Cmd *exec.Cmd
	In  io.WriteCloser
	Out *bufio.Reader
}

// Start starts a stream.
func Start(name string, args ...string) (*Stream, error) {
	cmd := exec.Command(name, args...)
	cmd.Stderr = os.Stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	return &Stream{cmd, in, bufio.NewReaderSize(metered{out, cmd}, 1<<20)}, cmd.Start()
}

// Do sends a syl request, whose result must be confirmed.
func (s *Stream) Do(request string) (result wire.Result, err error) {
	if _, err := io.WriteString(s.In, request+"\n"); err != nil {
		return result, err
	}
	for {
		line, err := s.Out.ReadBytes('\n')
		if err != nil {
			return result, err
		}
		if json.Unmarshal(line, &result) != nil {
			continue // an event
		}
		if result.State != wire.Confirmed {
			return result, fmt.Errorf("%.200s: %s", request, line)
		}
		return result, nil
	}
}

// Close ends the stream, and so the sessions that it opened.
func (s *Stream) Close() error { return errors.Join(s.In.Close(), s.Cmd.Wait()) }
