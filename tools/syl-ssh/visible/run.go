package visible

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/control"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

// View is what the pane shows, not yet redacted: its screen, or one command's output.
type View struct {
	Terminal, Text string
	Code           *int
	// Ready says that a command could be typed now. Cut says that the start of the output has scrolled away.
	Ready, Cut bool
}

// Look returns the screen.
func (s *Shell) Look(ctx context.Context) (*View, error) {
	if err := control.CheckNotTaken(s.session()); err != nil {
		return nil, err
	}
	now, err := s.capture(ctx, true, 0)
	if err != nil {
		return nil, err
	}
	p := s.prompts.newest(now.Text)
	return &View{Terminal: s.Terminal, Text: now.Text, Ready: now.Alive && p.number > s.used.Load() && strings.TrimSpace(now.Text[p.end:]) == ""}, nil
}

// question is how ssh and PAM end a line that wants an answer.
const question = `(?i:password|passphrase|passcode|code|token|pin)[^\n]*:\s*\z`

// AwaitLogin waits for the first prompt, or for ssh to ask something.
func (s *Shell) AwaitLogin(ctx context.Context) (*View, error) {
	if err := control.CheckNotTaken(s.session()); err != nil {
		return nil, err
	}
	now, err := s.read(ctx, paneRequest{Op: "wait_for", Regex: s.prompts.after(0) + "|" + question})
	view := &View{Terminal: s.Terminal, Text: now.Text}
	switch {
	case err == nil && s.prompts.newest(now.Text).number > 0:
		return s.Look(ctx)
	case err == nil:
		return view, wire.Errorf(wire.CodeNeedsPerson, "ssh is waiting for an answer in the pane, and nothing is typed until it has logged in").
			WithHint("a person answers it by taking over the terminal %s in syl-panel", s.Terminal)
	case ctx.Err() == nil && s.Ended(ctx):
		return view, wire.Errorf(wire.CodeUnavailable, "ssh ended before the shell showed a prompt")
	}
	return view, err
}

func (s *Shell) busy(why string) error {
	return wire.Errorf(wire.CodeBusy, "nothing was typed: %s", why).WithHint("look with shell_read, and wait for a prompt; or use run, or shell_close")
}

// idle returns an unused prompt with an empty line, after cancelling a line that a person has left unfinished.
func (s *Shell) idle(ctx context.Context, dispatch func() error) (prompt, error) {
	for cancelled := false; ; cancelled = true {
		now, err := s.capture(ctx, false, 0)
		if err != nil {
			return prompt{}, err
		}
		p, lines := s.prompts.newest(now.Text), strings.Split(strings.TrimRight(now.Text, " \n"), "\n")
		row, rest := strings.Count(now.Text[:p.end], "\n"), strings.TrimRight(now.Text[p.end:], " \n")
		col := len([]rune(now.Text[strings.LastIndexByte(now.Text[:p.end], '\n')+1 : p.end]))
		switch {
		case !now.Alive:
			return p, wire.Errorf(wire.CodeUnavailable, "the visible shell has ended").WithHint("use shell_open")
		case p.number == 0:
			return p, s.busy("no prompt shows, as the login is not over or a program has the screen")
		case p.number <= s.used.Load():
			return p, s.busy("no newer prompt has shown since the last command")
		case rest == "" && !p.continued && now.Cursor.Row == row && now.Cursor.Col <= col+1:
			return p, nil
		case cancelled:
			return p, s.busy("a person is typing")
		}
		// A line is still being typed if the cursor has not left it, however many rows it wraps over.
		if now.Cursor.Row >= len(lines) || (strings.Contains(rest, "\n") && !s.wraps(ctx)) {
			return p, s.busy("a person's command is running")
		}
		if err := dispatch(); err != nil {
			return p, err
		}
		if err := s.cancelLine(ctx, p); err != nil {
			return p, err
		}
	}
}

func (s *Shell) wraps(ctx context.Context) bool {
	now, err := s.capture(ctx, true, 0)
	return err == nil && !strings.Contains(strings.TrimRight(now.Text[s.prompts.newest(now.Text).end:], " \n"), "\n")
}

func (s *Shell) cancelLine(ctx context.Context, p prompt) error {
	if err := s.send(ctx, p, "", "C-c"); err != nil {
		return err
	}
	_, err := s.do(ctx, wire.Read, paneRequest{Op: "wait_for", Regex: s.prompts.after(p.number)})
	return err
}

// send uses up the prompt, unless syl-tmux proves that it sent nothing, as when a person has taken over.
func (s *Shell) send(ctx context.Context, p prompt, text string, keys ...string) error {
	before := s.used.Swap(p.number)
	now, err := s.do(ctx, wire.Action, paneRequest{Op: "send", Text: text, Keys: keys, Settle: "1ms"})
	if err != nil && !now.Dispatched && before != p.number {
		s.used.Store(before)
		return tool.Proven(err)
	}
	return err
}

// Run types a command at an idle prompt, and presses Enter only once the line shows that and nothing else.
func (s *Shell) Run(ctx context.Context, command string, dispatch func() error) (*View, error) {
	typed, err := line(command)
	if err != nil {
		return nil, err
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if err := control.CheckNotTaken(s.session()); err != nil {
		return nil, err
	}
	p, err := s.idle(ctx, dispatch)
	if err == nil {
		err = dispatch()
	}
	if err != nil {
		return nil, tool.Proven(err)
	}
	if err := s.typeLine(ctx, p, typed); err != nil {
		return nil, err
	}
	_, unfinished := s.read(ctx, paneRequest{Op: "wait_for", Regex: s.prompts.after(p.number)})
	now, err := s.capture(context.WithoutCancel(ctx), true, history)
	if err != nil {
		return nil, err
	}
	view := s.output(now.Text, p)
	const stopped, lastStop = 128 + 19, 128 + 22
	switch {
	case view.Code != nil && *view.Code >= stopped && *view.Code <= lastStop:
		return view, wire.Errorf(wire.CodeUnavailable, "the command was suspended in the pane, and has not ended")
	case view.Code != nil:
		return view, nil
	case !now.Alive:
		return view, wire.Errorf(wire.CodeUnavailable, "the visible shell ended before its next prompt")
	case unfinished != nil:
		return view, wire.AsError(unfinished).WithHint("it is still running in the pane, where nothing is typed until a newer prompt shows")
	}
	return view, wire.Errorf(wire.CodeUnavailable, "the prompt with the command's exit status is no longer in the pane")
}

func (s *Shell) typeLine(ctx context.Context, p prompt, typed string) error {
	if err := s.send(ctx, p, typed); err != nil {
		return err
	}
	// Blanks are left out of the comparison, as the pane drops and adds them where a line wraps.
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	want := squeeze(typed)
	for {
		now, err := s.capture(ctx, true, rows)
		if err != nil {
			return err
		}
		at := s.prompts.newest(now.Text)
		shown := squeeze(now.Text[at.end:])
		switch {
		case at.number == p.number && shown == want:
			return s.send(ctx, p, "", "Enter")
		case !now.Alive:
			return wire.Errorf(wire.CodeUnavailable, "the visible shell ended while the command was being typed")
		case at.number != p.number || at.continued || !strings.HasPrefix(want, shown):
			if at.number == p.number {
				_ = s.cancelLine(ctx, p)
			}
			return wire.Errorf(wire.CodeBusy, "a person typed into the same line, so Enter was not pressed")
		}
		time.Sleep(5 * time.Millisecond) // the echo is still on its way
	}
}

// output is what lies between a prompt's line and the next prompt.
func (s *Shell) output(text string, p prompt) *View {
	view := &View{Terminal: s.Terminal, Cut: true}
	all := s.prompts.all(text)
	start, end := 0, len(text)
	if i := slices.IndexFunc(all, func(next prompt) bool { return next.number == p.number+1 && !next.continued }); i >= 0 {
		end, view.Code, all = all[i].start, &all[i].status, all[:i]
	}
	for _, own := range all {
		if eol := strings.IndexByte(text[own.end:end], '\n'); own.number == p.number && eol >= 0 {
			start, view.Cut = own.end+eol+1, false
		} else if own.number == p.number {
			start, view.Cut = end, false
		}
	}
	view.Text = text[start:end]
	return view
}
