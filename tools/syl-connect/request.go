package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/vault"
)

// filler puts secrets in a text. Hidden says that the API does not show the place where it goes.
type filler func(text string, hidden bool) string

// unfilled leaves their names, for what a person is shown.
func unfilled(text string, _ bool) string { return text }

func text(value json.RawMessage) string { return gjson.ParseBytes(value).String() }

// climbs reports whether some server, decoding once or several times, could take part of a path for "." or "..".
func climbs(path string) bool {
	for again := true; again; {
		decoded := strings.NewReplacer("%2e", ".", "%2f", "/", "%5c", `\`, "%3b", ";", "%25", "%").Replace(strings.ToLower(path))
		path, again = decoded, decoded != path
	}
	return slices.ContainsFunc(strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune("/\\;\x00", r) }), func(part string) bool {
		return strings.Contains(part, ".") && strings.Trim(part, ". \t\r\n") == ""
	})
}

// request builds the HTTP request. Arguments only ever become escaped data, each in its declared place.
func (c *call) request(ctx context.Context, args tool.Args, fill filler) (*http.Request, []byte, error) {
	path, query, form, object := c.Path, url.Values{}, url.Values{}, map[string]json.RawMessage{}
	for name, raw := range args {
		p := c.Params[name]
		var words []string
		for _, item := range gjson.ParseBytes(raw).Array() {
			if !item.IsObject() {
				words = append(words, fill(item.String(), p.Secret))
			}
		}
		switch {
		case p.In == inPath && (words[0] == "" || climbs(words[0])):
			return nil, nil, wire.Errorf(wire.CodeInvalid, "%s is empty, or would climb the path", name)
		case p.In == inPath:
			path = strings.ReplaceAll(path, "{"+name+"}", strings.ReplaceAll(url.QueryEscape(words[0]), "+", "%20"))
		case p.In == inQuery:
			query[p.Key] = words
		case c.Form:
			form[p.Key] = words
		case p.Type == "string":
			object[p.Key], _ = wire.Marshal(words[0])
		case p.Type == "array":
			object[p.Key], _ = wire.Marshal(append([]string{}, words...))
		case vault.Mentions(string(raw)):
			return nil, nil, wire.Errorf(wire.CodeInvalid, "a secret goes in a string parameter, and %s is an object", name)
		default:
			object[p.Key] = raw
		}
	}
	for key, value := range c.of.Query {
		query.Set(key, fill(value, true))
	}
	var body []byte
	header := http.Header{"User-Agent": {"syl-connect/" + tool.Version}}
	if c.Form && len(form) > 0 {
		body, header["Content-Type"] = []byte(form.Encode()), []string{"application/x-www-form-urlencoded"}
	} else if len(object) > 0 {
		body, _ = wire.Marshal(object)
		header.Set("Content-Type", "application/json")
	}
	r, err := http.NewRequestWithContext(ctx, c.Method, c.base()+path, bytes.NewReader(body))
	if err != nil || climbs(path) {
		return nil, nil, wire.Errorf(wire.CodeInvalid, "the arguments do not make a path below %s", c.base())
	}
	for name, value := range c.of.Headers {
		header.Set(name, fill(value, true))
	}
	if c.of.Basic != "" {
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(fill(c.of.Basic, true))))
	}
	r.Header, r.URL.RawQuery = header, query.Encode()
	return r, body, nil
}

// assess shows a write whole to whoever is asked. Only its method and path reach the ledger.
func (c *call) assess(call *tool.Call, args tool.Args) (tool.Risk, error) {
	r, body, err := c.request(call, args, unfilled)
	if err != nil {
		return tool.Risk{}, err
	}
	risk := tool.Risk{Command: c.Method + " " + c.of.origin + r.URL.EscapedPath(), Origin: c.of.origin, Class: "readonly"}
	if !c.writes() {
		return risk, nil
	}
	const maxShown = 64 << 10
	if len(body)+len(r.URL.RawQuery) > maxShown {
		return risk, wire.Errorf(wire.CodeTooLarge, "a write carries up to 64 KiB, so that a person can be shown all of it")
	}
	risk.Ask, risk.Resource, risk.Class = true, resource(c.of.name), "mutating"
	if c.Method == http.MethodDelete {
		risk.Class = "destructive"
	}
	shown, _ := wire.Marshal(args)
	risk.Reasons = []string{cmp.Or(c.Summary, "it writes"), "it sends " + string(shown)}
	return risk, nil
}
