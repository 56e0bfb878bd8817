package agent

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/chat"
	"github.com/syl-tools/syl/lib/client"
	"github.com/syl-tools/syl/lib/wire"
)

// element is a thing on a page or a screen, as it can be found again in another session.
type element struct {
	Role string `json:"role,omitempty"`
	Name string `json:"name"`

	password bool
}

// finder stands in a script where a ref stood.
type finder struct {
	Find element `json:"find"`
}

// elements are the refs that results have shown.
type elements map[string]element

var (
	// elementLine matches a line such as: button "Save" [e12]
	elementLine  = regexp.MustCompile(`(?m)^[\s+~*-]*([a-z][\w -]*?)(?: ("(?:[^"\\\n]|\\.)*"))?[^"\n\[]*\[([a-z]\d+)\](.*)$`)
	refMark      = regexp.MustCompile(`\[[a-z]\d+\]`)
	passwordWord = regexp.MustCompile(`(?i)pass(word|phrase|code)|\bpin\b|secret|token|api key|card number|cvc|cvv`)
)

func (e elements) learn(op *client.Op, result wire.Result) {
	// Only a surface whose ops take refs shows any; elsewhere such a line is just text.
	if result.Surface == "" || result.Surface == "terminal" || result.Surface == "ssh" {
		return
	}
	if ref := gjson.GetBytes(result.Fields, "ref").Str; ref != "" && op.Name == "find" && e[ref].Name == "" {
		role, name := gjson.GetBytes(result.Fields, "role").Str, gjson.GetBytes(result.Fields, "name").Str
		e[ref] = element{role, strings.TrimSuffix(name, "…"), passwordWord.MatchString(role + " " + name)}
	}
	for _, m := range elementLine.FindAllStringSubmatch(result.Text, -1) {
		name, err := strconv.Unquote(m[2])
		if err != nil {
			name = strings.Trim(m[2], `"`)
		}
		e[m[3]] = element{m[1], strings.TrimSuffix(name, "…"), passwordWord.MatchString(m[0])}
	}
}

func isRefKey(key string) bool {
	return key == "ref" || key == "to" || key == "from" || strings.HasSuffix(key, "_ref")
}

// byName replaces each known ref by how to find its element.
func (e elements) byName(args json.RawMessage) json.RawMessage {
	return rewrite(args, func(key string, value, _ gjson.Result) json.RawMessage {
		if found := e[value.Str]; isRefKey(key) && found.Name != "" {
			return encode(finder{found})
		}
		return nil
	})
}

// noteSecrets learns what a turn puts into password fields, before the turn is written anywhere.
func (r *run) noteSecrets(calls []chat.Call) {
	for _, call := range calls {
		rewrite(json.RawMessage(call.Arguments), func(key string, value, parent gjson.Result) json.RawMessage {
			if (key == "value" || key == "text") && value.Str != "" && !strings.HasPrefix(value.Str, "{{secret:") && r.elements[parent.Get("ref").Str].password {
				r.secrets = append(r.secrets, value.Str)
			}
			return nil
		})
	}
}
