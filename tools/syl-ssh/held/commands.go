package held

import (
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-ssh/remote"
)

// maxFetch bounds what syl-ssh reads in order to parse it.
const maxFetch = 32 << 20

// Output is a command's end, with output that is not yet redacted.
type Output struct {
	remote.Exit
	Stdout, Stderr tool.Output
	// Seen says that a tail showed the text that it was waiting for.
	Seen bool
}

func newOutput(c *tool.Call) *Output {
	return &Output{Stdout: tool.NewOutput(c.MaxText()), Stderr: tool.NewOutput(c.MaxText())}
}

func noDispatch() error { return nil }

// Run runs the command of an action.
var Run = onHost("run", wire.Action, func(_ *Keeper, c *tool.Call, conn *remote.Conn, cmd *remote.Command) (out *Output, err error) {
	out = newOutput(c)
	out.Exit, err = conn.Run(c, *cmd, out.Stdout, out.Stderr, c.Dispatch)
	return out, err
})

// Query runs a read-only command of syl-ssh's own.
var Query = onHost("query", wire.Read, func(_ *Keeper, c *tool.Call, conn *remote.Conn, line *string) (out *Output, err error) {
	out = newOutput(c)
	out.Exit, err = conn.Run(c, remote.Command{Line: *line}, out.Stdout, out.Stderr, noDispatch)
	return out, err
})

// Fetched is all that a command printed.
type Fetched struct {
	Code   int
	Stdout []byte
	Stderr tool.Output

	over bool
}

func (f *Fetched) Write(p []byte) (int, error) {
	if f.over = f.over || len(f.Stdout)+len(p) > maxFetch; !f.over {
		f.Stdout = append(f.Stdout, p...)
	}
	return len(p), nil
}

var errTooMuch = &wire.Error{Code: wire.CodeTooLarge, Message: "the answer is over 32 MiB", Hint: "ask for less, such as one name or namespace"}

// Fetch is Query for output that is to be parsed, and so must be whole.
var Fetch = onHost("fetch", wire.Read, func(_ *Keeper, c *tool.Call, conn *remote.Conn, line *string) (*Fetched, error) {
	out := &Fetched{Stderr: tool.NewOutput(1 << 10)}
	exit, err := conn.Run(c, remote.Command{Line: *line}, out, out.Stderr, noDispatch)
	switch {
	case err != nil:
		return nil, err
	case exit.Unfinished:
		return nil, wire.Errorf(wire.CodeConnectionLost, "the answer broke off")
	case out.over:
		return nil, errTooMuch
	}
	out.Code = *exit.Code
	return out, nil
})

// Following is a command that runs until it shows a text, or for a time.
type Following struct {
	Line, Until string
	For         time.Duration
}

// Tail follows a read-only command.
var Tail = onHost("tail", wire.Read, func(_ *Keeper, c *tool.Call, conn *remote.Conn, f *Following) (out *Output, err error) {
	out = newOutput(c)
	out.Exit, out.Seen, err = conn.Follow(c, f.Line, f.Until, f.For, out.Stdout, out.Stderr)
	return out, err
})

// Connect logs in, or proves that the held connection is alive.
var Connect = onHost("connect", wire.Read, func(_ *Keeper, c *tool.Call, conn *remote.Conn, _ *tool.None) (*tool.None, error) {
	return nil, conn.Ping(c)
})

// StatusSpec is the op that lists a session.
var StatusSpec = tool.Spec{Name: "_status", Kind: wire.Read, Internal: true}

// Status is what a session holds.
type Status struct {
	Connected []string `json:"connected"`
	Tunnels   []Tunnel `json:"tunnels,omitempty"`
	Terminal  string   `json:"terminal,omitempty"`
}

func (k *Keeper) status(*tool.Call, *tool.None) (*Status, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	s := &Status{Connected: []string{}}
	for _, l := range k.links {
		if l.conn != nil && !l.conn.Dead() {
			s.Connected = append(s.Connected, l.route.Endpoint())
		}
	}
	for _, t := range k.tunnels {
		s.Tunnels = append(s.Tunnels, t.Tunnel)
	}
	if k.shell != nil {
		s.Terminal = k.shell.Terminal
	}
	return s, nil
}
