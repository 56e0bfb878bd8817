// Package jsonobj joins and splits JSON objects without decoding their members, which is how a flat
// line can carry fields that this process has no type for.
package jsonobj

import (
	"strconv"

	"github.com/tidwall/gjson"
)

// Merge joins the members of two compact objects that share no key. Either may be empty.
func Merge(a, b []byte) []byte {
	const empty = len("{}")
	switch {
	case len(b) <= empty && len(a) > 0:
		return a
	case len(a) <= empty:
		return b
	}
	out := make([]byte, 0, len(a)+len(b))
	return append(append(append(out, a[:len(a)-1]...), ','), b[1:]...)
}

// Add returns the object with one more member, whose key is plain ASCII.
func Add(object []byte, key string, value []byte) []byte {
	return Merge(object, append(append([]byte("{"+strconv.Quote(key)+":"), value...), '}'))
}

// Set is Add, replacing any member with that key.
func Set(object []byte, key string, value []byte) []byte {
	return Add(Filter(object, func(k string, _ gjson.Result) bool { return k != key }), key, value)
}

// Filter returns the members that keep accepts, in their order.
func Filter(object []byte, keep func(key string, value gjson.Result) bool) []byte {
	out := []byte{'{'}
	gjson.ParseBytes(object).ForEach(func(key, value gjson.Result) bool {
		if key.Type == gjson.String && keep(key.Str, value) {
			if len(out) > 1 {
				out = append(out, ',')
			}
			out = append(append(append(out, key.Raw...), ':'), value.Raw...)
		}
		return true
	})
	return append(out, '}')
}
