package guard

import (
	"context"
	"os"
	"reflect"
	"time"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/internal/field"
	"github.com/syl-tools/syl/lib/internal/jsonobj"
	"github.com/syl-tools/syl/lib/wire"
)

// resolvePaths rewrites every path field of the request, so that no driver sees one that was not checked.
func (g *guard) resolvePaths() (err error) {
	if g.Request.Out != "" {
		if g.Request.Out, err = g.Paths.Resolve(g.Request.Out, false); err != nil {
			return err
		}
	}
	return g.resolveIn(g.Request.Value, field.Field{})
}

func (g *guard) resolveIn(value reflect.Value, f field.Field) error {
	value = reflect.Indirect(value)
	switch {
	case value.Kind() == reflect.String && f.Path && value.String() != "":
		path, err := g.Paths.Resolve(value.String(), f.Frame)
		value.SetString(path)
		return err
	case value.Kind() == reflect.Struct:
		for _, member := range field.Of(value.Type()) {
			if err := g.resolveIn(value.FieldByIndex(member.Index), member); err != nil {
				return err
			}
		}
	case value.Kind() == reflect.Slice && (f.Path || value.Type().Elem().Kind() == reflect.Struct):
		for i := range value.Len() {
			if err := g.resolveIn(value.Index(i), f); err != nil {
				return err
			}
		}
	}
	return nil
}

// deliverImage does what out and inline ask, with the caller's own rights.
func (g *guard) deliverImage(result *wire.Result) error {
	r, image := g.Request, gjson.GetBytes(result.Fields, "image").Str
	if image == "" && r.Out != "" {
		return wire.Errorf(wire.CodeInvalid, "out was given, but this request makes no picture")
	}
	if image == "" || (r.Out == "" && !r.Inline) {
		return nil
	}
	data, err := os.ReadFile(image)
	if err != nil {
		return err
	}
	if r.Inline {
		encoded, _ := wire.Marshal(data)
		result.Fields = jsonobj.Add(result.Fields, "image_base64", encoded)
	}
	if r.Out == "" {
		return nil
	}
	const wait = 2 * time.Second // of its own, as an action that timed out has a picture too
	ctx, cancel := context.WithTimeout(context.WithoutCancel(g), wait)
	defer cancel()
	if err := g.Paths.WriteFile(ctx, r.Out, data); err != nil {
		return err
	}
	kept, _ := wire.Marshal(r.Out)
	result.Fields = jsonobj.Set(result.Fields, "image", kept)
	return nil
}
