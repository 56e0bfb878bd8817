package machine

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"os"
	"sync/atomic"
	"time"

	"github.com/syl-tools/syl/lib/sys/ipc"
	"github.com/syl-tools/syl/lib/wire"
)

const (
	// maxAnswer fits the 16 MiB that the agent keeps of each of a command's streams, in base64.
	maxAnswer = 48 << 20
	// greetEvery is how often a greeting is repeated. An agent that starts late has lost the earlier ones.
	greetEvery = time.Second
	// resync is a byte that no JSON holds. It ends whatever half message the other side has.
	resync = 0xff
)

// agent is the guest agent's socket. Behind it is a serial line, which knows nothing of connections and
// may hold what an earlier client left, so a greeting with a random number finds the place.
type agent struct {
	socket string
	turn   turn
	line   atomic.Pointer[agentLine]
}

type agentLine struct {
	net.Conn
	in *bufio.Reader
}

func (a *agent) hangUp() {
	if line := a.line.Swap(nil); line != nil {
		_ = line.Close()
	}
}

// exchange hangs up if talk fails or is given up: unlike QEMU, an agent may never answer.
func (a *agent) exchange(ctx context.Context, greet bool, talk func(*agentLine) ([]byte, error)) ([]byte, error) {
	if a.socket == "" {
		return nil, wire.Errorf(wire.CodeUnavailable, "the session has no guest agent").WithHint("close it, and attach with qga")
	}
	answer, err := inTurn(ctx, a.turn, func() (answer []byte, err error) {
		line := a.line.Load()
		if line == nil {
			conn, err := ipc.Dial(a.socket)
			if err != nil {
				return nil, dialError(a.socket, err)
			}
			line, greet = &agentLine{conn, bufio.NewReaderSize(conn, 64<<10)}, true
			a.line.Store(line)
		}
		stop := context.AfterFunc(ctx, func() { _ = line.Close() })
		if greet {
			err = line.greet()
		}
		if err == nil {
			answer, err = talk(line)
		}
		if !stop() || err != nil {
			a.hangUp()
		}
		if err != nil && !wire.HasCode(err, wire.CodeTooLarge) {
			err = lost("the guest agent")
		}
		return answer, err
	})
	if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	}
	return answer, err
}

func (l *agentLine) read() (line []byte, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		part, err = l.in.ReadSlice('\n')
		if line = append(line, part...); len(line) > maxAnswer {
			return nil, wire.Errorf(wire.CodeTooLarge, "the guest agent's answer is over %d MiB", maxAnswer>>20)
		}
	}
	return line, err
}

// greet waits longer each time, as only the answer to the last greeting leaves nothing behind it.
func (l *agentLine) greet() error {
	defer func() { _ = l.SetReadDeadline(time.Time{}) }()
	for wait := greetEvery; ; wait += greetEvery / 2 {
		id := rand.Int64N(1<<52) + 1
		_ = l.SetReadDeadline(time.Now().Add(wait))
		_, err := l.Write(append([]byte{resync}, request{Execute: "guest-sync-delimited", Args: struct {
			ID int64 `json:"id"`
		}{id}}.line()...))
		for err == nil {
			var line []byte
			var echoed int64
			if line, err = l.read(); err == nil && decode("", line[bytes.LastIndexByte(line, resync)+1:], &echoed) == nil && echoed == id {
				return nil
			}
		}
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
	}
}

// Greet returns once the agent answers.
func (a *agent) Greet(ctx context.Context) (err error) {
	for range 2 { // the connection may be of a QEMU that is gone
		if _, err = a.exchange(ctx, true, func(*agentLine) ([]byte, error) { return nil, nil }); !wire.HasCode(err, wire.CodeConnectionLost) {
			break
		}
	}
	return noAgent(err)
}

// Agent runs one of the agent's commands.
func (a *agent) Agent(ctx context.Context, command string, args, result any) error {
	answer, err := a.exchange(ctx, false, func(line *agentLine) ([]byte, error) {
		if _, err := line.Write(request{Execute: command, Args: args}.line()); err != nil {
			return nil, err
		}
		return line.read()
	})
	if err != nil {
		return err
	}
	return decode("the guest agent", answer, result)
}
