package pane

import (
	"slices"
	"strings"
	"unicode"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/hostcmd"
)

// listenerSpec is how a send's assessment asks the keeper who would read it.
var listenerSpec = tool.Spec{Name: "listener", Kind: wire.Read, Internal: true}

// Listener looks at every process in the pane, and waits for none.
var Listener = tool.Kept(listenerSpec, (*Pane).listener)

// reader is who would read what is typed.
type reader struct {
	// Shell is true if any program in the pane takes commands: what another leaves unread goes to it.
	Shell bool `json:"shell"`
	// AtPrompt is true if a POSIX shell has the keyboard, with nothing typed on its line.
	AtPrompt bool `json:"at_prompt"`
	// Sandboxed is true if the pane is, and Run is the run that opened it.
	Sandboxed bool   `json:"sandboxed"`
	Run       string `json:"run"`
}

func (p *Pane) listener(c *tool.Call, _ *tool.None) (*reader, error) {
	if err := p.ready(c); err != nil {
		return nil, err
	}
	now, err := p.recent(c)
	if err != nil {
		return nil, err
	}
	front := p.programs.Foreground()
	l := &reader{Shell: p.programs.HasShell(), Sandboxed: p.box != nil, Run: p.run}
	posixShell := front.TakesCommands() && slices.Contains([]string{"sh", "bash", "dash"}, front.Family())
	l.AtPrompt = posixShell && !p.typing.unfinished.Load() && !continues(now.Lines[now.Cursor.Row])
	return l, nil
}

// continues reports whether a prompt is the one that shells show inside an unfinished command.
func continues(prompt string) bool {
	return slices.Contains([]string{">", "", "..."}, prompt) || strings.HasSuffix(prompt, "heredoc>") || strings.HasSuffix(prompt, "quote>")
}

func (a Atom) endsLine() bool {
	k, _ := parseKey(a.Key)
	return k.bytes == enter || k.bytes == interrupt || strings.HasSuffix(a.Text, "\n")
}

// Assess treats what the agent types into a shell as a command. It leaves the text out of the risk,
// which the ledger would keep; whoever is asked sees the whole request.
func (r *sendRequest) Assess(c *tool.Call) (tool.Risk, error) {
	atoms := r.atoms()
	if k, _ := parseKey(atoms[0].Key); !c.FromModel() || (len(atoms) == 1 && k.bytes == interrupt) {
		return tool.Risk{}, nil
	}
	var listener reader
	if err := c.Ask(listenerSpec, tool.None{}, &listener); wire.HasCode(err, wire.CodeStale) {
		return tool.Risk{}, nil // the send is refused too, and that shows the screen
	} else if err != nil {
		return tool.Risk{}, err
	}
	// Any editor can run a command, and nobody approved this one for the model.
	if c.Sandboxed() && !listener.Sandboxed && listener.Run != c.Run() {
		return tool.Risk{OnHost: true, Ask: true, Reasons: []string{"the terminal is someone else's, and outside the sandbox"}}, nil
	}
	if !listener.Shell || !c.FromAgent() {
		return tool.Risk{}, nil
	}
	risk := tool.Risk{OnHost: true, Class: "unknown", Reasons: []string{"it is typed into a shell, and is not one whole command at an empty prompt"}}
	if line, whole := oneLine(atoms); whole && listener.AtPrompt {
		risk = hostcmd.Risk(line)
	} else if typed := hostcmd.Risk(typedText(atoms)); typed.Class == "destructive" {
		risk = typed
	}
	risk.Command, risk.Sandboxed = "", listener.Sandboxed
	return risk, nil
}

func typedText(atoms []Atom) (text string) {
	for _, atom := range atoms {
		text += atom.Text + atom.Paste
		if atom.Key != "" {
			text += "\n"
		}
	}
	return text
}

// oneLine returns the input if it is plain text and then Enter. Tab would complete it, and "!" or "^"
// bring back an earlier command.
func oneLine(atoms []Atom) (line string, whole bool) {
	for _, atom := range atoms {
		if k, _ := parseKey(atom.Key); k.bytes == enter {
			atom.Text = "\n"
		} else if atom.Text == "" {
			return "", false
		}
		line += atom.Text
	}
	line, whole = strings.CutSuffix(line, "\n")
	return line, whole && !strings.ContainsFunc(line, unicode.IsControl) && !strings.Contains(line, "!") && !strings.HasPrefix(line, "^")
}
