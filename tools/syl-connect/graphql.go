package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

// isGraphQL reports whether a request was GraphQL, and its answer has the shape that the specification gives.
func (c *call) isGraphQL(sent, body gjson.Result) bool {
	for key := range body.Map() {
		if key != "data" && key != "errors" && key != "extensions" {
			return false
		}
	}
	return strings.Contains(sent.Get("query").Str, "{") || strings.Contains(strings.ToLower(c.base()+c.Path), "graphql")
}

// judgeGraphQL judges each top-level field, which in a mutation is one write. A field that has a value was carried
// out, even if a part of that value could not be read. One without may have failed before its write or after it.
func (c *call) judgeGraphQL(query string, body gjson.Result) error {
	data, faults := body.Get("data"), body.Get("errors").Array()
	if !data.Exists() && len(faults) > 0 { // nothing was executed, unless the server broke
		return c.reported(!slices.ContainsFunc(faults, func(e gjson.Result) bool {
			return serverFault(e) || (!isRefusal(e) && strings.Contains(squash(e.Get("message").Str), "timeout"))
		}))
	}
	done, refused := map[string]bool{}, false
	for name, value := range data.Map() {
		if c.writes() && payloadRefuses(value) {
			refused = true
		} else if holdsValue(value) {
			done[name] = true
		}
	}
	if !c.writes() && len(done) > 0 {
		return nil
	}
	for _, e := range faults {
		path := e.Get("path").Array()
		switch {
		case len(path) > 0 && done[path[0].Str]:
		case len(path) == 0 && len(done) > 0 && len(done) == len(data.Map()):
		case len(path) <= 1 && isRefusal(e):
			refused = true
		default:
			return c.reported(false)
		}
	}
	switch {
	case !refused:
		return nil
	case len(done) > 0:
		return tool.Proven(wire.Errorf(codePartial, "%s made %d of the %d mutations, and refused the rest", c.of.origin, len(done), len(data.Map())).
			WithHint("text says which; send only the refused ones again"))
	case data.Type == gjson.Null: // the refusal has wiped out the answers of any mutations that ran before it
		return c.reported(selectsOneField(query))
	}
	return c.reported(true)
}

// selectsOneField reports whether a GraphQL document surely has a single top-level field.
func selectsOneField(query string) bool {
	textOrComment := regexp.MustCompile(`(?s)""".*?"""|"(\\.|[^"\\])*"|#[^\n]*`)
	var outline strings.Builder // the document without arguments and nested selections
	braces, parentheses := 0, 0
	for _, r := range textOrComment.ReplaceAllString(query, " ") {
		switch {
		case r == '(':
			parentheses++
		case r == ')':
			parentheses--
			outline.WriteByte(' ')
		case parentheses > 0:
		case r == '{':
			braces++
			outline.WriteByte(' ')
		case r == '}':
			braces--
		case braces == 1:
			outline.WriteRune(r)
		}
	}
	return regexp.MustCompile(`^\s*(\w+\s*:\s*)?\w+[\s,]*$`).MatchString(outline.String())
}

// payloadRefuses reads the fields in which Shopify, GitLab, Linear and their like return a refused mutation as data.
func payloadRefuses(payload gjson.Result) bool {
	if payload.Get("id").Exists() { // it is the record itself
		return false
	}
	return filled(payload.Get("userErrors")) || filled(payload.Get("errors")) || payload.Get("success").Type == gjson.False
}

// holdsValue reports whether any resolver below a field has answered.
func holdsValue(v gjson.Result) bool {
	if !v.IsObject() {
		return v.Type != gjson.Null
	}
	for name, field := range v.Map() {
		if name != "__typename" && holdsValue(field) {
			return true
		}
	}
	return false
}
