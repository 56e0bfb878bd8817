package pane

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/syl-tools/syl/lib/sys/pty"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-tmux/screen"
	"github.com/syl-tools/syl/tools/syl-tmux/tmux"
	"github.com/syl-tools/syl/tools/syl-tmux/until"
)

const (
	// defaultGap is above the time within which programs take Enter for part of a paste, or a key
	// after Escape for part of a sequence.
	defaultGap = 150 * time.Millisecond
	// readWait bounds the wait for a program that is not reading; the rest is then typed ahead.
	readWait = 5 * time.Second
	// lineRoom is below the 4095 bytes after which the kernel silently drops the rest of a line.
	lineRoom = 4000
	// bytesPerCommand keeps a send-keys command well inside what tmux's parser takes.
	bytesPerCommand = 256
)

// typing is what one send must know of the one before it.
type typing struct {
	last atomic.Pointer[time.Time]
	// previous is the kind of the last input, line what has been typed since Enter, and held how much of
	// that the kernel may be holding.
	previous inputKind
	line     strings.Builder
	held     int
	// edited is true if the program's line may differ from line.
	edited bool
	// unfinished is true if anything at all was sent since the last Enter or Ctrl-C.
	unfinished atomic.Bool
}

type inputKind int

const (
	otherInput inputKind = iota
	textInput
	escapeInput
)

func (t *typing) since() time.Duration {
	if last := t.last.Load(); last != nil {
		return time.Since(*last)
	}
	return math.MaxInt64
}

// typist turns atoms into tmux commands. It sends them in one batch, except where the program must
// have read one piece before it gets the next.
type typist struct {
	*Pane
	call    *tool.Call
	until   *until.Matcher
	backlog *backlog
	gap     *wire.Duration

	bytes    []byte
	commands []string
	// refused is true if an error means that the remaining input was deliberately not sent.
	refused bool
	// submitted is true once a line has been ended.
	submitted bool
	tabs      tabs
}

func (t *typist) put(atom Atom) error {
	if t.typing.previous == escapeInput {
		if err := t.separate(); err != nil {
			return err
		}
	}
	t.typing.unfinished.Store(!atom.endsLine())
	switch {
	case atom.Key != "":
		k, _ := parseKey(atom.Key) // validated
		return t.press(k)
	case atom.Mouse != nil:
		return t.point(atom.Mouse)
	case atom.Paste != "" && t.pastes(atom.Paste):
		text := strings.ReplaceAll(atom.Paste, "\r\n", "\n")
		t.backlog.sent += len(text)
		t.backlog.others += 2 * len(pasteEnd)
		t.command("set-buffer -b syl -- " + tmux.Quote(text))
		t.command("paste-buffer -dp -b syl -t " + t.server.Pane)
		t.noteText(atom.Paste)
		return nil
	}
	return t.write(atom.Text+atom.Paste, atom.Paste != "" || !t.completes(atom.Text))
}

// pastes reports whether tmux can paste a text. A line editor that has not asked for brackets would complete its tabs.
func (t *typist) pastes(text string) bool {
	return !t.tty.mode().Canonical && (!strings.Contains(text, "\t") || t.output.takesPaste() || !t.programs.Foreground().EditsLines())
}

// write types text. Its last newline is pressed as a key, so that it is not swallowed.
func (t *typist) write(text string, literalTabs bool) error {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	// What arrives while a shell edits its line is not translated, so a command that an earlier line starts
	// would read carriage returns.
	later := enter
	if len(lines) > 2 && t.programs.Foreground().IsShell() {
		later = lineFeed
	}
	for i, line := range lines {
		newline := enter
		if i > 0 {
			newline = later
		}
		err := t.writeLine(line, literalTabs)
		t.tabs.after(line)
		switch {
		case err != nil || i == len(lines)-1:
		case i == len(lines)-2 && lines[i+1] == "":
			err = t.press(key{bytes: newline})
		default:
			t.submit(newline)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *typist) writeLine(line string, literalTabs bool) (err error) {
	if line == "" {
		return nil
	}
	text := line
	if literalTabs {
		if line, err = t.keepTabs(line); err != nil {
			return err
		}
	}
	defer t.noteText(text)
	t.typing.edited = t.typing.edited || strings.ContainsFunc(line, unicode.IsControl)
	var mode pty.Mode
	if t.typing.held+len(line) > lineRoom {
		// The lines before may change who is reading, and how.
		if t.typing.held == 0 && len(t.bytes) > 0 {
			if err := t.drain(defaultGap); err != nil {
				return err
			}
		}
		mode = t.tty.mode()
	}
	// The flush key comes straight after a character of ours: on an empty line it would be end of input.
	for mode.Canonical && t.typing.held+len(line) > lineRoom {
		n := max(1, lineRoom-t.typing.held)
		for n < len(line) && !utf8.RuneStart(line[n]) {
			n++
		}
		t.bytes = append(t.bytes, line[:n]...)
		t.bytes = append(t.bytes, mode.EOF)
		t.typing.held = 0
		line = line[n:]
	}
	t.bytes = append(t.bytes, line...)
	t.typing.held += len(line)
	return nil
}

func (t *typist) noteText(text string) {
	t.typing.previous = textInput
	if t.typing.line.Len() < maxInput {
		t.typing.line.WriteString(text)
	}
}

func (t *typist) press(k key) error {
	if k.bytes == enter || k.bytes == lineFeed {
		if t.typing.previous == textInput && (t.gap != nil || (!t.tty.mode().Canonical && !t.programs.Foreground().TakesFastEnter())) {
			if err := t.separate(); err != nil {
				return err
			}
		}
		t.submit(k.bytes)
		return nil
	}
	t.bytes = append(t.bytes, k.bytes...)
	if k.arrow != "" {
		t.command("send-keys -t " + t.server.Pane + " " + k.arrow)
		t.backlog.sent += len("\x1b[A")
	}
	t.typing.held += len(k.bytes)
	switch r, size := utf8.DecodeRuneInString(k.bytes); {
	case k.bytes == escape:
		t.typing.previous, t.typing.edited = escapeInput, true
	case size == len(k.bytes) && r >= ' ' && r != '\x7f' && size > 0:
		t.noteText(k.bytes)
	default:
		t.typing.previous, t.typing.edited = otherInput, k.bytes != interrupt
		if k.bytes == interrupt || k.bytes == "\x15" { // Ctrl-C and Ctrl-U drop the line
			t.typing.line.Reset()
		}
	}
	return nil
}

// submit ends the line with a key.
func (t *typist) submit(key string) {
	if before := t.until.Before; t.until.Text != "" && !before.Alternate {
		line := t.typing.line.String()
		mode := t.tty.mode()
		if mode.Canonical && t.backlog.line == "" {
			t.backlog.line = line
		}
		if (mode.Echo || !mode.Canonical) && (!strings.Contains(line, t.until.Text) || t.programs.Foreground().Answers()) {
			scrolls := before.Cursor.Col+len(line) >= (before.Rows-1)*before.Cols
			unpredictable := (t.typing.edited || scrolls) && (mode.Canonical || t.programs.Foreground().EditsLines())
			t.until.ExpectEcho(line, unpredictable)
		}
		if mode.Echo {
			t.until.AcceptEcho(line)
		}
	}
	t.bytes = append(t.bytes, key...)
	t.submitted = true
	t.typing.line.Reset()
	t.typing.previous = otherInput
	t.typing.held = 0
	t.typing.edited = false
}

// point looks first, since the input before it may be what turns the mouse on.
func (t *typist) point(m *Mouse) error {
	if !t.until.Before.Mouse && len(t.bytes)+len(t.commands) > 0 {
		if err := t.drain(defaultGap); err != nil {
			return err
		}
	}
	now, err := t.readScreen(t.call, screen.Options{})
	if err != nil {
		return err
	}
	report, refusal := m.report(now.Screen)
	if refusal != nil {
		if err := t.flush(); err != nil {
			return err
		}
		t.refused = true
		return refusal
	}
	t.bytes = append(t.bytes, report...)
	t.typing.previous = otherInput
	return nil
}

func (t *typist) separate() error {
	if t.gap != nil {
		return t.drain(time.Duration(*t.gap))
	}
	return t.drain(defaultGap)
}

// drain sends what is queued, and returns once the program has had all of it for gap. Nothing signals
// that a terminal's input was read, so this one wait has to poll.
func (t *typist) drain(gap time.Duration) error {
	err := t.flush()
	began := time.Now()
	idle := t.typing.since()
	for err == nil && time.Since(began) < readWait+gap {
		if t.tty.queued() > 0 {
			idle = 0
		} else if idle >= gap {
			break
		}
		slept := time.Now()
		err = tool.Pause(t.call, 5*time.Millisecond)
		idle += time.Since(slept)
	}
	return err
}

// command queues a tmux command behind the bytes so far, of which none is left for tmux to
// interpret: plain ASCII is quoted, and anything else goes as hex, which is exact but slower.
func (t *typist) command(command string) {
	t.backlog.sent += len(t.bytes)
	for chunk := range slices.Chunk(t.bytes, bytesPerCommand) {
		keys := "-l -- " + tmux.Quote(string(chunk))
		if slices.ContainsFunc(chunk, func(b byte) bool { return (b < ' ' && b != '\r') || b > '~' }) {
			keys = fmt.Sprintf("-H % x", chunk)
		}
		t.commands = append(t.commands, "send-keys -t "+t.server.Pane+" "+keys)
	}
	t.bytes = nil
	if command != "" {
		t.commands = append(t.commands, command)
	}
}

func (t *typist) flush() error {
	t.command("")
	if len(t.commands) == 0 {
		return nil
	}
	if !t.alive() {
		t.refused = true
		return wire.Errorf(codeExited, "the program has exited")
	}
	if err := t.call.Dispatch(); err != nil {
		return err
	}
	err := t.server.Run(t.call, t.commands...)
	now := time.Now()
	t.commands = nil
	t.typing.last.Store(&now)
	return err
}
