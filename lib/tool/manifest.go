package tool

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/internal/config"
	"github.com/syl-tools/syl/lib/internal/field"
	"github.com/syl-tools/syl/lib/internal/ops"
	"github.com/syl-tools/syl/lib/sys/dirs"
	"github.com/syl-tools/syl/lib/wire"
)

// Manifest is one TOML file that the operator wrote.
type Manifest[T any] struct {
	// Name is the file's, in lower case and without its extension.
	Name, Path string
	Value      T
	// Err says what is wrong with the file, and where.
	Err error

	text string
}

// Manifests reads the .toml files of a folder in the config folder. Keys says what such a file may hold,
// for whoever misspells one.
func Manifests[T any](folder, keys string) []Manifest[T] {
	dir := filepath.Join(dirs.Config(), folder)
	entries, _ := os.ReadDir(dir) // without the folder there are none
	var all []Manifest[T]
	for _, entry := range entries {
		name, isTOML := strings.CutSuffix(strings.ToLower(entry.Name()), ".toml")
		if !isTOML || strings.HasPrefix(name, ".") {
			continue
		}
		m := Manifest[T]{Name: name, Path: filepath.Join(dir, entry.Name())}
		if m.text, m.Err = config.ReadText(m.Path); m.Err == nil {
			m.Err = config.DecodeTOML(m.Path, m.text, &m.Value, keys)
		}
		all = append(all, m)
	}
	return all
}

// Errorf is the error for a value that the file may not have. It names the line that has the last of some
// words, each of which is looked for after the one before.
func (m Manifest[T]) Errorf(words []string, format string, args ...any) error {
	text, at := strings.ToLower(m.text), 0
	for _, word := range words {
		at += max(0, strings.Index(text[at:], strings.ToLower(word)))
	}
	return wire.Errorf(wire.CodeInvalid, "%s:%d: %s", m.Path, 1+strings.Count(text[:at], "\n"), fmt.Sprintf(format, args...))
}

// Param is a field of an op that a manifest declares.
type Param struct {
	Name, Help string
	// Type is string, integer, number, boolean, array (of strings) or object.
	Type string
	Enum []string
	// Positional puts it on the command line without a flag.
	Required, Positional bool
}

// Args are the fields of a declared op that were given, each of its declared type.
type Args map[string]json.RawMessage

var paramTypes = map[string]reflect.Type{
	"string": reflect.TypeFor[*string](), "integer": reflect.TypeFor[*int64](), "number": reflect.TypeFor[*float64](),
	"boolean": reflect.TypeFor[*bool](), "array": reflect.TypeFor[[]string](), "object": reflect.TypeFor[map[string]json.RawMessage](),
}

// Check says why no op can have the parameter.
func (p Param) Check() error {
	taken := field.Find(field.Of(reflect.TypeFor[ops.Common]()), p.Name) != nil ||
		slices.Contains([]string{"text", "json", "yes", "caller", "describe", "version", "help", "argv", "one_shot"}, p.Name)
	switch {
	case p.Name == "" || strings.Trim(p.Name, "abcdefghijklmnopqrstuvwxyz0123456789_") != "":
		return fmt.Errorf("the name %q is not made of a-z, 0-9 and _", p.Name)
	case taken:
		return fmt.Errorf("the name %s is syl's own", p.Name)
	case paramTypes[p.Type] == nil:
		return fmt.Errorf("the type is %q, not string, integer, number, boolean, array or object", p.Type)
	case p.Enum != nil && (p.Type != "string" || strings.Contains(strings.Join(p.Enum, ""), ",")):
		return errors.New("enum takes strings without commas")
	}
	return nil
}

// Declared defines a Local op whose fields are known only at run time. Each has passed [Param.Check].
func Declared[Res any](spec Spec, params []Param, assess func(*Call, Args) (Risk, error), run func(*Call, Args) (*Res, error)) Op {
	members := make([]reflect.StructField, len(params))
	for i, p := range params {
		tag := fmt.Sprintf(`json:"%s,omitzero" help:%q enum:%q`, p.Name, cmp.Or(p.Help, p.Name), strings.Join(p.Enum, ","))
		tag += fmt.Sprintf(` syl:"%s,%s"`, map[bool]string{true: "required"}[p.Required], map[bool]string{true: "arg"}[p.Positional])
		members[i] = reflect.StructField{Name: fmt.Sprint("P", i), Type: paramTypes[p.Type], Tag: reflect.StructTag(tag)}
	}
	given := func(request any) (args Args) {
		object, _ := wire.Marshal(request)
		_ = json.Unmarshal(object, &args) // it was JSON a moment ago
		return args
	}
	return Op{&ops.Op{
		Spec: spec, Request: reflect.StructOf(members),
		Assess: func(c *ops.Call, request any) (Risk, error) { return assess(wrap(c), given(request)) },
		Run:    func(_ io.Closer, c *ops.Call, request any) (any, error) { return run(wrap(c), given(request)) },
	}}
}
