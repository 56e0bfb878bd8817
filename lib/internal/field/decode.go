package field

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/wire"
)

// Target is a struct to fill, and the fields of it that a request may set.
type Target struct {
	Value  reflect.Value
	Fields []Field
}

// Decode spreads the members of a valid JSON object over the targets, applies defaults and checks
// every constraint. A null is a member left out. Errors name the field, never its value.
func Decode(object gjson.Result, targets ...Target) error { return decodeObject("", object, targets) }

func invalid(format string, args ...any) *wire.Error {
	return wire.Errorf(wire.CodeInvalid, format, args...)
}

func decodeObject(path string, object gjson.Result, targets []Target) (err error) {
	var given []string
	object.ForEach(func(key, value gjson.Result) bool {
		err = decodeMember(path, key.Str, value, targets, &given)
		return err == nil
	})
	for _, target := range targets {
		for _, f := range target.Fields {
			switch {
			case err != nil || slices.Contains(given, f.Name):
			case f.Required:
				err = invalid("%s%s is required", path, f.Name)
			case f.Default != "":
				err = json.Unmarshal(f.defaultJSON(), target.Value.FieldByIndex(f.Index).Addr().Interface())
			}
		}
	}
	return err
}

func decodeMember(path, name string, value gjson.Result, targets []Target, given *[]string) error {
	for _, target := range targets {
		f := Find(target.Fields, name)
		switch {
		case f == nil:
			continue
		case value.Type == gjson.Null:
			return nil
		case slices.Contains(*given, name):
			return invalid("%s%s is given twice", path, name)
		}
		*given = append(*given, name)
		return f.decode(path+name, value, target.Value.FieldByIndex(f.Index))
	}
	var names []string
	for _, target := range targets {
		for _, f := range target.Fields {
			names = append(names, f.Name)
		}
	}
	return invalid("unknown field %.80q", path+name).WithHint("the fields are %s", strings.Join(names, ", "))
}

func (f Field) decode(path string, value gjson.Result, into reflect.Value) error {
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	want := JSONType(into.Type())
	switch {
	case want == "object" && into.Kind() == reflect.Struct && value.IsObject():
		return decodeObject(path+".", value, []Target{{into, Of(into.Type())}})
	case f.Required && f.Path && value.Raw == `""`:
		return invalid("%s is empty", path)
	case want == "array" && into.Kind() == reflect.Slice && value.IsArray():
		items := value.Array()
		if len(items) == 0 && f.Required {
			return invalid("%s is empty", path)
		}
		into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
		for i, item := range items {
			if err := f.decode(fmt.Sprintf("%s[%d]", path, i), item, into.Index(i)); err != nil {
				return err
			}
		}
		return nil
	}
	if value.Type == gjson.String && into.Type() == reflect.TypeFor[string]() {
		into.SetString(value.Str)
		return f.constrain(path, value, into)
	}
	// Some models write every number with a point, and JSON Schema counts 80.0 as an integer.
	if whole, fraction, _ := strings.Cut(value.Raw, "."); want == "integer" && strings.Trim(fraction, "0") == "" {
		value.Raw = whole
	}
	err := json.Unmarshal([]byte(value.Raw), into.Addr().Interface())
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); mistyped || value.Type == gjson.Null {
		if into.Type() == reflect.TypeFor[wire.Duration]() {
			return invalid(`%s must be a duration such as "500ms" or "30s"`, path)
		}
		return invalid("%s must be of type %s", path, want)
	}
	if err != nil {
		return invalid("%s: %v", path, err)
	}
	return f.constrain(path, value, into)
}

func (f Field) constrain(path string, value gjson.Result, into reflect.Value) error {
	switch {
	case f.Min != nil && value.Num < *f.Min:
		return invalid("%s must be at least %.10g", path, *f.Min)
	case f.Max != nil && value.Num > *f.Max:
		return invalid("%s must be at most %.10g", path, *f.Max)
	case f.Enum != nil:
		i := slices.IndexFunc(f.Enum, func(choice string) bool { return strings.EqualFold(choice, value.Str) })
		if i < 0 {
			return invalid("%s must be one of %s", path, strings.Join(f.Enum, ", "))
		}
		into.SetString(f.Enum[i])
	}
	return nil
}
