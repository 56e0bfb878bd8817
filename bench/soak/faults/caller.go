package faults

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/wire"
)

// slack is how long after its timeout a call may return. A caller gives a silent keeper three seconds of it.
const slack = 5 * time.Second

// unheeded is the id of a request whose result is passed over.
const unheeded = "unheeded"

// caller is a running tool that takes requests as a stream.
type caller struct {
	cmd     *exec.Cmd
	in      io.WriteCloser
	answers chan answer
	exited  chan struct{}
}

// answer is a result, and when it came. Its State is empty if the caller ended without one.
type answer struct {
	wire.Result
	at time.Time
}

func (a answer) String() string {
	switch {
	case a.State == "":
		return "no result"
	case a.Error == nil:
		return string(a.State)
	}
	return fmt.Sprintf("%s (dispatched %t, %s: %s)", a.State, a.WasDispatched(), a.Error.Code, wire.Shorten(a.Error.Message, 300))
}

// startCaller starts a tool in the workspace, which writes to the ledger's run of that name.
func startCaller(tool, run string) (*caller, error) {
	cmd := exec.Command(binDir+"/"+tool, "--yes")
	cmd.Dir, cmd.Stderr = workspace.folder(), os.Stderr
	cmd.Env = append(cmd.Environ(), "SYL_RUN="+run)
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	c := &caller{cmd, in, make(chan answer, 1), make(chan struct{})}
	go func() {
		lines := bufio.NewReader(out)
		for line, err := lines.ReadBytes('\n'); err == nil; line, err = lines.ReadBytes('\n') {
			var result wire.Result
			if json.Unmarshal(line, &result) == nil && result.ID.String() != unheeded { // or it is an event
				c.answers <- answer{result, time.Now()}
			}
		}
		close(c.answers)
		_ = cmd.Wait()
		close(c.exited)
	}()
	return c, nil
}

// with adds a field to a request.
func with(request, field string, value any) string {
	encoded, _ := json.Marshal(value)
	return fmt.Sprintf("%s,%q:%s}", strings.TrimSuffix(request, "}"), field, encoded)
}

func (c *caller) send(request string, timeout time.Duration) {
	_, _ = fmt.Fprintln(c.in, with(request, "timeout", timeout.String())) // a dead caller shows as one without a result
}

// await returns the next answer. A caller that has given none by the deadline hangs, and is killed.
func (c *caller) await(deadline time.Time) (a answer, hung bool) {
	select {
	case a = <-c.answers:
		return a, a.at.After(deadline)
	case <-time.After(time.Until(deadline)):
		_ = c.cmd.Process.Kill()
		return <-c.answers, true
	}
}

// end ends the stream, and reports whether the caller had to be killed.
func (c *caller) end() (hung bool) {
	_ = c.in.Close()
	select {
	case <-c.exited:
		return false
	case <-time.After(2 * slack):
		_ = c.cmd.Process.Kill()
		return true
	}
}

func (c *caller) alive() bool {
	if c == nil {
		return false
	}
	_, alive := inspect(c.cmd.Process.Pid)
	return alive
}
