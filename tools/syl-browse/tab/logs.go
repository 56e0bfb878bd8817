package tab

import (
	"cmp"
	"strings"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
	"github.com/syl-tools/syl/tools/syl-browse/page"
)

const (
	maxMessages = 1000
	// maxKept bounds a message as it is stored. Less is shown, so that a secret is masked before it is cut.
	maxKept, maxShown = 4 << 10, 1 << 10
)

// message is one line of the console.
type message struct {
	tab         *Tab
	level, text string
	// thrown is the time of an uncaught error.
	thrown time.Time
}

// LogLine is one line of a log, with its secrets masked.
type LogLine struct {
	Text    string
	IsError bool
}

// ConsoleLog returns the tab's latest console messages, oldest first.
func (t *Tab) ConsoleLog() (lines []LogLine) {
	mask := t.set.options.Secrets.Masker()
	t.set.mu.Lock()
	defer t.set.mu.Unlock()
	for _, m := range t.set.console {
		if m.tab == t {
			text := wire.Printable(wire.Shorten(tool.Redact(mask(m.text)), maxShown))
			lines = append(lines, LogLine{m.level + ": " + text, m.level == "error" || m.level == "assert"})
		}
	}
	return lines
}

// NetworkLog returns the tab's latest requests, oldest first.
func (t *Tab) NetworkLog() (lines []LogLine) {
	mask := t.set.options.Secrets.Masker()
	t.set.mu.Lock()
	defer t.set.mu.Unlock()
	for _, r := range t.set.traffic.Traffic {
		if r.Tab == t.ID {
			lines = append(lines, LogLine{r.Line(mask) + " " + r.Type, r.Failed()})
		}
	}
	return lines
}

func (s *Set) onConsole(t *Tab, e devtools.Event) {
	var m message
	if called, ok := devtools.As(e, runtime.ConsoleAPICalled); ok {
		words := make([]string, len(called.Args))
		for i, arg := range called.Args {
			words[i] = describe(arg)
		}
		m = message{level: string(called.Type), text: strings.Join(words, " ")}
	} else if uncaught, ok := devtools.As(e, runtime.ExceptionThrown); ok {
		m = message{level: "error", text: "Uncaught " + page.Thrown(uncaught.ExceptionDetails).Error(), thrown: time.Now()}
	} else if added, ok := devtools.As(e, log.EntryAdded); ok {
		m = message{level: string(added.Entry.Level), text: strings.TrimSpace(added.Entry.Text + " " + added.Entry.URL)}
	} else {
		return
	}
	m.tab = t
	m.text = wire.Shorten(m.text, maxKept)
	s.console = append(s.console[max(0, len(s.console)-maxMessages+1):], m)
}

func describe(value *runtime.RemoteObject) string {
	var text string
	if devtools.Decode(value.Value, &text) == nil && value.Type == runtime.RemoteObjectTypeString {
		return text
	}
	if value.Preview == nil || value.Subtype == runtime.RemoteObjectSubtypeError {
		return cmp.Or(value.Description, string(value.Value), string(value.Type))
	}
	var members []string
	for _, property := range value.Preview.Properties {
		members = append(members, property.Name+": "+property.Value)
	}
	return "{" + strings.Join(members, ", ") + "}"
}
