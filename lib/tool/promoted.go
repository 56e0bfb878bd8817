package tool

import (
	"fmt"
	"reflect"
)

// mustKeepItsGuards panics if a request has lost a method of its embedded parts. Go promotes neither of
// two that are equally deep, and a request without Assess would pass its gate.
func (op *Op) mustKeepItsGuards() {
	guards := []reflect.Type{reflect.TypeFor[Assessor](), reflect.TypeFor[Validator](), reflect.TypeFor[SessionNamer](), reflect.TypeFor[Confined]()}
	for _, part := range reflect.VisibleFields(op.request) {
		for _, guard := range guards {
			if part.Anonymous && reflect.PointerTo(part.Type).Implements(guard) && !reflect.PointerTo(op.request).Implements(guard) {
				panic(fmt.Sprintf("the request of %s embeds more than one %s, and so must have its own method", op.spec.Name, guard.Name()))
			}
		}
	}
}
