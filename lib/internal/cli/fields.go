package cli

import (
	"reflect"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/internal/field"
	"github.com/syl-tools/syl/lib/internal/ops"
	"github.com/syl-tools/syl/lib/wire"
)

// offered returns the ops that a caller may name.
func offered(t *ops.Tool, model bool) []*ops.Op {
	return slices.DeleteFunc(slices.Clone(t.Ops), func(op *ops.Op) bool {
		return op.Spec.Internal || (model && op.Spec.Operator)
	})
}

func unknownOp(t *ops.Tool, name string, model bool) *wire.Error {
	var names []string
	for _, op := range offered(t, model) {
		names = append(names, op.Spec.Name)
	}
	err := wire.Errorf(wire.CodeInvalid, "syl-%s has no op %.60q", t.Name, name)
	if name == "" {
		err.Message = "the request names no op"
	} else if t.Check != nil {
		if broken := t.Check(); wire.HasCode(broken, wire.CodeInvalid) { // the file that declares it may be the one
			err.Message += "; " + broken.Error()
		}
	}
	return err.WithHint("the ops are %s", strings.Join(names, ", "))
}

// commonFieldsOf returns the common fields that an op has, framing first.
func commonFieldsOf(t *ops.Tool, op *ops.Op) []field.Field {
	own := field.Of(op.Request)
	action := op.Spec.Kind == wire.Action
	return slices.DeleteFunc(slices.Clone(field.Of(reflect.TypeFor[ops.Common]())), func(f field.Field) bool {
		switch f.Name {
		case "surface":
			return !t.HasSession(op)
		case "obs":
			return !op.Spec.AnySurface && (!action || !t.HasSession(op))
		case "expect_change":
			return !action || !t.HasSession(op)
		case "one_shot":
			return !action || op.Spec.Harmless
		case "keep":
			return !op.Spec.Opens
		case "out", "inline":
			return !op.Spec.Image
		}
		return field.Find(own, f.Name) != nil
	})
}

// fieldsOf returns what a caller may set: the op's own fields, then the common ones.
func fieldsOf(t *ops.Tool, op *ops.Op) []field.Field {
	all := slices.Concat(field.Of(op.Request), commonFieldsOf(t, op)[ops.Framing:])
	for i, f := range all {
		switch {
		case f.Name == "timeout" && op.Timeout() != ops.NoTimeout:
			all[i].Default = op.Timeout().String()
		case f.Name == "session" && !t.HasSession(op):
			all[i].Help, all[i].Rare = "Requests of a stream with the same name run in order", true
		}
	}
	return all
}
