package vm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/guest"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

const (
	// maxConsole is how much output is kept, at least.
	maxConsole = 1 << 20
	// maxSent is a little under what a Linux terminal keeps of one line.
	maxSent = 4000
)

// console keeps what the serial port says. It must always be read, or QEMU would stall the guest's writes.
type console struct {
	opening sync.Mutex
	mu      sync.Mutex
	port    io.ReadWriteCloser
	used    bool
	// output ends at total, and what is before shown has been returned.
	output       []byte
	total, shown int
}

func (k *console) current() io.ReadWriteCloser {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.port
}

func (k *console) open(ctx context.Context, v *VM) error {
	k.opening.Lock()
	defer k.opening.Unlock()
	if k.current() != nil {
		return nil
	}
	port, err := v.Serial(ctx)
	if err != nil {
		return err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.port, k.used = port, true
	go func() {
		_, _ = io.Copy(k, port) // its end is all that matters
		k.drop(port)
	}()
	return nil
}

func (k *console) drop(port io.ReadWriteCloser) {
	k.mu.Lock()
	defer k.mu.Unlock()
	_ = port.Close()
	if k.port == port {
		k.port = nil
	}
}

// reopen follows a console that is in use to a new QEMU, which libvirt starts for a revert too. If that
// fails, the next serial op says why.
func (k *console) reopen(ctx context.Context, v *VM) {
	k.mu.Lock()
	used := k.used
	k.mu.Unlock()
	if used {
		_ = k.open(ctx, v)
	}
}

func (k *console) close() {
	if port := k.current(); port != nil {
		k.drop(port)
	}
}

func (k *console) Write(p []byte) (int, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.output, k.total = append(k.output, p...), k.total+len(p)
	if len(k.output) > 2*maxConsole {
		k.output = append(k.output[:0], k.output[len(k.output)-maxConsole:]...)
	}
	return len(p), nil
}

func (k *console) marks() (shown, total int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.shown, k.total
}

var controls = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*(\a|\x1b\\)|[ -/]*[0-~])|[\x00-\x08\x0b-\x1f\x7f]`)

// since returns the output from a mark as plain text, and the mark of its end.
func (k *console) since(mark int) (text string, end int) {
	k.mu.Lock()
	text, end = string(k.output[max(0, len(k.output)-(k.total-mark)):]), k.total
	k.mu.Unlock()
	return strings.ToValidUTF8(controls.ReplaceAllString(text, ""), "\ufffd"), end
}

// await returns once the output from a mark holds a text more than a number of times. A line may have been
// wrapped anywhere.
func (k *console) await(ctx context.Context, mark int, text string, times int) error {
	seen := -1
	return guest.Await(ctx, func() (bool, error) {
		open := k.current() != nil
		if _, total := k.marks(); total != seen {
			var output string
			if output, seen = k.since(mark); occurrences(output, text) > times {
				return true, nil
			}
		}
		if !open {
			return false, wire.Errorf(wire.CodeConnectionLost, "the serial port was closed")
		}
		return false, nil
	})
}

var unwrapped = strings.NewReplacer("\n", "", "\r", "")

func occurrences(output, text string) int {
	return strings.Count(unwrapped.Replace(output), unwrapped.Replace(text))
}

// Said is what the serial port has said.
type Said struct {
	Text      string      `json:"text"`
	Truncated bool        `json:"truncated,omitempty"`
	Effect    wire.Effect `json:"effect,omitempty"`
}

func (k *console) report(c *tool.Call, mark int) *Said {
	text, end := k.since(mark)
	if !c.Watching() {
		k.mu.Lock()
		k.shown = max(k.shown, end)
		k.mu.Unlock()
	}
	said, output := &Said{}, tool.NewOutput(c.MaxText())
	_, _ = io.WriteString(output, text) // an Output takes everything
	said.Text, said.Truncated = output.Text(c.MaxText())
	return said
}

// SerialRequest reads the serial console.
type SerialRequest struct {
	OnVM
	Until string `json:"until,omitempty" help:"Wait until the output holds this text"`
	All   bool   `json:"all,omitempty" help:"Include what was returned before"`
}

// ReadSerial returns the output that has not been returned yet. It has that of a guest that is off too.
func (v *VM) ReadSerial(c *tool.Call, r *SerialRequest) (*Said, error) {
	err := v.console.open(c, v)
	mark, total := v.console.marks()
	if err != nil && total == 0 {
		return nil, err
	}
	if r.All {
		mark = 0
	}
	if r.Until != "" {
		if err := v.console.await(c, mark, r.Until, 0); err != nil {
			return v.console.report(c, mark), fmt.Errorf("the text did not show: %w", err)
		}
	}
	return v.console.report(c, mark), nil
}

// SendRequest writes to the serial console.
type SendRequest struct {
	OnVM
	Text  string `json:"text,omitempty" syl:"arg" help:"Any text, control characters too; a newline is Enter"`
	Enter bool   `json:"enter,omitempty" help:"Press Enter after it"`
	tool.Settling
}

// Validate wants something to send.
func (r *SendRequest) Validate() error {
	if len(r.Text) > maxSent {
		return wire.Errorf(wire.CodeTooLarge, "the text is over %d bytes, of which a terminal may drop some", maxSent).WithHint("send it in parts, or use push")
	}
	if r.Text == "" && !r.Enter {
		return errors.New("give a text, or enter")
	}
	return nil
}

// SendSerial writes to the port, and returns the output that has not been returned yet. A serial line has no
// acknowledgement: only output shows that the guest has read it.
func (v *VM) SendSerial(c *tool.Call, r *SendRequest) (*Said, error) {
	err := v.running(c)
	if err == nil {
		err = v.console.open(c, v)
	}
	port := v.console.current()
	if err == nil && port == nil {
		err = wire.Errorf(wire.CodeConnectionLost, "the serial port was closed")
	}
	if err == nil {
		err = c.Dispatch()
	}
	if err != nil {
		return nil, err
	}
	text := strings.NewReplacer("\r\n", "\r", "\n", "\r").Replace(r.Text)
	if r.Enter {
		text += "\r"
	}
	shown, before := v.console.marks()
	stop := context.AfterFunc(c, func() { v.console.drop(port) })
	_, err = io.WriteString(port, text)
	if stop(); err != nil {
		return nil, wire.Errorf(wire.CodeConnectionLost, "the serial port did not take the text")
	}
	c.Observe()
	if r.Until != "" {
		err = v.console.await(c, before, r.Until, occurrences(text, r.Until)) // its echo does not count
	} else {
		written := func() (int, error) {
			_, total := v.console.marks()
			return total, nil
		}
		grew := func(was, is int) (bool, error) { return was != is, nil }
		_, err = screen.Polled[int]{Look: written, Pause: recheck / 3, Differ: grew}.Rest(c, before, time.Duration(r.Settle))
	}
	said := v.console.report(c, shown)
	if _, total := v.console.marks(); total == before {
		said.Effect = screen.Effect(false, r.Settling)
		if err == nil {
			err = v.running(c)
		}
		return said, err
	}
	said.Effect = wire.EffectChanged
	if err != nil && r.Until != "" {
		return said, tool.UntilMissed(cmp.Or(context.Cause(c), err))
	}
	return said, nil
}
