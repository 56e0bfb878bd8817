package agent

import (
	"bytes"
	"encoding/json"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/wire"
)

// A model's arguments have no Go type here: only the tool knows them. These functions edit them as JSON.

func encode(v any) json.RawMessage {
	data, _ := wire.Marshal(v)
	return data
}

func members(args json.RawMessage) (object map[string]json.RawMessage, ok bool) {
	object = map[string]json.RawMessage{}
	ok = len(bytes.TrimSpace(args)) == 0 || (json.Unmarshal(args, &object) == nil && object != nil)
	return object, ok
}

// withDefault sets a field that is not there. What is not an object is left for the client to refuse.
func withDefault(args json.RawMessage, name, value string) json.RawMessage {
	object, ok := members(args)
	if !ok || object[name] != nil || value == "" {
		return args
	}
	object[name] = encode(value)
	return encode(object)
}

// without removes fields, and sorts the rest.
func without(args json.RawMessage, names ...string) json.RawMessage {
	object, ok := members(args)
	if !ok {
		return args
	}
	for _, name := range names {
		delete(object, name)
	}
	return encode(object)
}

// rewrite returns valid JSON with each value replaced by what change returns for it, unless that is nil.
// Change is given the value's key, and the object that holds it.
func rewrite(args json.RawMessage, change func(key string, value, parent gjson.Result) json.RawMessage) json.RawMessage {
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
			return encode(items)
		case value.IsObject() && depth < maxDepth:
			object := map[string]json.RawMessage{}
			for name, member := range value.Map() {
				object[name] = walk(name, member, value, depth+1)
			}
			return encode(object)
		}
		return json.RawMessage(value.Raw)
	}
	return walk("", gjson.ParseBytes(args), gjson.Result{}, 0)
}

// rewriteStrings is rewrite for every string.
func rewriteStrings(args json.RawMessage, change func(string) string) json.RawMessage {
	return rewrite(args, func(_ string, value, _ gjson.Result) json.RawMessage {
		if value.Type != gjson.String {
			return nil
		}
		return encode(change(value.Str))
	})
}
