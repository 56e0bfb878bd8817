package main

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/syl-tools/syl/bench/internal/measure"
)

const hugeElements, hugeRounds = 200000, 15

// Save changes a text, so Chromium lays the page out again, at a cost that grows with the page whoever drives it.
// Mark changes only a name, and so shows the driver's own share.
const (
	markButton  = `<button type=button onclick="marked.ariaLabel = 'Saved ' + ++count + ' times'">Mark</button><span id=marked role=status></span>`
	bothButtons = saveButton + markButton + savedStatus
	lastWords   = "The end"
)

// nested returns boxes that hold four boxes each, down to a depth. One of the last holds deep.
func nested(depth, index int, deep string) string {
	if depth == 0 {
		return fmt.Sprintf(`<div><span>Item %d</span><button>Open</button>%s</div>`, index, deep)
	}
	html := "<div>"
	for i := range 4 {
		html += nested(depth-1, index*4+i, map[int]string{2: deep}[i])
	}
	return html + "</div>"
}

// hugePages have about hugeElements each, and the buttons deep inside.
var hugePages = []struct {
	name string
	html func() string
}{
	{"a table", func() string {
		return "<table>" + repeated(hugeElements/5, tableRow, "<tr><td colspan=2>"+bothButtons) + "</table>"
	}},
	{"sections", func() string {
		section := func(i int) string {
			return fmt.Sprintf(`<section><h2>Part %d</h2><p>Some <b>words</b> and <a href="#%[1]d">a link</a>.<ul><li>One<li>Two <i>more</i></ul><p>End</section>`, i)
		}
		return "<main>" + repeated(hugeElements/10, section, "<section>"+bothButtons+"</section>") + "</main>"
	}},
	{"nested boxes", func() string { return nested(8, 0, bothButtons) }},
}

// clicker is a session of syl-browse on a page that has both buttons.
type clicker struct {
	*measure.Stream
	session string
	refs    map[string]string
	clicks  int
}

func newClicker(site *http.ServeMux, base, path, html string) (*clicker, error) {
	serve(site, path, html+"<p>"+lastWords)
	stream, err := measure.Start("syl-browse")
	if err != nil {
		return nil, err
	}
	c := &clicker{Stream: stream, session: path[1:], refs: map[string]string{}}
	if err := c.open(base + path); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *clicker) open(url string) error {
	if _, err := c.do(fmt.Sprintf(`"op":"open","url":%q`, url)); err != nil {
		return err
	}
	if _, err := c.do(fmt.Sprintf(`"op":"wait","for":%q`, lastWords)); err != nil {
		return err
	}
	for _, name := range []string{"Save", "Mark"} {
		line, err := c.do(fmt.Sprintf(`"op":"find","text":%q,"role":"button"`, name))
		if err != nil {
			return err
		}
		_, line, _ = strings.Cut(line, "[")
		c.refs[name], _, _ = strings.Cut(line, "]")
	}
	return nil
}

func (c *clicker) do(fields string) (string, error) {
	result, err := c.Do(fmt.Sprintf(`{%s,"session":%q,"timeout":"3m"}`, fields, c.session))
	return result.Text, err
}

// hugeClick is one kind of click.
type hugeClick struct {
	what, button  string
	byName, until bool
}

var hugeClickKinds = []hugeClick{
	{what: "a default click that changes a text", button: "Save"},
	{what: "a click with until that changes a text", button: "Save", until: true},
	{what: "a default click that changes no layout", button: "Mark"},
	{what: "a click with until that changes no layout", button: "Mark", until: true},
	{what: "a click by name that changes no layout", button: "Mark", byName: true},
}

func (c *clicker) contender(kind hugeClick) func() error {
	return showing(&c.clicks, func() (string, error) {
		target := c.refs[kind.button]
		if kind.byName {
			target = kind.button
		}
		fields := fmt.Sprintf(`"op":"click","ref":%q`, target)
		if kind.until {
			fields += fmt.Sprintf(`,"until":"Saved %d times"`, c.clicks)
		}
		return c.do(fields)
	})
}

// hugeClicks compares clicks on each huge page with the same on the form.
func hugeClicks(b *measure.Bench, site *http.ServeMux, base string) error {
	small, err := newClicker(site, base, "/small", form+markButton)
	if err != nil {
		return err
	}
	defer small.Close()
	for i, shape := range hugePages {
		huge, err := newClicker(site, base, fmt.Sprint("/huge", i), "<!doctype html><title>Huge</title>"+shape.html())
		if err != nil {
			return err
		}
		for _, kind := range hugeClickKinds {
			what := fmt.Sprintf("%s, deep in 200,000 elements (%s), against a small page", kind.what, shape.name)
			err = errors.Join(err, b.Compare(what, 3, hugeRounds, huge.contender(kind), small.contender(kind)))
		}
		if err := errors.Join(err, huge.Close()); err != nil {
			return err
		}
	}
	return nil
}
