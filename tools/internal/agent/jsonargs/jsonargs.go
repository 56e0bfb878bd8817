// Package jsonargs edits a model's arguments as JSON. They have no Go type in the agent: only the tool knows them.
package jsonargs

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/wire"
)

// Encode marshals a value that cannot fail to marshal.
func Encode(v any) json.RawMessage {
	data, _ := wire.Marshal(v)
	return data
}

// IsObject reports whether arguments are an object, or empty.
func IsObject(args json.RawMessage) bool {
	_, ok := members(args)
	return ok
}

func members(args json.RawMessage) (object map[string]json.RawMessage, ok bool) {
	object = map[string]json.RawMessage{}
	ok = len(bytes.TrimSpace(args)) == 0 || (json.Unmarshal(args, &object) == nil && object != nil)
	return object, ok
}

// WithDefault sets a field that is not there. What is not an object is left for the client to refuse.
func WithDefault(args json.RawMessage, name, value string) json.RawMessage {
	object, ok := members(args)
	if !ok || object[name] != nil || value == "" {
		return args
	}
	object[name] = Encode(value)
	return Encode(object)
}

// Without removes fields, and sorts the rest.
func Without(args json.RawMessage, names ...string) json.RawMessage {
	object, ok := members(args)
	if !ok {
		return args
	}
	for _, name := range names {
		delete(object, name)
	}
	return Encode(object)
}

// Rewrite returns valid JSON with each value replaced by what change returns for it, unless that is nil.
// Change is given the value's key, and the object that holds it.
func Rewrite(args json.RawMessage, change func(key string, value, parent gjson.Result) json.RawMessage) json.RawMessage {
	const maxDepth = 32
	if !json.Valid(args) {
		return args
	}
	var walk func(key string, value, parent gjson.Result, depth int) json.RawMessage
	walk = func(key string, value, parent gjson.Result, depth int) json.RawMessage {
		if changed := change(key, value, parent); changed != nil {
			return changed
		}
		switch {
		case value.IsArray() && depth < maxDepth:
			items := []json.RawMessage{}
			for _, item := range value.Array() {
				items = append(items, walk(key, item, parent, depth+1))
			}
			return Encode(items)
		case value.IsObject() && depth < maxDepth:
			object := map[string]json.RawMessage{}
			for name, member := range value.Map() {
				object[name] = walk(name, member, value, depth+1)
			}
			return Encode(object)
		}
		return json.RawMessage(value.Raw)
	}
	return walk("", gjson.ParseBytes(args), gjson.Result{}, 0)
}

// RewriteStrings is Rewrite for every string.
func RewriteStrings(args json.RawMessage, change func(string) string) json.RawMessage {
	return Rewrite(args, func(_ string, value, _ gjson.Result) json.RawMessage {
		if value.Type != gjson.String {
			return nil
		}
		return Encode(change(value.Str))
	})
}

// IsRefKey reports whether a field names an element.
func IsRefKey(key string) bool { return key == "ref" || strings.HasSuffix(key, "_ref") }
