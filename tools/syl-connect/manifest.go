package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/vault"
)

const manifestKeys = "a connector has url, headers, query, basic and [call.NAME]; a call has summary, method, path, form, write, one_shot, status_only and params; " +
	"a parameter has type, help, required, enum, in, key and secret"

type manifest struct {
	V   int    `toml:"v"`
	URL string `toml:"url"`
	// Headers, Query and Basic, which is USER:PASSWORD, go with every call, and may name secrets.
	Headers map[string]string `toml:"headers"`
	Query   map[string]string `toml:"query"`
	Basic   string            `toml:"basic"`
	Calls   map[string]*call  `toml:"call"`
}

type connector struct {
	manifest
	name, origin string
	base         *url.URL
	calls        []*call
}

type call struct {
	Summary string `toml:"summary"`
	Method  string `toml:"method"`
	Path    string `toml:"path"`
	// Form sends the body as a form rather than as JSON.
	Form bool `toml:"form"`
	// Write overrides what the method says, as for a search by POST.
	Write *bool `toml:"write"`
	// StatusOnly says that the body of a 200 is stored data, even where it looks like an error.
	StatusOnly bool `toml:"status_only"`
	// OneShot lets an agent's task make the call only once.
	OneShot bool              `toml:"one_shot"`
	Params  map[string]*param `toml:"params"`

	name string
	of   *connector
}

// Where a parameter goes.
const (
	inPath  = "path"
	inQuery = "query"
	inBody  = "body"
)

type param struct {
	Type     string   `toml:"type"`
	Help     string   `toml:"help"`
	Required bool     `toml:"required"`
	Enum     []string `toml:"enum"`
	In       string   `toml:"in"`
	// Key is the API's name for it, if that is not the parameter's.
	Key string `toml:"key"`
	// Secret says that the API does not show it, so that it counts as a password field.
	Secret bool `toml:"secret"`
}

func (p *param) declared(name string) tool.Param {
	return tool.Param{Name: name, Help: p.Help, Type: p.Type, Required: p.Required, Enum: p.Enum}
}

var slot = regexp.MustCompile(`\{[^{}]*\}`)

// load returns the connectors whose manifests are right, and what is wrong with the others.
func load() (connectors []*connector, broken error) {
	taken := map[string]bool{}
	for _, m := range tool.Manifests[manifest]("connectors", manifestKeys) {
		con, err := compile(m, taken)
		broken = errors.Join(broken, err)
		if err == nil {
			connectors = append(connectors, con)
		}
	}
	return connectors, broken
}

func compile(m tool.Manifest[manifest], taken map[string]bool) (con *connector, err error) {
	if m.Err != nil {
		return nil, m.Err
	}
	con = &connector{manifest: m.Value, name: m.Name}
	if con.origin, err = vault.Origin(con.URL); err == nil {
		con.base, err = url.Parse(strings.TrimRight(strings.TrimSpace(con.URL), "/"))
	}
	if err != nil || strings.ContainsAny(con.URL, "?#") {
		return nil, m.Errorf([]string{"url"}, "url must be the API's address with no login or query, such as https://api.example.com/v1")
	}
	for name, value := range con.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) || strings.EqualFold(name, "Host") {
			return nil, m.Errorf([]string{"headers", name}, "%q cannot be sent as a header", name)
		}
	}
	if len(con.Calls) == 0 {
		return nil, m.Errorf(nil, "it grants no [call.NAME]")
	}
	for _, name := range slices.Sorted(maps.Keys(con.Calls)) {
		c := con.Calls[name]
		c.of, c.name = con, strings.ToLower(strings.ReplaceAll(con.name+"_"+name, "-", "_"))
		const maxName = 40
		if len(c.name) > maxName || strings.Trim(c.name, "abcdefghijklmnopqrstuvwxyz0123456789_") != "" || taken[c.name] {
			return nil, m.Errorf([]string{"call." + name}, "%s is taken, or is not a name of up to %d letters, digits and _", c.name, maxName)
		}
		if key, err := c.check(); err != nil {
			return nil, m.Errorf([]string{"call." + name, key}, "%s: %v", key, err)
		}
		con.calls, taken[c.name] = append(con.calls, c), true
	}
	return con, nil
}

// check fills in a call's defaults, or returns the key that is wrong.
func (c *call) check() (key string, err error) {
	c.Method = strings.ToUpper(cmp.Or(c.Method, http.MethodGet))
	if !slices.Contains([]string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"}, c.Method) {
		return "method", errors.New("it is not GET, HEAD, POST, PUT, PATCH or DELETE")
	}
	if c.OneShot && !c.writes() {
		return "one_shot", errors.New("only a write can have it")
	}
	fixed := slot.ReplaceAllString(c.Path, "x")
	if _, err := url.PathUnescape(fixed); err != nil || !strings.HasPrefix(fixed, "/") || strings.ContainsAny(fixed, "?#{} ") || climbs(fixed) {
		return "path", errors.New("it must be like /repos/{owner}/issues, with no query")
	}
	for _, mark := range slot.FindAllString(c.Path, -1) {
		if name := strings.Trim(mark, "{}"); c.Params[name] == nil {
			if c.Params == nil {
				c.Params = map[string]*param{}
			}
			c.Params[name] = &param{}
		}
	}
	taken := map[[2]string]bool{}
	for _, name := range slices.Sorted(maps.Keys(c.Params)) {
		p := c.Params[name]
		if err := c.checkParam(name, p); err != nil {
			return name, err
		}
		place := [2]string{p.In, p.Key}
		if taken[place] {
			return name, fmt.Errorf("another parameter has the key %q", p.Key)
		}
		taken[place] = true
	}
	return "", nil
}

func (c *call) checkParam(name string, p *param) error {
	usual, slotted := inBody, strings.Contains(c.Path, "{"+name+"}")
	switch {
	case slotted:
		usual, p.Required = inPath, true
	case c.Method == http.MethodGet || c.Method == http.MethodHead || c.Method == http.MethodDelete:
		usual = inQuery
	}
	p.Type, p.In, p.Key = strings.ToLower(cmp.Or(p.Type, "string")), strings.ToLower(cmp.Or(p.In, usual)), cmp.Or(p.Key, name)
	_, fixed := c.of.Query[p.Key]
	switch {
	case (p.In != inQuery && p.In != inBody && p.In != inPath) || slotted != (p.In == inPath):
		return fmt.Errorf("in is %q, not query or body, or path for one that the path names", p.In)
	case (p.Type == "object" && (p.In != inBody || c.Form)) || (p.Type == "array" && slotted):
		return fmt.Errorf("an %s cannot go there", p.Type)
	case fixed && p.In == inQuery:
		return errors.New("the connector's query sets it already")
	}
	err := p.declared(name).Check()
	if err != nil && (tool.Param{Name: name, Type: "string"}).Check() != nil {
		return fmt.Errorf("%w: call it something else, and give the API's name as its key", err)
	}
	return err
}

func (c *call) writes() bool {
	if c.Write != nil {
		return *c.Write
	}
	return c.Method != http.MethodGet && c.Method != http.MethodHead
}

func (c *call) op() tool.Op {
	spec := tool.Spec{Name: c.name, Kind: wire.Read, Core: true, OneShot: c.OneShot, Summary: cmp.Or(c.Summary, c.Method+" "+c.base()+c.Path)}
	if c.writes() {
		spec.Kind = wire.Action
	}
	var params []tool.Param
	for _, name := range slices.Sorted(maps.Keys(c.Params)) {
		params = append(params, c.Params[name].declared(name))
	}
	return tool.Declared(spec, params, c.assess, c.send)
}

func (c *call) base() string { return c.of.base.String() }
