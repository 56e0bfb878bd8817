package browser

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

const (
	maxLogged = 1000
	// maxKept bounds an entry as it is stored. Less is shown, so that a secret is masked before it is cut.
	maxKept, maxShown = 4 << 10, 1 << 10
)

func shortURL(address string) string { return wire.Shorten(address, maxShown) }

// Message is one line of the console.
type Message struct {
	Level string `json:"level"`
	Text  string `json:"text"`
	tab   *tab
	// thrown is the time of an uncaught error.
	thrown time.Time
}

func (b *Browser) onConsole(t *tab, e devtools.Event) {
	m := Message{tab: t}
	if called, ok := devtools.As(e, runtime.ConsoleAPICalled); ok {
		words := make([]string, len(called.Args))
		for i, arg := range called.Args {
			words[i] = describe(arg)
		}
		m.Level, m.Text = string(called.Type), strings.Join(words, " ")
	} else if uncaught, ok := devtools.As(e, runtime.ExceptionThrown); ok {
		m.Level, m.Text, m.thrown = "error", "Uncaught "+thrown(uncaught.ExceptionDetails).Error(), time.Now()
	} else if added, ok := devtools.As(e, log.EntryAdded); ok {
		m.Level, m.Text = string(added.Entry.Level), strings.TrimSpace(added.Entry.Text+" "+added.Entry.URL)
	} else {
		return
	}
	m.Text = wire.Shorten(m.Text, maxKept)
	b.console = append(b.console[max(0, len(b.console)-maxLogged+1):], m)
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

// LogsRequest asks for a log of the current tab.
type LogsRequest struct {
	Kind   string `json:"kind" syl:"arg" default:"console" enum:"console,network"`
	Errors bool   `json:"errors" syl:"rare" help:"Only errors"`
	Match  string `json:"match" syl:"rare" help:"Only lines that hold this text"`
	Lines  int    `json:"lines" default:"50" min:"1" max:"1000" syl:"rare" help:"How many of the latest lines"`
	onPage
}

// Logged is a log, oldest line first.
type Logged struct {
	Text    string `json:"text"`
	Count   int    `json:"count"`
	Omitted int    `json:"omitted,omitempty"`
}

// Logs returns the console's messages or the page's requests.
func (b *Browser) Logs(c *tool.Call, r *LogsRequest) (*Logged, error) {
	t, err := b.front(c)
	if err != nil {
		return nil, err
	}
	var lines []string
	add := func(line string, isError bool) {
		if (isError || !r.Errors) && strings.Contains(strings.ToLower(line), strings.ToLower(r.Match)) {
			lines = append(lines, line)
		}
	}
	mask := b.secrets.passwords.masker()
	b.locked(func() {
		for _, m := range b.console {
			if r.Kind == "console" && m.tab == t {
				add(m.Level+": "+wire.Printable(wire.Shorten(tool.Redact(mask(m.Text)), maxShown)), m.Level == "error" || m.Level == "assert")
			}
		}
		for _, request := range b.traffic {
			if r.Kind == "network" && request.tab == t {
				add(fmt.Sprint(request.masked(mask).line(), " ", request.Type), request.Status >= 400 || request.Error != "")
			}
		}
	})
	// The newest lines matter most, so it is the oldest that make room.
	first, size := len(lines), 0
	for first > 0 && len(lines)-first < r.Lines && size+len(lines[first-1]) < c.MaxText() {
		first--
		size += len(lines[first]) + 1
	}
	return &Logged{strings.Join(lines[first:], "\n"), len(lines) - first, first}, nil
}
