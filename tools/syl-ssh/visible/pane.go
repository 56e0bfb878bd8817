// Package visible is a remote shell in a syl-tmux pane, which a person can watch or take over in the panel.
//
// OpenSSH's own client runs in the pane, so a person can answer its login there. The shell's prompt
// carries a nonce, a sequence number and the last exit status, and is the only proof that is accepted
// of the shell being ready or a command being done.
package visible

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/syl-tools/syl/lib/client"
	"github.com/syl-tools/syl/lib/control"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-ssh/remote"
	"github.com/syl-tools/syl/tools/syl-ssh/route"
)

const (
	cols, rows = 120, 32
	history    = 10000
	maxScreen  = 8 << 20
)

// Shell is one pane. It ends with the syl-tmux process that opened it.
type Shell struct {
	// Terminal is the pane's session in syl-tmux.
	Terminal string
	tmux     *client.Process
	prompts  prompts
	// used is the number of the last prompt at which anything was typed.
	used atomic.Int64
	turn chan struct{}
	// machine is what the host printed before the first prompt.
	machine atomic.Pointer[remote.Machine]
}

// paneRequest has the fields of the syl-tmux ops that are used here.
type paneRequest struct {
	Op         string   `json:"op"`
	Session    string   `json:"session"`
	Timeout    string   `json:"timeout,omitempty"`
	MaxText    int      `json:"max_text"`
	Argv       []string `json:"argv,omitempty"`
	Cwd        string   `json:"cwd,omitempty"`
	Cols       int      `json:"cols,omitempty"`
	Rows       int      `json:"rows,omitempty"`
	Text       string   `json:"text,omitempty"`
	Keys       []string `json:"keys,omitempty"`
	Settle     string   `json:"settle,omitempty"`
	Regex      string   `json:"regex,omitempty"`
	Scrollback int      `json:"scrollback,omitempty"`
	Join       bool     `json:"join,omitempty"`
}

type screen struct {
	Text       string `json:"-"`
	Dispatched bool   `json:"-"`
	Alive      bool   `json:"alive"`
	IdleMS     int64  `json:"idle_ms"`
	Cursor     struct {
		Row int `json:"row"`
		Col int `json:"col"`
	} `json:"cursor"`
}

// Open starts ssh in a new pane. The prompt is part of its remote command, so nothing is typed to set it.
func Open(ctx context.Context, terminal string, r *route.Route, dir string, env []string, inUse func()) (*Shell, error) {
	program, err := client.Beside("syl-tmux")
	if err != nil {
		return nil, err
	}
	s := &Shell{Terminal: terminal, prompts: newPrompts(strings.ToLower(rand.Text()[:6])), turn: make(chan struct{}, 1)}
	if s.tmux, err = client.Start(program, nil, env); err != nil {
		return nil, err
	}
	argv := append(r.SSH("-tt", "-e", "none", "-o", "StrictHostKeyChecking=yes", "-o", "ClearAllForwardings=yes", "-o", "ControlPath=none",
		"-o", "RemoteCommand=none", "-o", "ForwardAgent=no", "-o", "ServerAliveInterval="+seconds(r.AliveEvery)), s.prompts.boot())
	if _, err := s.do(ctx, wire.Action, paneRequest{Op: "open", Argv: argv, Cwd: dir, Cols: cols, Rows: rows, Settle: "1ms"}); err != nil {
		return nil, errors.Join(err, s.tmux.Close())
	}
	go func() { // a person at work in the pane keeps the session open
		for time.Sleep(time.Minute); s.tmux.Alive(); time.Sleep(time.Minute) {
			if now, err := s.do(context.Background(), wire.Read, paneRequest{Op: "status"}); err == nil && now.IdleMS < time.Minute.Milliseconds() {
				inUse()
			}
		}
	}()
	return s, nil
}

func seconds(d time.Duration) string { return strconv.Itoa(int(d.Seconds())) }

// boot is the remote command. Each prompt counts itself, and no shell started from this one inherits it.
func (p prompts) boot() string {
	return `exec sh -c '` + remote.DescribeMachine + `; PS1="$1" PS2="$2"; export PS1 PS2 ` + remote.NoPrompts + ` HISTFILE=/dev/null; ` +
		`command -v bash >/dev/null || exec env ENV=/dev/null sh -i; ` +
		`exec env PS1="$1" PS2="$2" PROMPT_COMMAND="export -n PS1 PS2 PROMPT_COMMAND" bash --norc --noprofile +H -i' sh ` +
		remote.Quote(p.tag+`$((syl_prompt=${syl_prompt:-0}+1)):$?] \$ `) + " " + remote.Quote(p.tag+`${syl_prompt}:more] > `)
}

func (s *Shell) do(ctx context.Context, kind wire.Kind, r paneRequest) (screen, error) {
	r.Session, r.MaxText = s.Terminal, maxScreen
	if deadline, ok := ctx.Deadline(); ok {
		r.Timeout = (time.Until(deadline) + time.Second).String() // ctx ends first, and gives the cause
	}
	result := s.tmux.Do(ctx, kind, r, nil)
	now := screen{Text: result.Text, Dispatched: result.WasDispatched()}
	if s.machine.Load() == nil {
		if m, found := remote.ParseMachine(now.Text); found {
			s.machine.CompareAndSwap(nil, &m)
		}
	}
	switch err := result.Decode(&now); {
	case result.State == wire.Confirmed:
		return now, err
	case ctx.Err() != nil:
		return now, context.Cause(ctx)
	case result.Error == nil:
		return now, wire.Errorf(wire.CodeUnavailable, "syl-tmux says %s", result.State)
	}
	return now, result.Error
}

func (s *Shell) capture(ctx context.Context, join bool, scrollback int) (screen, error) {
	return s.read(ctx, paneRequest{Op: "capture", Join: join, Scrollback: scrollback})
}

func (s *Shell) session() string { return "terminal:" + s.Terminal }

// read gives nothing of the pane while a person has it, who may be typing a secret. It reads again after the
// hand-back, if ctx bounds that wait.
func (s *Shell) read(ctx context.Context, r paneRequest) (screen, error) {
	for {
		now, err := s.do(ctx, wire.Read, r)
		taken := control.CheckNotTaken(s.session())
		if taken == nil {
			return now, err
		}
		if ctx.Done() == nil {
			return screen{}, taken
		}
		if control.AwaitHandBack(ctx, s.session()); ctx.Err() != nil {
			return screen{}, context.Cause(ctx)
		}
	}
}

// Machine returns which machine the shell is on, if it has said so yet.
func (s *Shell) Machine(ctx context.Context) remote.Machine {
	if s.machine.Load() == nil { // a person may have finished the login since the last look
		_, _ = s.do(ctx, wire.Read, paneRequest{Op: "capture", Scrollback: history})
	}
	return *cmp.Or(s.machine.Load(), &remote.Machine{})
}

// Ended reports whether ssh or its pane is known to be gone.
func (s *Shell) Ended(ctx context.Context) bool {
	now, err := s.do(ctx, wire.Read, paneRequest{Op: "capture"})
	return !s.tmux.Alive() || (err == nil && !now.Alive) || wire.HasCode(err, wire.CodeNotFound)
}

// Close ends the pane.
func (s *Shell) Close() error { return s.tmux.Close() }
