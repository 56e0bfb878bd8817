package tooltest

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// Fixture holds a file of stored JSON records to their type. T must still read and write back every value of the
// file, and the file must have every field of T, so that one which is added later is held too.
func Fixture[T any](t *testing.T, path string) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	unused := map[string]bool{}
	fieldsOf(reflect.TypeFor[T](), "", unused)
	for records := json.NewDecoder(bytes.NewReader(data)); records.More(); {
		var stored json.RawMessage
		var record T
		if err = records.Decode(&stored); err == nil {
			err = json.Unmarshal(stored, &record)
		}
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		again, _ := json.Marshal(record) // what is missing from it is reported
		var compare func(field string, was, is gjson.Result)
		compare = func(field string, was, is gjson.Result) {
			switch delete(unused, field); {
			case was.IsObject():
				for key, value := range was.Map() {
					compare(field+"."+key, value, is.Map()[key])
				}
			case was.IsArray() && len(was.Array()) == len(is.Array()):
				for i, item := range was.Array() {
					compare(field, item, is.Array()[i])
				}
			case was.Type != is.Type || was.String() != is.String():
				t.Errorf("%s: %s was %s, and is read as %q", path, field, was.Raw, is.Raw)
			}
		}
		compare("", gjson.ParseBytes(stored), gjson.ParseBytes(again))
	}
	if len(unused) > 0 {
		t.Errorf("%s: add a record with %s", path, strings.Join(slices.Sorted(maps.Keys(unused)), ", "))
	}
}

func fieldsOf(t reflect.Type, prefix string, into map[string]bool) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return
	}
	for f := range t.Fields() {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name == "" && f.Anonymous {
			fieldsOf(f.Type, prefix, into)
		} else if name != "" && name != "-" {
			into[prefix+"."+name] = true
			fieldsOf(f.Type, prefix+"."+name, into)
		}
	}
}
